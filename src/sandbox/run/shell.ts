import { userInfo } from 'node:os';
import { basename } from 'node:path';
import { shellQuote } from '../../common/shell-quote.js';
import type { Environment } from '../layout/job.js';
import { findProgram } from '../paths.js';

/** A shell that reads none of the user's start-up files. A script is its next argument. */
export interface Shell {
  readonly name: 'bash' | 'zsh';
  readonly path: string;
  readonly args: readonly string[];
}

/** Claude turns these off in its zsh, where they would start programs that its rules do not see. */
const CLAUDE_OPTIONS = ['-o', 'no_bare_glob_qual', '-o', 'no_equals'];

/** A file or socket that the broker inherited from its host would be open in the sandbox too, whatever is mounted. */
const CLOSE_INHERITED =
  'for acp_fd in /dev/fd/*; do case ${acp_fd##*/} in [4-9] | [1-9][0-9]*) eval "exec ${acp_fd##*/}>&-" ;; esac; done';

/** How each shell moves descriptor 3 out of the command's way. zsh has no syntax for a number above 9. */
const MOVE_CONTROL = { bash: 'acp_control=199; exec 199>&3 3>&-', zsh: 'exec {acp_control}>&3 3>&-' };

export function bashOn(trustedPath: string): Shell {
  return { name: 'bash', path: findProgram('bash', trustedPath) ?? '/bin/bash', args: ['--norc', '-c'] };
}

/** The shell that this agent would have run a command in. `env` is that of its shell. */
export function shellOf(agent: string, env: Environment, trustedPath: string): Shell {
  const chosen = agent === 'codex' ? loginShell() : agent === 'claude' || agent === 'opencode' ? env.SHELL : undefined;
  const path = basename(chosen ?? '') === 'zsh' ? findProgram('zsh', trustedPath) : undefined;
  if (path === undefined) return bashOn(trustedPath);
  return { name: 'zsh', path, args: ['-f', ...(agent === 'claude' ? CLAUDE_OPTIONS : []), '-c'] };
}

/**
 * The first thing that runs inside. It reports on descriptor 3, and only then is sent the folder and the command, so no
 * shell outside the sandbox ever parses them. At its end that descriptor gets the last folder. `setUp` is a line of bash.
 */
export function entryProgram(shell: Shell, trustedPath: string, setUp: string, inTerminal: boolean): string[] {
  const bash = bashOn(trustedPath);
  const first = (script: string): string[] => [
    bash.path,
    ...bash.args,
    `${CLOSE_INHERITED}; ${setUp}; ${script}`,
    'bash',
  ];
  const entry = [
    'echo >&3',
    `IFS= read -r -d '' acp_cwd <&3 && IFS= read -r -d '' acp_command <&3 && cd -- "$acp_cwd" || exit`,
    MOVE_CONTROL[shell.name],
    'unset OLDPWD',
    'eval "$acp_command"',
    '{ acp_status=$?; set +xe; printf %s "$PWD" >&$acp_control; } 2> /dev/null',
    'exit $acp_status',
  ].join('; ');
  const inner = [shell.path, ...shell.args, entry, shell.name];
  // util-linux's `script` makes a terminal. That of macOS takes other options.
  const script = inTerminal && process.platform === 'linux' ? findProgram('script', trustedPath) : undefined;
  if (script) return [...first('exec "$@"'), script, '-qefc', `exec ${inner.map(shellQuote).join(' ')}`, '/dev/null'];
  return shell.name === 'bash' ? first(entry) : [...first('exec "$@"'), ...inner];
}

function loginShell(): string | undefined {
  try {
    return userInfo().shell ?? undefined;
  } catch {
    // A container may run as a user who has no entry.
    return undefined;
  }
}

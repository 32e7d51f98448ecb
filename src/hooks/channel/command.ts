import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** How long the agent waits for the hook: 23 days, just under what a timer holds. Some agents then run the call. */
export const HOOK_TIMEOUT_S = 2_000_000;
/** How long the hook waits for a sign of life from the broker. */
const SILENCE_S = 60;

export const NO_ANSWER =
  'the broker did not answer, so the call has not run. Tell the user. If the agent runs in a container or on another machine, the broker needs --enforce off.';

let bash: string | undefined;

/** The absolute path of bash, so that no `PATH` of the workspace's chooses it. */
export function findBash(): string | undefined {
  if (bash !== undefined || process.platform === 'win32') return bash;
  const folders = ['/bin', '/usr/bin', ...(process.env.PATH ?? '').split(delimiter)];
  const paths = folders.map((folder) => join(folder, 'bash'));
  return (bash = paths.find((path) => /^\/[\w./+-]+$/.test(path) && existsSync(path)));
}

/**
 * The command that an agent runs before each tool call. It is the client of `listener.ts`, and starts no Node.
 *
 * Agents block a call only on exit code 2 with something on stderr, and run it on any other failure. So the script
 * writes to stderr first, takes all of its input before anything can go wrong, and every failure becomes a 2.
 * With `-p`, bash takes no start-up file, options or functions from its environment. Without `--norc` it would still
 * read `~/.bashrc` when its input is a socket, as an agent's pipes are.
 */
export function hookCommand(port: number, tag: string, silenceS: number = SILENCE_S): string {
  const script = [
    'printf "acp-broker: " >&2',
    'LC_ALL=C',
    'trap "" PIPE',
    'call=$(command -p cat)',
    `exec 3<>/dev/tcp/127.0.0.1/${port} && printf "%s\\n%s\\0" "${tag}" "$call" >&3 && ` +
      `while read -r -t ${silenceS} code text <&3`,
    'do case $code in 0) printf %s "$text"; exit 0;; 2) printf %s "$text" >&2; exit 2;; esac',
    'done',
    `echo "${NO_ANSWER}" >&2`,
    'exit 2',
  ];
  return `${findBash()} --norc -p -c '${script.join('; ')}' || exit 2`;
}

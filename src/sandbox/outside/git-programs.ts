// An approved `git push` runs outside, and would start the workspace's code there: a hook, and the tests that it runs.
// So git is given stand-ins for its hooks, filters and merge drivers, and those have the broker run the real ones confined.
import { execFile } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { shellQuote } from '../../common/shell-quote.js';
import { gitVariables } from '../git/requests.js';
import type { Environment } from '../layout/job.js';
import { childrenOf, findProgram } from '../paths.js';
import type { Streams } from '../run/command.js';
import { removeFolder, sessionsFolder } from '../run/session-folder.js';
import type { Sandbox, Terms } from '../sandbox.js';
import { type ClientRequest, tell } from '../channel/channel.js';
import { withGitSettings } from './outside-program.js';
import { StandingChannel } from '../channel/standing-channel.js';
import { type Program, runUnconfined } from './unconfined.js';

/** The hooks of githooks(5) that a client runs. */
const HOOKS = `applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg
  post-commit pre-rebase post-checkout post-merge pre-push reference-transaction pre-auto-gc post-rewrite
  sendemail-validate post-index-change`.split(/\s+/);
const COMMAND_SETTINGS = String.raw`^(filter\..*\.(clean|smudge|process)|merge\..*\.driver|hook\..*\.command|diff\.(external|.*\.(textconv|command)))$`;
/** A hook that does no more than `git lfs install` wrote. It needs the network and the user's login. */
const LFS_LINE = String.raw`^(#.*|command -v git-lfs .*exit 2; \}|git lfs [a-z-]+ "\$@"|)$`;
const CHANGES_FILES = /^(pull|clone|submodule|checkout|sync|merge)$/;

/** Runs an approved part of a command outside. `terms` are those of the command. */
export async function runOutsidePart(
  program: Program,
  streams: Streams,
  sandbox: Sandbox,
  terms: Terms,
): Promise<number> {
  await sandbox.checkGuards();
  await sandbox.files.checkSent(program, sandbox.trustedPath(), streams.signal);
  const isGit = /^(git|gh|glab)$/.test(basename(program.path));
  let mayChangeFiles = isGit && program.args.some((arg) => CHANGES_FILES.test(arg));
  const defer = (): (() => void) => (mayChangeFiles ? sandbox.deferChecks() : () => {});
  const folder = sandbox.newFolder();
  let resume = defer();
  const channel = new StandingChannel(folder, sandbox.trustedPath(), async (request) => {
    // The workspace's code never runs unwatched.
    const isHook = request.args[0] === 'hook';
    if (isHook) resume();
    return runConfined(request, sandbox, terms).finally(() => {
      if (!isHook) return;
      resume();
      resume = defer();
    });
  });
  try {
    await channel.open();
    const git = findProgram('git', sandbox.trustedPath());
    const env = git === undefined ? program.env : await withStandIns(git, folder, program, sandbox.folders);
    return await runUnconfined({ ...program, env, isMasked: isGit }, streams);
  } finally {
    // A hook that is being stopped ends after this.
    mayChangeFiles = false;
    channel.close();
    resume();
    await Promise.all([sandbox.checkGuards(), removeFolder(folder)]);
  }
}

/** The request's words are `hook` and the hook's path, or `command` and a line of shell, and then the arguments. */
async function runConfined(request: ClientRequest, sandbox: Sandbox, terms: Terms): Promise<number> {
  const [kind, what = '', ...args] = request.args;
  const words = kind === 'hook' ? [what, ...args] : ['sh', '-c', what, 'sh', ...args];
  const text = `env ${gitVariables(request.env)} ${words.map(shellQuote).join(' ')}`;
  const command = { ...request, text, terminal: false, keepsJobs: false, isInner: true };
  const { code, notes, blocked } = await sandbox.run(command, terms);
  const stopped = code === 0 ? [] : blocked.map((each) => `git's ${kind} ran in the sandbox, which blocked ${each}.`);
  if (kind === 'hook' || request.stderr) tell(request, [...notes, ...stopped]);
  return code;
}

async function withStandIns(
  git: string,
  folder: string,
  program: Program,
  writable: readonly string[],
): Promise<Environment> {
  const { cwd, env, args } = program;
  const ask = (...words: string[]): Promise<string> =>
    promisify(execFile)(git, words, { cwd, env, timeout: 10_000 }).then(
      ({ stdout }) => stdout,
      (error: { killed?: boolean }) => (error.killed ? Promise.reject(new Error('git did not answer')) : ''),
    );
  const [settings, programs] = await Promise.all([
    ask(...(args[0] === '-C' ? args.slice(0, 2) : []), 'config', '-z', '--get-regexp', COMMAND_SETTINGS),
    ask('--exec-path'),
  ]);
  return {
    ...withGitSettings(env, { ...writeHooks(folder, program), ...wrapCommands(folder, settings) }),
    GIT_EXEC_PATH: wrapReceiver(folder, programs.trim(), [...writable, sessionsFolder()]),
  };
}

/** A push to a folder runs the hooks of the repository there, and git passes none of our settings on to that side. */
function wrapReceiver(folder: string, programs: string, writable: readonly string[]): string {
  const own = join(folder, 'programs');
  mkdirSync(own);
  for (const path of childrenOf(programs)) {
    if (basename(path) !== 'git-receive-pack') symlinkSync(path, join(own, basename(path)));
  }
  const script = [
    '#!/bin/sh',
    'target=$({ cd -P "$1" || cd -P "$1.git"; } 2> /dev/null && pwd)',
    `case $target/ in / | ${writable.map((path) => `${shellQuote(path)}/*`).join(' | ')})`,
    `  ${clientIn(folder)} command 'git receive-pack "$@"' "$@"; exit 1 ;;`,
    'esac',
    'exec git receive-pack "$target"',
  ];
  writeFileSync(join(own, 'git-receive-pack'), `${script.join('\n')}\n`, { mode: 0o700 });
  return own;
}

function writeHooks(folder: string, { env }: Program): Record<string, string> {
  const hooks = join(folder, 'hooks');
  const count = Number(env.GIT_CONFIG_COUNT ?? 0);
  const script = [
    '#!/bin/sh',
    'name=${0##*/}',
    `hook=$(GIT_CONFIG_COUNT=${count} git rev-parse --path-format=absolute --git-path hooks)/$name`,
    '[ -f "$hook" ] && [ -x "$hook" ] || exit 0',
    `grep -q '^git lfs' "$hook" && ! grep -qvE ${shellQuote(LFS_LINE)} "$hook" && exec git lfs "$name" "$@"`,
    `${clientIn(folder)} hook "$hook" "$@"`,
  ];
  mkdirSync(hooks);
  for (const name of HOOKS) writeFileSync(join(hooks, name), `${script.join('\n')}\n`, { mode: 0o700 });
  return { 'core.hooksPath': hooks, 'core.fsmonitor': 'false' };
}

/** The settings whose value is a line of shell, each replaced by one that runs that line confined. */
function wrapCommands(folder: string, listed: string): Record<string, string> {
  const settings = [...listed.matchAll(/([^\n\0]+)\n([^\0]+)\0/g)].filter(
    ([, , line]) => !/^git[- ]lfs [\w %-]+$/.test(line!),
  );
  return Object.fromEntries(
    settings.map(([, key = '', line = ''], index) => {
      // git quotes what it puts in the place of `%f`, so those go as arguments and not into the line.
      const marks: string[] = [];
      const takesMarks = /^(filter|merge)\./.test(key);
      const text = takesMarks ? line.replace(/%([fOABLPSXY])/g, (mark) => `"\${${marks.push(mark)}}"`) : `${line} "$@"`;
      const script = join(folder, `command-${index}`);
      writeFileSync(script, `#!/bin/sh\n${clientIn(folder)} command ${shellQuote(text)} "$@"\n`, { mode: 0o700 });
      return [key, [shellQuote(script), ...marks].join(' ')];
    }),
  );
}

function clientIn(folder: string): string {
  const [pointer, client] = ['channel', 'client.sh'].map((name) => shellQuote(join(folder, name)));
  return `read -r channel < ${pointer} && exec /bin/sh ${client} "$channel"`;
}

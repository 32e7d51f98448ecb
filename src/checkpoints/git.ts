import { spawnSync } from 'node:child_process';
import { delimiter, isAbsolute } from 'node:path';
import { codeOf } from '../common/errors.js';
import { INERT_GIT, NO_HOOKS } from '../common/inert-git.js';
import { isInside } from '../policy/paths.js';

export interface GitOptions {
  readonly input?: string | Buffer;
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** The exit codes that are no failure. */
  readonly succeedsWith?: readonly number[];
}

const TIMEOUT_MS = 120_000;

const distrusted: Set<string> = new Set();

/** From now on git is not looked for in these folders, where a command could plant one. */
export function distrustPrograms(folders: readonly string[]): void {
  // A session at `/` keeps nothing, and still needs git to say so.
  for (const folder of folders) if (!isInside('/usr/bin', folder)) distrusted.add(folder);
}

/** Runs git with none of the user's or the system's settings, unless `env` gives it a home. Throws if it fails. */
export function git(args: readonly string[], { input = '', env, succeedsWith = [0] }: GitOptions = {}): Buffer {
  const { status, stdout, stderr, error } = spawnSync('git', [...INERT_GIT.args, ...NO_HOOKS, ...args], {
    cwd: '/',
    env: { PATH: searchPath(), LC_ALL: 'C', GIT_CONFIG_NOSYSTEM: '1', ...INERT_GIT.env, ...env },
    input,
    timeout: TIMEOUT_MS,
    killSignal: 'SIGKILL',
    maxBuffer: Infinity,
  });
  if (status !== null && succeedsWith.includes(status)) return stdout;
  if (codeOf(error) === 'ENOENT') throw new Error('git is not installed');
  throw new Error(stderr?.toString().trim().split('\n').at(-1) || `git failed: ${error?.message ?? status}`);
}

/** The same for a repository that may be broken. Gives the lines or fields that git printed, or `undefined`. */
export function tryGit(args: readonly string[], options?: GitOptions): string[] | undefined {
  try {
    return git(args, options)
      .toString()
      .split(args.includes('-z') ? '\0' : '\n')
      .slice(0, -1);
  } catch {
    return undefined;
  }
}

function searchPath(): string {
  const isTrusted = (folder: string): boolean =>
    isAbsolute(folder) &&
    !folder.includes('node_modules/.bin') &&
    ![...distrusted].some((each) => isInside(folder, each));
  return (process.env.PATH ?? '/usr/bin:/bin').split(delimiter).filter(isTrusted).join(delimiter);
}

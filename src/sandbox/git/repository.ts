import { spawnSync } from 'node:child_process';
import { basename, dirname, join, resolve } from 'node:path';
import { INERT_GIT, NO_HOOKS } from '../../common/inert-git.js';
import { readRecord, realOrUndefined } from '../../workspace/worktree-records.js';
import { statsOf } from '../paths.js';

export interface Repository {
  readonly top: string;
  /** The folder that holds its `HEAD` and index. */
  readonly gitFolder: string;
}

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

/** The repository whose `.git`, a folder or a file that names one, is in this very folder. */
export function repositoryAt(top: string): Repository | undefined {
  const entry = join(top, '.git');
  const stats = statsOf(entry);
  if (stats === undefined) return undefined;
  if (stats.isDirectory()) return { top, gitFolder: entry };
  const pointer = /^gitdir: (.+)$/.exec(readRecord(entry) ?? '')?.[1];
  const gitFolder = pointer === undefined ? undefined : realOrUndefined(resolve(top, pointer));
  return gitFolder === undefined ? undefined : { top, gitFolder };
}

/** The folder that holds a repository's config and hooks, whatever a `commondir` in it says. */
export function commonFolderOf(gitFolder: string): string {
  return basename(dirname(gitFolder)) === 'worktrees' ? dirname(dirname(gitFolder)) : gitFolder;
}

/**
 * Gives what git has printed by its end or its timeout. It runs outside the sandbox, so it is only for subcommands that
 * read: with hooks, the monitor and every transport off, those start no program of the repository's.
 */
export function runGit(
  { top, gitFolder }: Repository,
  args: readonly string[],
  PATH: string,
  options: { input?: string; timeout?: number } = {},
): Buffer {
  const { stdout } = spawnSync('git', [...INERT_GIT.args, ...NO_HOOKS, ...args], {
    cwd: top,
    env: { PATH, GIT_DIR: gitFolder, GIT_WORK_TREE: top, ...INERT_GIT.env },
    timeout: 10_000,
    maxBuffer: MAX_OUTPUT_BYTES,
    ...options,
  });
  return stdout ?? Buffer.alloc(0);
}

/** The values of each key in a config's text, without those of the files that it includes. `undefined` if git rejects it. */
export function parseConfig(input: string, PATH: string): Map<string, string[]> | undefined {
  const args = ['config', '--file', '-', '--no-includes', '--list', '-z'];
  const { status, stdout } = spawnSync('git', args, { cwd: '/', env: { PATH }, input, encoding: 'utf8' });
  if (status !== 0) return undefined;
  const settings = new Map<string, string[]>();
  for (const [, key = '', value = 'true'] of stdout.matchAll(/([^\n\0]+)(?:\n([^\0]*))?\0/g)) {
    settings.set(key, [...(settings.get(key) ?? []), value]);
  }
  return settings;
}

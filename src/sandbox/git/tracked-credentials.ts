// git takes a tracked file that it cannot read for changed, and `git add -A` and `git commit -a` then fail.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { isInside } from '../../policy/paths.js';
import type { Job } from '../layout/job.js';
import type { Layout } from '../layout/layout.js';
import { isPlainNpmrc } from '../layout/tool-settings.js';
import { statsOf } from '../paths.js';

/** Masked files that a repository tracks. git is told to skip them while commands run. */
export interface SkippedFiles {
  readonly top: string;
  readonly gitFolder: string;
  /** Relative to `top`. */
  readonly names: readonly string[];
  /** Those that git skips already. */
  readonly marked: readonly string[];
}

export interface TrackedCredentials {
  /** Left readable: an `.npmrc` that holds only plain settings, and is the same as git has it. */
  readonly harmless: readonly string[];
  readonly skipped: readonly SkippedFiles[];
}

const MAX_HASHED_BYTES = 1024 * 1024;

export function findTracked({ masked, credentials, gitFolders }: Layout, job: Job): TrackedCredentials {
  const harmless: string[] = [];
  const skipped: SkippedFiles[] = [];
  // Only the repositories that the session was opened in: a command can make others, with settings of its own choice.
  const repositories = [
    ...job.folders
      .map((top) => ({ top, gitFolder: join(top, '.git') }))
      .filter((each) => gitFolders.includes(each.gitFolder)),
    ...(job.worktree ? [{ top: job.worktree.top, gitFolder: job.worktree.adminFolder }] : []),
  ];
  for (const repository of repositories) {
    const own = masked.filter((path) => isInside(path, repository.top) && statsOf(path) !== undefined);
    if (own.length === 0) continue;
    const paths = own.map((path) => relative(repository.top, path) || '.');
    const listed = git(repository, ['ls-files', '--stage', '-t', '-z', '--', ...paths], job.trustedPath) ?? '';
    const files = { ...repository, names: [] as string[], marked: [] as string[] };
    for (const [, tag, blob = '', name = ''] of listed.matchAll(/(\w) \d+ (\w+) 0\t([^\0]+)\0/g)) {
      const path = join(repository.top, name);
      const text = basename(name) === '.npmrc' && credentials.includes(path) ? textIfBlob(path, blob) : undefined;
      if (text !== undefined && isPlainNpmrc(text)) harmless.push(path);
      else files.names.push(name);
      if (tag === 'S') files.marked.push(name);
    }
    skipped.push(files);
  }
  return { harmless, skipped };
}

/** Sets or clears the skip-worktree mark of the files in git's index, and says whether that worked. */
export function markSkipped(files: SkippedFiles, isSkipped: boolean, trustedPath: string): boolean {
  const option = isSkipped ? '--skip-worktree' : '--no-skip-worktree';
  // git would write through a link that a command had put in the index's place.
  if (!statsOf(join(files.gitFolder, 'index'))?.isFile()) return false;
  return git(files, ['update-index', option, '--', ...files.names], trustedPath) !== undefined;
}

/** This runs outside the sandbox. With hooks and the monitor off, it starts no program of the repository's. */
function git(
  { top, gitFolder }: Pick<SkippedFiles, 'top' | 'gitFolder'>,
  args: string[],
  PATH: string,
): string | undefined {
  const settings = ['-c', 'core.fsmonitor=false', '-c', 'core.hooksPath=/dev/null', '--literal-pathspecs'];
  const { status, stdout } = spawnSync('git', [...settings, ...args], {
    cwd: top,
    env: { PATH, GIT_DIR: gitFolder, GIT_WORK_TREE: top },
    encoding: 'utf8',
    timeout: 10_000,
    maxBuffer: Infinity,
  });
  return status === 0 ? stdout : undefined;
}

/** The text of a file, if it is the same as git has it. */
function textIfBlob(path: string, blob: string): string | undefined {
  const stats = statsOf(path);
  if (!stats?.isFile() || stats.size > MAX_HASHED_BYTES) return undefined;
  const bytes = readFileSync(path);
  const hash = createHash(blob.length === 40 ? 'sha1' : 'sha256');
  return hash.update(`blob ${bytes.length}\0`).update(bytes).digest('hex') === blob ? bytes.toString() : undefined;
}

import { basename, dirname } from 'node:path';
import { isInside } from '../../policy/paths.js';
import { REPOSITORY_FILE } from '../../policy/repository-file.js';
import { realOrUndefined } from '../../workspace/worktree-records.js';
import { isInsideAny, realPaths } from '../paths.js';
import type { Job } from './job.js';
import type { Survey } from './survey.js';

/**
 * A folder that is opened for reading may hold other projects, whose rules and old secrets are not known. Those stay
 * `closed` until a command names them. `shown` are the grants in such a folder, which may lie inside a closed one.
 */
export function projectsInOpened(
  job: Job,
  survey: Survey,
  own: readonly string[],
): Record<'closed' | 'shown', string[]> {
  const { reads = [] } = job;
  const opened = reads.map(({ path }) => path);
  if (opened.length === 0) return { closed: [], shown: [] };
  const granted = job.grants.map(({ path }) => path);
  const holding = (name: string): string[] =>
    [...survey.gitFolders, ...survey.settings].filter((path) => basename(path) === name).map((path) => dirname(path));
  const named = realPaths(reads.map(({ spelling }) => spelling));
  const closed = [
    ...holding('.git'),
    ...holding(REPOSITORY_FILE).filter((folder) => !reads.some(({ rulesIn }) => rulesIn.includes(folder))),
    ...job.foreign.filter((root) => !named.some((path) => isInside(path, root))),
  ].filter((path) => isInsideAny(path, opened) && !isInsideAny(path, own) && !granted.includes(path));
  const shown = granted.filter((path) => isInsideAny(path, opened) && realOrUndefined(path) === path);
  return { closed: [...new Set(closed)], shown: shown.filter((path) => !isInsideAny(path, own)) };
}

import { join } from 'node:path';
import { isInside } from '../../policy/paths.js';
import { PROTECTED_NAMES } from '../../policy/protected.js';
import { gitGuards, ownGitFolders, sharedGitFolders } from '../git/access.js';
import { isInsideAny } from '../paths.js';
import type { Job } from './job.js';
import type { Survey } from './survey.js';

/** The names that mean something at the top of a project, and so may not be made there either. */
const PROJECT_SETTINGS = PROTECTED_NAMES.filter(
  (name) => !/^(etc\/|managed-|\.config\/|\.gitconfig$|\.claude\.json$|\.git$)/.test(name),
);

/** What stays unwritten inside the writable folders. `gitSources` are git's config files and its hooks folder. */
export function writeGuards(job: Job, survey: Survey, gitSources: readonly string[]): string[] {
  const whole = ownGitFolders(job).filter((folder) => !sharedGitFolders(job).includes(folder));
  const around = job.checkouts.map(({ commonFolder }) => commonFolder).filter((folder) => whole.includes(folder));
  const repositories = [...new Set([...survey.gitFolders.filter((each) => isInsideAny(each, job.folders)), ...around])];
  // A read root needs no guard, and one on a folder in it would cover a workspace that lies beneath.
  const isAboveWorkspace = (path: string): boolean =>
    !isInsideAny(path, job.folders) && job.folders.some((folder) => isInside(folder, path));
  return [
    ...job.folders.flatMap((folder) => PROJECT_SETTINGS.map((name) => join(folder, name))),
    ...job.folders.map((folder) => join(folder, '.git')).filter((path) => !repositories.includes(path)),
    ...gitGuards(job, repositories),
    ...survey.unwritable.filter((path) => !isAboveWorkspace(path)),
    ...gitSources,
    ...job.sealed,
    ...job.guarded,
  ];
}

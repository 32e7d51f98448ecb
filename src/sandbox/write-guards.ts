import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { isInside } from '../policy/paths.js';
import { PROTECTED_NAMES } from '../policy/protected.js';
import { type GitGuard, guardRepository, guardWorktree } from './git-access.js';
import type { Job } from './job.js';
import { isInsideAny } from './paths.js';
import type { Survey } from './survey.js';

/** Named beneath each protected path that is missing. */
export const RESERVED = 'reserved';

/** The names that mean something at the top of a project, and so may not be made there either. */
const PROJECT_SETTINGS = PROTECTED_NAMES.filter(
  (name) => !/^(etc\/|managed-|\.config\/|\.gitconfig$|\.claude\.json$|\.git$)/.test(name),
);

/** What stays unwritten inside the writable folders. `gitSources` are git's config files and its hooks folder. */
export function writeGuards(job: Job, survey: Survey, gitSources: readonly string[]): GitGuard {
  const repositories = survey.gitFolders.filter((folder) => isInsideAny(folder, job.folders));
  const guards = repositories.map((folder) => guardRepository(folder, job.worktree?.adminFolder));
  if (job.worktree) guards.push(guardWorktree(job.worktree));
  const standIns: Record<string, string> = Object.assign({}, ...guards.map((guard) => guard.standIns));
  // A read root needs no guard, and one on a folder in it would cover a workspace that lies beneath.
  const isAboveWorkspace = (path: string): boolean =>
    !isInsideAny(path, job.folders) && job.folders.some((folder) => isInside(folder, path));
  const paths = [
    ...job.folders.flatMap((folder) => PROJECT_SETTINGS.map((name) => join(folder, name))),
    ...job.folders.map((folder) => join(folder, '.git')).filter((path) => !repositories.includes(path)),
    ...guards.flatMap((guard) => guard.unwritable),
    ...survey.unwritable.filter((path) => !isAboveWorkspace(path)),
    ...gitSources,
    ...job.sealed,
  ];
  // A missing path is held by a mount point for as long as the command runs. A path beneath it makes that an empty
  // folder, which git overlooks; a file would show in `git status` and stop `git add -A`.
  const beneath = paths.filter(isMissing).map((path) => join(path, RESERVED));
  return { unwritable: [...paths, ...beneath, ...job.guarded, ...Object.keys(standIns)], standIns };
}

function isMissing(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) === undefined;
  } catch {
    return false;
  }
}

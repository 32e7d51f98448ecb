import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { checkoutOf, findLinkedWorktree, realOrUndefined } from '../workspace/worktree-records.js';

/** The path that names a folder's project. It is the same in every worktree and subfolder of a repository. */
export function projectOf(cwd: string): string {
  const worktree = findLinkedWorktree(cwd);
  if (worktree !== undefined) return worktree.primary ?? worktree.commonFolder;
  const checkout = checkoutOf(cwd);
  // A repository of dotfiles has the home as its checkout, which does not make all the home one project.
  const isProject =
    checkout !== undefined && checkout !== realOrUndefined(homedir()) && !isEmptyFolder(join(checkout, '.git'));
  return isProject ? checkout : (realOrUndefined(cwd) ?? resolve(cwd));
}

/** Sandboxes leave an empty `.git` as a mount point, in the temporary folder for one. It is no repository. */
function isEmptyFolder(path: string): boolean {
  try {
    return readdirSync(path).length === 0;
  } catch {
    return false;
  }
}

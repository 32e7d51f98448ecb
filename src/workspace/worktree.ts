import { isAbsolute } from 'node:path';
import { holdsHome } from '../common/holds-home.js';
import type { ReadRoot } from '../policy/scope.js';
import { findLinkedWorktree, type LinkedWorktree, realOrUndefined, siblingsOf } from './worktree-records.js';

/** What a session in a linked worktree may read beyond `cwd`. Empty anywhere else. */
export function worktreeGrants(cwd: string): ReadRoot[] {
  const worktree = isAbsolute(cwd) ? findLinkedWorktree(cwd) : undefined;
  if (worktree === undefined) return [];
  const { primary, commonFolder, top } = worktree;
  // A repository of dotfiles has the home as its checkout.
  const shared = primary === undefined || holdsHome(primary) ? commonFolder : primary;
  const paths = top === realOrUndefined(cwd) ? [shared] : [shared, top];
  return paths.filter((path) => !holdsHome(path)).map((path) => withoutSiblings(path, worktree));
}

/** `except` is looked up at each use, since worktrees come and go while a session lasts. */
function withoutSiblings(path: string, worktree: LinkedWorktree): ReadRoot {
  return {
    path,
    get except(): readonly string[] {
      return siblingsOf(worktree)?.filter((sibling) => sibling.startsWith(`${path}/`)) ?? [path];
    },
  };
}

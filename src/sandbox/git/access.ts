import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type LinkedWorktree, readRecord } from '../../workspace/worktree-records.js';
import { isInsideAny } from '../paths.js';

/** The parts of a writable git folder that stay as they are. */
export interface GitGuard {
  readonly unwritable: readonly string[];
  /** Files that git reads if they exist. Each is given a harmless text, so that a command cannot supply its own. */
  readonly standIns: Readonly<Record<string, string>>;
}

/** What a commit in a linked worktree writes outside it. */
export function commitPaths({ commonFolder, adminFolder }: LinkedWorktree): string[] {
  const shared = ['objects', 'refs', 'reftable', 'logs', 'lfs'].map((name) => join(commonFolder, name));
  return [...shared, adminFolder].filter((path) => existsSync(path));
}

export function guardWorktree({ commonFolder, adminFolder, top }: LinkedWorktree): GitGuard {
  const otherHeads = [commonFolder, ...childrenOf(join(commonFolder, 'worktrees'))];
  const branchOf = (folder: string): string | undefined =>
    /^ref: (refs\/heads\/.+)$/.exec(readRecord(join(folder, 'HEAD')) ?? '')?.[1];
  // The branch that another checkout is on is part of that checkout.
  const branches = otherHeads.filter((folder) => folder !== adminFolder).flatMap((folder) => branchOf(folder) ?? []);
  return {
    unwritable: [
      join(top, '.git'),
      join(commonFolder, 'objects', 'info'),
      ...['gitdir', 'commondir', 'modules'].map((name) => join(adminFolder, name)),
      join(commonFolder, 'logs', 'HEAD'),
      ...branches.flatMap((branch) => [join(commonFolder, branch), join(commonFolder, 'logs', branch)]),
    ],
    standIns: { [join(adminFolder, 'config.worktree')]: '' },
  };
}

/** For the `.git` folder of a repository in the workspace. `ownAdmin` is the admin folder of the session's worktree. */
export function guardRepository(gitFolder: string, ownAdmin: string | undefined): GitGuard {
  const worktrees = join(gitFolder, 'worktrees');
  const holdsOwn = ownAdmin !== undefined && isInsideAny(ownAdmin, [worktrees]);
  return {
    unwritable: [
      ...['config', 'hooks', 'modules'].map((name) => join(gitFolder, name)),
      ...childrenOf(join(gitFolder, 'hooks')),
      ...(holdsOwn ? childrenOf(worktrees).filter((path) => path !== ownAdmin) : [worktrees]),
    ],
    // A `commondir` would send git to another config and other hooks.
    standIns: { [join(gitFolder, 'commondir')]: './\n', [join(gitFolder, 'config.worktree')]: '' },
  };
}

function childrenOf(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

// What a session's calls did to each path, without what others did meanwhile.
import { isInside } from '../../policy/paths.js';
import { type Change, changedRefs, changesOf } from '../changes/changes.js';
import { isOfWorktree, sharedFolder } from '../changes/git-files.js';
import { changedByOthers } from '../changes/others.js';
import type { Checkpoint } from '../store/checkpoint.js';
import type { Store } from '../store/store.js';

export interface Timeline {
  /** For each path, its changes, oldest first. */
  readonly changes: ReadonlyMap<string, readonly Change[]>;
  /** Paths that changed while a call ran, but that someone else changed, or may have. */
  readonly othersPaths: ReadonlySet<string>;
}

interface Timed extends Change {
  readonly endTime: number;
}

/** `calls` are the checkpoints to take back, all ended and oldest first. `all` are those of every session. */
export function timelineOf(store: Store, calls: readonly Checkpoint[], all: readonly Checkpoint[]): Timeline {
  const changes = new Map<string, Timed[]>();
  const othersPaths = new Set<string>();
  for (const call of calls) {
    const own = changesOf(store, call);
    const theirs = changedByOthers(store, call, all);
    const isOtherWorktrees = otherWorktreesChanges(call, own);
    for (const change of own) {
      if (isOtherWorktrees(change)) continue;
      const refs = change.git?.role === 'refs' && theirs.size > 0 ? changedRefs(store, change) : [];
      for (const { path } of refs) if (theirs.has(path)) othersPaths.add(path);
      if (theirs.has(change.path)) othersPaths.add(change.path);
      else
        changes.set(
          change.path,
          joined(changes.get(change.path) ?? [], { ...change, endTime: call.endTime! }, call.time),
        );
    }
  }
  return { changes, othersPaths };
}

/** Calls that ran side by side both show a change that only one of them made. */
function joined(earlier: Timed[], change: Timed, startTime: number): Timed[] {
  const last = earlier.at(-1);
  if (last === undefined || last.endTime <= startTime) return [...earlier, change];
  return change.endTime < last.endTime ? earlier : [...earlier.slice(0, -1), { ...change, before: last.before }];
}

/** The worktrees of a repository share one git folder. Another's files there count only if they were wiped. */
function otherWorktreesChanges(
  { gitFolder: own }: Checkpoint,
  changes: readonly Change[],
): (change: Change) => boolean {
  const shared = own && sharedFolder(own);
  const wiped = new Set(changes.filter(({ after }) => after === undefined).map(({ path }) => path));
  return ({ path, git }) => {
    if (git === undefined || shared === undefined || git.gitFolder === own || wiped.has(`${git.gitFolder}/HEAD`))
      return false;
    if (git.gitFolder !== shared) return isInside(git.gitFolder, `${shared}/worktrees`);
    return isOfWorktree(path.slice(shared.length));
  };
}

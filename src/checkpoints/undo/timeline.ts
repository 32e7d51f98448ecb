// What a session's calls did to each path, without what others did meanwhile.
import { dirname, resolve } from 'node:path';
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
  /** The git folders of the checkouts that the session worked in. */
  readonly gitFolders: ReadonlySet<string>;
  /** For the git folder of each worktree that the calls made, its checkout. */
  readonly newWorktrees: ReadonlyMap<string, string>;
}

interface Timed extends Change {
  readonly endTime: number;
}

/** `calls` are the checkpoints to take back, all ended and oldest first. `all` are those of every session. */
export function timelineOf(store: Store, calls: readonly Checkpoint[], all: readonly Checkpoint[]): Timeline {
  const changes = new Map<string, Timed[]>();
  const othersPaths = new Set<string>();
  const gitFolders = new Set<string>();
  const newWorktrees = new Map<string, string>();
  for (const call of calls) {
    const own = changesOf(store, call);
    const theirs = changedByOthers(store, call, all);
    for (const [record, top] of worktreesMadeIn(store, own))
      if (!theirs.has(`${top}/.git`)) newWorktrees.set(record, top);
    for (const each of [call.gitFolder ?? [], call.addedGitFolders ?? [], ...newWorktrees.keys()].flat())
      gitFolders.add(each);
    const isOtherWorktrees = otherWorktreesChanges(gitFolders, own);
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
  return { changes, othersPaths, gitFolders, newWorktrees };
}

/** Calls that ran side by side both show a change that only one of them made. */
function joined(earlier: Timed[], change: Timed, startTime: number): Timed[] {
  const last = earlier.at(-1);
  if (last === undefined || last.endTime <= startTime) return [...earlier, change];
  return change.endTime < last.endTime ? earlier : [...earlier.slice(0, -1), { ...change, before: last.before }];
}

/** A new record counts only with its checkout. One that no snapshot holds cannot be removed, and so needs its record. */
function worktreesMadeIn(store: Store, changes: readonly Change[]): [record: string, top: string][] {
  const added = changes.filter(({ before, after }) => before === undefined && after?.kind === 'file');
  return added.flatMap(({ path, after, git }) => {
    if (git === undefined || git.gitFolder === sharedFolder(git.gitFolder) || path !== `${git.gitFolder}/gitdir`)
      return [];
    const pointer = resolve(git.gitFolder, store.read(after!.id).toString().trimEnd());
    return added.some((each) => each.path === pointer) ? [[git.gitFolder, dirname(pointer)]] : [];
  });
}

/** The worktrees of a repository share one git folder. Another's files there count only if they were wiped. */
function otherWorktreesChanges(own: ReadonlySet<string>, changes: readonly Change[]): (change: Change) => boolean {
  const shared = new Set([...own].map(sharedFolder));
  const wiped = new Set(changes.filter(({ after }) => after === undefined).map(({ path }) => path));
  return ({ path, git }) => {
    if (git === undefined || own.has(git.gitFolder) || wiped.has(`${git.gitFolder}/HEAD`)) return false;
    if (shared.has(git.gitFolder)) return isOfWorktree(path.slice(git.gitFolder.length));
    return [...shared].some((folder) => isInside(git.gitFolder, `${folder}/worktrees`));
  };
}

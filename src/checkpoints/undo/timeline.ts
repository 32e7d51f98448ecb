// What a session's calls did to each path, without what others did meanwhile.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isInside } from '../../policy/paths.js';
import { readRecord } from '../../workspace/worktree-records.js';
import { type Change, changesOf } from '../changes/changes.js';
import { sharedFolder } from '../changes/git-files.js';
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
    const isOthers = othersChanges(store, call, all);
    const isOtherWorktrees = otherWorktreesChanges(call, own);
    for (const change of own) {
      if (isOtherWorktrees(change)) continue;
      if (isOthers(change)) othersPaths.add(change.path);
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

/** Of two sessions' calls that both show a change, it goes to the one that names the file, or else to the shorter. */
function othersChanges(store: Store, call: Checkpoint, all: readonly Checkpoint[]): (change: Change) => boolean {
  const length = ({ time, endTime }: Checkpoint): number => endTime! - time;
  const rivals = all.filter(
    (other) =>
      call.paths === undefined &&
      other.session !== call.session &&
      other.endTime !== undefined &&
      other.time < call.endTime! &&
      call.time < other.endTime &&
      (other.paths !== undefined || length(other) < length(call)),
  );
  // Where it is not certain who deleted a file, bringing it back harms nobody.
  const theirs = rivals.flatMap((other) => changesOf(store, other).filter(({ after }) => other.paths || after));
  const paths = new Set([...theirs.map(({ path }) => path), ...(call.changedLater ?? [])]);
  return ({ path, after }) => paths.has(path) && after?.kind !== 'folder';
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
    return /^\/(?:index|[A-Z_]+|MERGE_MSG|logs\/HEAD|(?:rebase-\w+|sequencer)(?:\/.*)?)$/s.test(
      path.slice(shared.length),
    );
  };
}

/** The branches that other worktrees are on. Whoever works there moves them. */
export function branchesOfOthers(shared: string, own: string | undefined): Set<string> {
  const records = join(shared, 'worktrees');
  if (own === undefined || !isInside(own, shared) || !existsSync(records)) return new Set();
  const others = [shared, ...readdirSync(records).map((name) => join(records, name))].filter(
    (folder) => folder !== own,
  );
  return new Set(others.flatMap((folder) => /^ref: (.+)$/.exec(readRecord(join(folder, 'HEAD')) ?? '')?.[1] ?? []));
}

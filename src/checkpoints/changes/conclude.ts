// Ends a checkpoint: notes what its call changed, and whether that was a loss.
import { lstatSync } from 'node:fs';
import { isRunning } from '../../common/is-running.js';
import { onDisk } from '../file-names.js';
import { type Checkpoint, lastSeen, readCheckpoints } from '../store/checkpoint.js';
import type { Store } from '../store/store.js';
import { type Change, changedRefs, changesOf, describeChanges } from './changes.js';
import { lossIn } from './loss.js';
import { changedByOthers, overlaps } from './others.js';

export const HEARTBEAT_MS = 500;
/** A process whose id is in use again shows no heartbeat. */
const SILENT_MS = 10 * 60_000;
const MAX_LISTED = 100;

/** `after` is the snapshot that was taken when the call was over. `fresh` are the files that its turn has made. */
export function concluded(
  store: Store,
  checkpoint: Checkpoint,
  after: string,
  fresh: ReadonlySet<string> = new Set(),
): Checkpoint {
  const ended = { endTime: Date.now(), ...checkpoint, after };
  let changes = changesOf(store, ended);
  let loss = lossIn(store, ended, changes, fresh);
  // Reading every checkpoint takes a while, so only a loss that would be reported is held against them.
  const all = loss?.isLarge ? readCheckpoints(store) : [];
  if (all.some((other) => overlaps(other, ended))) {
    const theirs = changedByOthers(store, ended, all);
    changes = changes.filter(({ path }) => !theirs.has(path));
    loss = lossIn(store, ended, changes, fresh);
  }
  // Between calls the person works too. Only a large loss counts there, and only if no other session may have caused it.
  const isBusy = all.some((other) => other.after === undefined && overlaps(other, ended));
  if (ended.kind === 'background' && (!loss?.isLarge || isBusy))
    return { ...ended, after: ended.before, changed: [], changeCount: 0 };
  const changed = describeChanges(store, changes);
  return { ...ended, changed: changed.slice(0, MAX_LISTED), changeCount: changed.length, loss };
}

/** Whether the process that waited for a checkpoint's call was killed. */
export function isOrphan(store: Store, { id, pid, after }: Checkpoint): boolean {
  return after === undefined && (!isRunning(pid) || Date.now() - (lastSeen(store, id) ?? 0) > SILENT_MS);
}

/** For a call whose end nobody saw. What was written after its broker's last heartbeat is taken to be the person's. */
export function concludedLate(store: Store, checkpoint: Checkpoint, now: string): Checkpoint {
  if (!isOrphan(store, checkpoint)) return concluded(store, checkpoint, now);
  const endTime = (lastSeen(store, checkpoint.id) ?? checkpoint.time) + 2 * HEARTBEAT_MS;
  const changedLater = changesOf(store, { ...checkpoint, after: now }).flatMap((change) =>
    writtenAfter(store, change, endTime),
  );
  return concluded(store, { ...checkpoint, endTime, changedLater }, now);
}

function writtenAfter(store: Store, change: Change, time: number): string[] {
  const { path, after, git } = change;
  const changeTime = (file: string): number | undefined => lstatSync(onDisk(file), { throwIfNoEntry: false })?.ctimeMs;
  if (after === undefined || after.kind === 'folder' || git?.role === 'object' || git?.role === 'ref') return [];
  // The index is merged row by row, and `git status` alone rewrites it.
  if (git?.role !== 'refs') return git?.role !== 'index' && (changeTime(path) ?? 0) > time ? [path] : [];
  const packed = changeTime(`${git.gitFolder}/reftable/tables.list`) ?? changeTime(`${git.gitFolder}/packed-refs`) ?? 0;
  const written = changedRefs(store, change).filter((ref) => ref.change !== 'deleted');
  return written.map((ref) => ref.path).filter((ref) => (changeTime(ref) ?? packed) > time);
}

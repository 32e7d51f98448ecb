// Ends a checkpoint: notes what its call changed, and whether that was a loss.
import { lstatSync } from 'node:fs';
import { isRunning } from '../../common/is-running.js';
import { onDisk } from '../file-names.js';
import { type Checkpoint, lastSeen } from '../store/checkpoint.js';
import type { Store } from '../store/store.js';
import { changesOf, describeChanges } from './changes.js';
import { lossIn } from './loss.js';

export const HEARTBEAT_MS = 500;
/** A process whose id is in use again shows no heartbeat. */
const SILENT_MS = 10 * 60_000;
const MAX_LISTED = 100;

/** `after` is the snapshot that was taken when the call was over. */
export function concluded(store: Store, checkpoint: Checkpoint, after: string): Checkpoint {
  const ended = { ...checkpoint, after, endTime: Date.now() };
  const changes = changesOf(store, ended);
  const changed = describeChanges(store, changes);
  const loss = changes.length === 0 ? undefined : lossIn(store, ended, changes);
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
  const ended = concluded(store, checkpoint, now);
  const changedLater = changesOf(store, ended)
    .filter(({ after, git }) => after !== undefined && after.kind !== 'folder' && git === undefined)
    .filter(({ path }) => (lstatSync(onDisk(path), { throwIfNoEntry: false })?.ctimeMs ?? 0) > endTime)
    .map(({ path }) => path);
  return { ...ended, endTime, changedLater };
}

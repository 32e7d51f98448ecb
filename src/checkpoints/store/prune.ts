// Keeps the store within its bounds on disk and age.
import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Limits } from '../limits.js';
import { type Checkpoint, readCheckpoints, removeCheckpoint } from './checkpoint.js';
import { whileAlone } from './locks.js';
import { expireNotes } from './notes.js';
import type { Store } from './store.js';

/** Pruning goes this far below the bound, so that it is not needed again at once. */
const TARGET_SHARE = 0.8;
/** What is past its age may stay this much longer, so that not every session pays for pruning. */
const MAX_GRACE_MS = 3_600_000;

/** Changes whenever objects may have gone, which a scanner that remembers their ids has to know. */
export function pruneStamp(store: Store): string {
  return ['HEAD', 'pruned']
    .map((name) => statSync(join(store.folder, name), { throwIfNoEntry: false, bigint: true }))
    .map((stats) => `${stats?.ino} ${stats?.ctimeNs}`)
    .join();
}

/** Evicts what has to go, oldest first. Says whether the store is then within its bound on disk. */
export async function keepWithinBounds(
  store: Store,
  limits: Limits,
  all: readonly Checkpoint[] = readCheckpoints(store),
): Promise<boolean> {
  const overdue = limits.maxAge + Math.min(limits.maxAge / 10, MAX_GRACE_MS);
  const hasOverdue = all.some((each) => isExpired(each, overdue));
  if (!hasOverdue && !hasRemains(store) && sizeOf(store) <= limits.maxSize) return true;
  return (await whileAlone(store, () => evict(store, limits))) ?? true;
}

/** Frees the space of what no checkpoint holds. */
export async function pruneNow(store: Store): Promise<void> {
  await whileAlone(store, () => prune(store, []));
}

function evict(store: Store, { maxSize, maxAge }: Limits): boolean {
  const all = readCheckpoints(store);
  const expired = new Set(all.filter((each) => isExpired(each, maxAge)));
  expireNotes(store, maxAge);
  prune(store, [...expired]);
  if (sizeOf(store) <= maxSize) return true;

  const spare = all.filter((each) => !expired.has(each) && each.after !== undefined && each.loss === undefined);
  for (
    let count = Math.ceil(spare.length / 8);
    spare.length > 0 && sizeOf(store) > maxSize * TARGET_SHARE;
    count *= 2
  ) {
    prune(store, spare.splice(0, count));
  }
  return sizeOf(store) <= maxSize;
}

/** A call that never ended may have lost anything. */
function isExpired({ time, after, loss }: Checkpoint, maxAge: number): boolean {
  return Date.now() - time > maxAge && after !== undefined && loss?.isLarge !== true;
}

function prune(store: Store, evicted: readonly Checkpoint[]): void {
  // Removed first, since on a full disk nothing can be written before something has gone.
  rmSync(join(store.folder, 'pruned'), { force: true });
  rmSync(join(store.folder, 'drafts'), { recursive: true, force: true });
  for (const { id } of evicted) removeCheckpoint(store, id);
  try {
    store.git(['prune', '--expire=now']);
  } finally {
    writeFileSync(join(store.folder, 'pruned'), randomUUID());
  }
}

function hasRemains(store: Store): boolean {
  const drafts = join(store.folder, 'drafts');
  return existsSync(drafts) && readdirSync(drafts).length > 0;
}

function sizeOf(store: Store): number {
  const counts = store.git(['count-objects', '-v']).toString();
  return [...counts.matchAll(/^size[\w-]*: (\d+)$/gm)].reduce((sum, [, kib]) => sum + Number(kib) * 1024, 0);
}

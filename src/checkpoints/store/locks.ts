// Any number of brokers may write to the store at once. Pruning needs it alone, since it would take an object that no
// ref leads to yet for rubbish.
import { randomUUID } from 'node:crypto';
import { lstatSync, mkdirSync, readdirSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isLeftBehind, withLock } from '../../common/file-lock.js';
import type { Store } from './store.js';

const STALE_MS = 30 * 60_000;
const RETRY_MS = 20;
const MAX_WAIT_FOR_WRITERS_MS = 3000;

export async function whileWriting<T>(store: Store, work: () => T | Promise<T>): Promise<T> {
  store.create();
  const mark = join(writersFolder(store), `${process.pid}-${randomUUID()}`);
  try {
    // Each side announces itself first and looks for the other second, so at least one of them sees the other.
    for (writeFileSync(mark, ''); isBeingPruned(store); writeFileSync(mark, '')) {
      rmSync(mark);
      await sleep(RETRY_MS);
    }
    return await work();
  } finally {
    rmSync(mark, { force: true });
  }
}

/** Gives `undefined`, and does nothing, if a writer is busy for long. */
export function whileAlone<T>(store: Store, work: () => T): Promise<T | undefined> {
  return withLock(pruneLock(store), STALE_MS, async () => {
    const giveUpAt = Date.now() + MAX_WAIT_FOR_WRITERS_MS;
    while (hasWriters(store)) {
      if (Date.now() > giveUpAt) return undefined;
      await sleep(RETRY_MS);
    }
    return work();
  });
}

function hasWriters(store: Store): boolean {
  const folder = writersFolder(store);
  for (const name of readdirSync(folder)) {
    if (isLeftBehind(join(folder, name), name, STALE_MS)) rmSync(join(folder, name), { force: true });
  }
  return readdirSync(folder).length > 0;
}

function isBeingPruned(store: Store): boolean {
  const lock = pruneLock(store);
  if (lstatSync(lock, { throwIfNoEntry: false }) === undefined) return false;
  try {
    return !isLeftBehind(lock, readlinkSync(lock), STALE_MS);
  } catch {
    return false;
  }
}

function writersFolder(store: Store): string {
  const folder = join(store.folder, 'writers');
  mkdirSync(folder, { recursive: true });
  return folder;
}

function pruneLock(store: Store): string {
  return join(store.folder, 'prune.lock');
}

import { lstatSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from './errors.js';
import { isRunning } from './is-running.js';

const RETRY_MS = 10;

/**
 * Runs `work` while nothing else holds the lock at this path, in this process or another. The lock is a symlink to its
 * holder's name, which the system creates in one step. `work` gets that name, to give its own files, and must end well
 * within `staleMs`: an older lock counts as left by a holder whose process id is in use again.
 */
export async function withLock<T>(lock: string, staleMs: number, work: (holder: string) => T | Promise<T>): Promise<T> {
  const holder = `${process.pid}-${crypto.randomUUID()}`;
  const giveUpAt = Date.now() + 2 * staleMs;
  while (!tryToTake(lock, holder)) {
    if (Date.now() > giveUpAt) throw new Error('its lock stays taken');
    const other = holderOf(lock);
    // Read twice: a holder that has exited since may have handed the lock on before it did.
    if (isLeftBehind(lock, other, staleMs) && holderOf(lock) === other) rmSync(lock, { force: true, recursive: true });
    else await sleep(RETRY_MS * (1 + Math.random()));
  }
  try {
    return await work(holder);
  } finally {
    if (holderOf(lock) === holder) rmSync(lock, { force: true });
  }
}

/** Whether the process that a lock or a temp file belongs to has gone. */
export function isLeftBehind(path: string, holder: string, staleMs: number): boolean {
  const made = lstatSync(path, { throwIfNoEntry: false })?.mtimeMs;
  if (made === undefined) return false;
  const pid = Number.parseInt(holder);
  return Math.abs(Date.now() - made) > staleMs || (pid > 0 && !isRunning(pid));
}

function tryToTake(lock: string, holder: string): boolean {
  try {
    symlinkSync(holder, lock);
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  }
}

function holderOf(lock: string): string {
  try {
    return readlinkSync(lock);
  } catch {
    return '';
  }
}

import { join } from 'node:path';
import * as fileLock from '../../common/file-lock.js';

/** A write takes milliseconds. */
const STALE_MS = 10_000;

/** Runs `write` while no other process does in this folder. It gets a unique name, to give its own files. */
export function withLock(folder: string, write: (holder: string) => void): Promise<void> {
  return fileLock.withLock(join(folder, 'lock'), STALE_MS, write);
}

/** Whether the writer that a temp file belongs to has gone. */
export function isLeftBehind(path: string, holder: string): boolean {
  return fileLock.isLeftBehind(path, holder, STALE_MS);
}

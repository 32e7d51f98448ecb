// How a broker tells every watcher, those of other brokers too, that a protected file may appear.
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isRunning } from '../../common/is-running.js';
import { stateFolder } from '../../common/user-folders.js';
import { childrenOf } from '../paths.js';

export interface Pass {
  /** A person has approved what appears there, or git is at work there and its result is to be judged afterwards. */
  readonly kind: 'approved' | 'later';
  readonly paths: readonly string[];
  readonly endedAt?: number;
}

/** Far longer than any watcher takes between two looks. */
const KEEP_MS = 60 * 60_000;

export function storeFolder(): string {
  return join(stateFolder(), 'sandbox');
}

/**
 * Gives the function that ends it, as the end of this process does. An approval that has ended still holds for each
 * watcher's next look, however late that comes.
 */
export function issuePass(store: string, pass: Pass): () => void {
  const file = join(store, 'passes', `${process.pid}-${crypto.randomUUID()}`);
  // For the old ones that it removes.
  readPasses(store, Date.now());
  mkdirSync(join(store, 'passes'), { recursive: true, mode: 0o700 });
  writeFileSync(file, JSON.stringify(pass));
  return () => {
    try {
      if (pass.kind === 'later') return rmSync(file, { force: true });
      writeFileSync(`${file}.new`, JSON.stringify({ ...pass, endedAt: Date.now() }));
      renameSync(`${file}.new`, file);
    } catch {
      // The disk is full. A pass must not stay open.
      rmSync(file, { force: true });
    }
  };
}

/** Those that were in force at some moment from `since` on. */
export function readPasses(store: string, since: number): Pass[] {
  return childrenOf(join(store, 'passes')).flatMap((file) => {
    try {
      const pass = JSON.parse(readFileSync(file, 'utf8')) as Pass;
      const endedAt = pass.endedAt ?? (isRunning(parseInt(basename(file))) ? Infinity : 0);
      if (endedAt >= since) return [pass];
      if (Date.now() - endedAt > KEEP_MS) rmSync(file);
    } catch {
      // It is just being written or removed.
    }
    return [];
  });
}

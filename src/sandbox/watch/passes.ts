// How a broker tells every watcher, those of other brokers too, that a protected file may appear.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isRunning } from '../../common/is-running.js';
import { stateFolder } from '../../common/user-folders.js';
import { childrenOf } from '../paths.js';

export interface Pass {
  /** A person has approved what appears there, or git is at work there and its result is to be judged afterwards. */
  readonly kind: 'approved' | 'later';
  readonly paths: readonly string[];
}

export function storeFolder(): string {
  return join(stateFolder(), 'sandbox');
}

/** Gives the function that withdraws it. It lapses with this process. */
export function issuePass(store: string, pass: Pass): () => void {
  const file = join(store, 'passes', `${process.pid}-${crypto.randomUUID()}`);
  mkdirSync(join(store, 'passes'), { recursive: true, mode: 0o700 });
  writeFileSync(file, JSON.stringify(pass));
  return () => rmSync(file, { force: true });
}

export function readPasses(store: string): Pass[] {
  return childrenOf(join(store, 'passes')).flatMap((file) => {
    try {
      if (isRunning(parseInt(basename(file)))) return [JSON.parse(readFileSync(file, 'utf8')) as Pass];
      rmSync(file);
    } catch {
      // It is just being written or withdrawn.
    }
    return [];
  });
}

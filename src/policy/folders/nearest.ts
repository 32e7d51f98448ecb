import { posix } from 'node:path';
import type { Facts } from '../facts.js';
import { under } from '../paths.js';

/** The top of the checkout that holds a real path. */
export function checkoutAt(real: string, facts: Facts): string | undefined {
  return nearestWith(['.git'], real, facts);
}

/** The nearest folder at or above a real path that has one of these names in it. */
export function nearestWith(names: readonly string[], real: string, facts: Facts): string | undefined {
  // Sandboxes leave an empty `.git` as a mount point.
  const exists = (path: string): boolean => facts.kindOf(path) === 'file' || !!facts.list(path)?.length;
  for (let folder = real; folder !== '/'; folder = posix.dirname(folder)) {
    if (names.some((name) => exists(under(folder, name)))) return folder;
  }
  return undefined;
}

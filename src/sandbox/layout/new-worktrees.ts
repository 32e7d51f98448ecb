// A mount needs a folder that exists. git accepts an empty one for a new worktree, so that is made before the command starts.
import { mkdirSync, rmdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { isInside } from '../../policy/paths.js';
import { realOrUndefined } from '../../workspace/worktree-records.js';
import { childrenOf, statsOf } from '../paths.js';

/** Runs `work` with those of the folders that are empty. What git has not used is removed again. */
export async function withEmptyFolders<Result>(
  paths: readonly string[],
  work: (empty: string[]) => Promise<Result>,
): Promise<Result> {
  const made = new Map<string, string | undefined>();
  try {
    for (const path of paths.filter(isFreeOfLinks)) made.set(path, mkdirSync(path, { recursive: true }));
    return await work([...made.keys()].filter((path) => childrenOf(path).length === 0));
  } finally {
    for (const [path, first] of made) {
      for (let folder = path; first && isInside(folder, first) && removeIfEmpty(folder);) folder = dirname(folder);
    }
  }
}

export function removeIfEmpty(folder: string): boolean {
  try {
    rmdirSync(folder);
    return true;
  } catch {
    return false;
  }
}

function isFreeOfLinks(path: string): boolean {
  return statsOf(path) === undefined ? isFreeOfLinks(dirname(path)) : realOrUndefined(path) === path;
}

import type { Entry } from '../facts.js';

/** Tells which entries a recursive search passes over. When in doubt it skips nothing. */
export interface Sieve {
  readonly followsLinks: boolean;
  skips(entry: Entry): boolean;
  /** The sieve for the entries of a folder, given by its real path. */
  enter(folder: string): Sieve;
}

export function plainSieve(followsLinks: boolean, skips: Sieve['skips'] = () => false): Sieve {
  const sieve: Sieve = { followsLinks, skips, enter: () => sieve };
  return sieve;
}

/** How far a program looks: at a name or a folder's listing, at all names below, or at content. */
export type Depth = 'name' | 'tree' | 'content';

/** One thing that a program reads. The path is relative to the folder that it runs in. */
export interface Access {
  readonly path: string;
  readonly depth: Depth;
  /** If the path is a folder, the program reads each file below it that the sieve does not skip. */
  readonly sieve?: Sieve;
  /** The program reads these files below the path, and follows no link at the end of one. */
  readonly files?: readonly string[];
  /** If the path is a link, the program reads the link and not what it leads to. */
  readonly unfollowed?: boolean;
}

export function accesses(depth: Depth, paths: readonly string[]): Access[] {
  return paths.map((path) => ({ path, depth }));
}

export function searches(sieve: Sieve, paths: readonly string[]): Access[] {
  return paths.map((path) => ({ path, depth: 'content', sieve }));
}

export function orHere(paths: readonly string[]): readonly string[] {
  return paths.length === 0 ? ['.'] : paths;
}

export function orInput(paths: readonly string[]): readonly string[] {
  return paths.length === 0 ? ['/dev/stdin'] : paths;
}

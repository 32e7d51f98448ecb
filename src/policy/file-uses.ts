import { posix } from 'node:path';
import type { Facts } from './facts.js';
import { LIMITS } from './limits.js';
import { locate, under, type Place } from './paths.js';
import { plainSieve, type Access, type Depth } from './reads/access.js';
import type { Explorer } from './reads/explorer.js';

/** What an action does with one file. */
export type FileUse =
  | { readonly use: Depth | 'edit'; readonly place: Place }
  /** Named in a command that may do anything with it. */
  | { readonly use: 'mention'; readonly place: Place }
  /** It reads or edits a file that cannot be told. */
  | { readonly use: 'unknown'; readonly edits: boolean; readonly why: string }
  /** It may do more than read. */
  | { readonly use: 'unproven'; readonly why: string };

export const TOO_MANY = `it looks at more than ${LIMITS.entries} files, or at some that cannot be listed in time`;

/** `folder` is absent when it cannot be known. */
export function useOf(use: Depth | 'edit', path: string, folder: string | undefined, explorer: Explorer): FileUse {
  const isKnown = path.length <= LIMITS.pathLength && (folder !== undefined || posix.isAbsolute(path));
  const place = isKnown ? locate(under(folder ?? '/', path), explorer.facts) : undefined;
  return place ? { use, place } : { use: 'unknown', edits: use === 'edit', why: 'a path cannot be resolved' };
}

export function* usesOfAccess(access: Access, folder: string | undefined, explorer: Explorer): Generator<FileUse> {
  const { path, depth, sieve, files, unfollowed } = access;
  if (explorer.isLate()) return yield contentOf(undefined);
  if (files !== undefined) {
    for (const place of explorer.named(path, files)) yield contentOf(place);
    return;
  }
  const link = unfollowed ? linkAt(path, explorer.facts) : undefined;
  if (link) return yield { use: depth, place: link };
  const found = useOf(depth, path, folder, explorer);
  if (!('place' in found) || sieve === undefined || explorer.facts.kindOf(found.place.real) !== 'directory') {
    return yield found;
  }
  yield { use: 'name', place: found.place };
  for (const place of explorer.search(found.place, sieve, explorer.isCleared)) yield contentOf(place);
}

function contentOf(place: Place | undefined): FileUse {
  return place ? { use: 'content', place } : { use: 'unknown', edits: false, why: TOO_MANY };
}

/** The place of a link itself, given its absolute path. */
function linkAt(path: string, facts: Facts): Place | undefined {
  const parent = facts.kindOf(path) === 'link' ? facts.realPath(posix.dirname(path)) : undefined;
  const real = parent && under(parent, posix.basename(path));
  return real ? { written: posix.resolve(path), real, tidied: real, targets: [real] } : undefined;
}

/** If an edit is of a folder, it removes or moves the files inside too. Each is given as `use`. */
export function* filesInside(found: FileUse, use: 'edit' | 'mention', explorer: Explorer): Generator<FileUse> {
  if (found.use !== 'edit' || explorer.facts.kindOf(found.place.real) !== 'directory') return;
  for (const place of explorer.search(found.place, plainSieve(false))) {
    yield place ? { use, place } : { use: 'unknown', edits: true, why: TOO_MANY };
  }
}

import { posix } from 'node:path';
import type { Facts } from './facts.js';

/** One path as it was written, and wherever it may lead. */
export interface Place {
  /** Absolute, with `.` and `..` taken out but no link followed. */
  readonly written: string;
  /** Where the system would go. */
  readonly real: string;
  /** Where a tool would go that takes out `..` before it follows links, as `cd` does. */
  readonly tidied: string;
  /** Those two, and the last link itself. */
  readonly targets: readonly string[];
}

/** Joins without taking out `..`, which after a link does not lead back. */
export function under(folder: string, path: string): string {
  if (path.startsWith('/')) return path;
  return folder === '/' ? `/${path}` : `${folder}/${path}`;
}

export function locate(absolute: string, facts: Facts): Place | undefined {
  const written = posix.resolve(absolute);
  const real = facts.realPath(absolute);
  const tidied = facts.realPath(written);
  const parent = facts.realPath(posix.dirname(written));
  if (real === undefined || tidied === undefined || parent === undefined) return undefined;
  return { written, real, tidied, targets: [...new Set([real, tidied, posix.join(parent, posix.basename(written))])] };
}

/** The place of a path that is taken as it stands, with no link followed. */
export function placeAt(real: string, written = real): Place {
  return { written, real, tidied: real, targets: [real] };
}

/** The place of a folder's entry, without following it if it is a link. */
export function entryOf(folder: Place, name: string): Place {
  const real = under(folder.real, name);
  return placeAt(real, folder.written === folder.real ? real : under(folder.written, name));
}

/** Every name of a place: what a restriction has to look at. */
export function spellings(place: Place): readonly string[] {
  return place.targets.includes(place.written) ? place.targets : [place.written, ...place.targets];
}

export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === '/' ? folder : `${folder}/`);
}

/** One spelling for all the names that a case-insensitive disk takes for the same. */
export function fold(path: string): string {
  return (/[^\0-\x7f]/.test(path) ? path.normalize('NFKC') : path).toLowerCase();
}

export function segmentsOf(path: string): string[] {
  return path.split('/').filter((segment) => segment !== '');
}

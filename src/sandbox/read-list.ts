import { lstatSync, opendirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { isInside } from '../policy/paths.js';
import type { Link } from './job.js';
import { isInsideAny } from './paths.js';

export const MAX_LISTED_ENTRIES = 400;

/** Listed before the rest of a folder, so that git works however much is left out. */
const NEEDED_BY_GIT = ['.git', 'HEAD', 'config', 'index', 'packed-refs', 'ORIG_HEAD', 'FETCH_HEAD', 'shallow'];
const ALSO_NEEDED = ['config.worktree', 'info', 'hooks', '.gitignore', '.gitattributes'];

/**
 * What to mount read-only. On Linux the mount of a folder covers the writable mounts under it, so a folder that holds
 * one, as a primary checkout holds `.git/objects`, is mounted entry by entry.
 */
export class ReadList {
  readonly paths: string[] = [];
  /** Made again as links: a mount would show their targets, wherever those are. */
  readonly links: Link[] = [];
  /** The folders that are there only in part. */
  readonly cutShort: string[] = [];
  readonly #writable: readonly string[];
  readonly #excluded: readonly string[];
  #room = MAX_LISTED_ENTRIES;

  constructor(writable: readonly string[], excluded: readonly string[]) {
    this.#writable = writable;
    this.#excluded = excluded;
  }

  /** Lists the entries of `root`, and of each folder on the way from it to a writable path. */
  addByEntry(root: string): void {
    const ways = this.#writable.filter((path) => isInside(path, root)).flatMap((path) => foldersBetween(root, path));
    const folders = [...new Set(ways)].filter((folder) => !isInsideAny(folder, [...this.#writable, ...this.#excluded]));
    const seen = new Set([...folders, ...this.#writable, ...this.#excluded]);
    for (const folder of folders) {
      for (const name of [...NEEDED_BY_GIT, ...ALSO_NEEDED]) this.#add(join(folder, name), seen);
    }
    // The deepest first: those are git's own.
    for (const folder of folders.toSorted((a, b) => b.length - a.length)) this.#addRest(folder, seen);
  }

  #addRest(folder: string, seen: Set<string>): void {
    const entries = opendirSync(folder);
    try {
      for (let entry = entries.readSync(); entry !== null; entry = entries.readSync()) {
        if (!this.#add(join(folder, entry.name), seen)) return void this.cutShort.push(folder);
      }
    } finally {
      entries.closeSync();
    }
  }

  /** Says whether there was room. */
  #add(path: string, seen: Set<string>): boolean {
    const stats = seen.has(path) ? undefined : lstatSync(path, { throwIfNoEntry: false });
    if (stats === undefined) return true;
    if (this.#room === 0) return false;
    this.#room--;
    seen.add(path);
    if (stats.isSymbolicLink()) this.links.push({ path, target: readlinkSync(path) });
    else this.paths.push(path);
    return true;
  }
}

/** From `root` down to the parent of `path`. */
function foldersBetween(root: string, path: string): string[] {
  const names = path.slice(root.length + 1).split('/');
  return names.map((_, depth) => join(root, ...names.slice(0, depth)));
}

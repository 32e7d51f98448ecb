import { mkdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { codeOf } from '../common/errors.js';
import { readRecord, realOrUndefined } from '../workspace/worktree-records.js';
import type { Layout } from './layout.js';
import { isInsideAny } from './paths.js';
import { RESERVED } from './write-guards.js';

/** What is put on the real disk while commands run, since bubblewrap can only protect a path that exists. */
export class Scaffold {
  readonly #files: Map<string, string> = new Map();
  readonly #folders: string[] = [];

  raise({ standIns, unwritable, writable }: Layout): void {
    for (const [path, text] of Object.entries(standIns)) {
      if (create(() => writeFileSync(path, text, { flag: 'wx' }))) this.#files.set(path, text);
    }
    // The library blocks the first missing folder on the way: all of `.github`, for the sake of `.github/hooks`.
    const missing = unwritable.filter((path) => basename(path) === RESERVED).map(dirname);
    for (const path of missing) this.#makeFolder(dirname(path), writable);
  }

  /** Leaves whatever has been put to use since. */
  remove(): void {
    for (const [path, text] of this.#files) if (readRecord(path) === text.trimEnd()) rmSync(path, { force: true });
    this.#files.clear();
    for (const folder of this.#folders.splice(0).reverse()) {
      try {
        rmdirSync(folder);
      } catch {
        // It is no longer empty, or is gone.
      }
    }
  }

  #makeFolder(folder: string, writable: readonly string[]): void {
    if (!isInsideAny(folder, writable) || realOrUndefined(folder) !== undefined) return;
    const parent = dirname(folder);
    this.#makeFolder(parent, writable);
    // A link on the way could lead out of the writable folders.
    if (realOrUndefined(parent) === parent && create(() => mkdirSync(folder))) this.#folders.push(folder);
  }
}

/** False if the path is taken, or if a command could not make it either. */
function create(make: () => void): boolean {
  try {
    make();
    return true;
  } catch (error) {
    if (['EEXIST', 'ENOTDIR', 'EACCES', 'EROFS'].includes(codeOf(error) ?? '')) return false;
    throw error;
  }
}

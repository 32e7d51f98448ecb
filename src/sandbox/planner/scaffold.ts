import { mkdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf } from '../../common/errors.js';
import { readRecord, realOrUndefined } from '../../workspace/worktree-records.js';
import { markSkipped, type SkippedFiles } from '../git/tracked-credentials.js';
import type { Job } from '../layout/job.js';
import type { Layout } from '../layout/layout.js';
import { isInsideAny, statsOf } from '../paths.js';

interface Change {
  /** The commands that rely on it. Removing a mount point would lift the mount in each of them. */
  readonly users: Set<number>;
  readonly undo: Undo;
}

/** Gives `later` if the change cannot be undone yet. It is then tried again after each command, and at the end. */
type Undo = () => unknown;

/** What is changed on the real disk while commands run, and changed back after the last that relies on it. */
export class Scaffold {
  readonly #changes: Map<string, Change> = new Map();

  /** Gives the empty folders that hold the place of missing protected paths. */
  raise(id: number, job: Job, { standIns, unwritable, writable }: Layout, skipped: readonly SkippedFiles[]): string[] {
    for (const files of skipped) this.#skip(id, files, job.trustedPath);
    // Seatbelt can guard a path that does not exist. A mount cannot.
    if (process.platform !== 'linux') return [];
    for (const [path, text] of Object.entries(standIns)) {
      this.#use(id, path, () => {
        if (!isInsideAny(path, writable) || !create(path, () => writeFileSync(path, text, { flag: 'wx' })))
          return undefined;
        return () => readRecord(path) === text.trimEnd() && rmSync(path, { force: true });
      });
    }
    // A folder, since git overlooks an empty one. A file would show in `git status`.
    for (const path of unwritable) this.#makeFolder(id, path, writable);
    return unwritable.filter((path) => this.#changes.has(path) && !(path in standIns));
  }

  release(id: number): void {
    for (const { users } of this.#changes.values()) users.delete(id);
    this.#undoUnused();
  }

  releaseAll(): void {
    for (const { users } of this.#changes.values()) users.clear();
    this.#undoUnused();
  }

  /** Leaves whatever has been put to use since. */
  #undoUnused(): void {
    for (const [key, { users, undo }] of [...this.#changes].reverse()) {
      if (users.size > 0) continue;
      try {
        if (undo() === 'later') continue;
      } catch {
        // The folder is no longer empty, or is gone.
      }
      this.#changes.delete(key);
    }
  }

  #makeFolder(id: number, path: string, writable: readonly string[]): void {
    if (!isInsideAny(dirname(path), writable)) return;
    this.#makeFolder(id, dirname(path), writable);
    this.#use(id, path, () => (create(path, () => mkdirSync(path)) ? () => rmdirSync(path) : undefined));
  }

  #skip(id: number, files: SkippedFiles, trustedPath: string): void {
    const names = files.names.filter((name) => !files.marked.includes(name));
    const isMarked = names.length > 0 && markSkipped({ ...files, names }, true, trustedPath);
    const isLocked = (): boolean => statsOf(join(files.gitFolder, 'index.lock')) !== undefined;
    const undo = (name: string) => () =>
      isLocked() ? 'later' : markSkipped({ ...files, names: [name] }, false, trustedPath);
    for (const name of files.names) {
      this.#use(id, `skip ${files.top}/${name}`, () => (isMarked && names.includes(name) ? undo(name) : undefined));
    }
  }

  /** `make` makes the change if it is needed, and then says how to undo it. */
  #use(id: number, key: string, make: () => Undo | undefined): void {
    const undo = make();
    if (undo !== undefined && !this.#changes.has(key)) this.#changes.set(key, { users: new Set(), undo });
    this.#changes.get(key)?.users.add(id);
  }
}

/** False if the path is taken, or if a command could not make it either. */
function create(path: string, make: () => void): boolean {
  // A link on the way could lead out of the writable folders.
  if (statsOf(path) !== undefined || realOrUndefined(dirname(path)) !== dirname(path)) return false;
  try {
    make();
    return true;
  } catch (error) {
    if (['EEXIST', 'ENOTDIR', 'EACCES', 'EROFS'].includes(codeOf(error) ?? '')) return false;
    throw error;
  }
}

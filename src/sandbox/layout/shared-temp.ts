// Commands have a /tmp of their own, since the real one holds other programs' files and sockets, and caches that they run.
// The agent's file tools use the real one. So each file that a call names there is copied to the side that lacks it.
import { closeSync, constants, fstatSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isCredential } from '../../policy/credentials.js';
import { SOMEONE_ELSES } from '../../policy/files/scratch.js';
import { hasProtectedName } from '../../policy/protected.js';
import { realOrUndefined } from '../../workspace/worktree-records.js';
import { childrenOf, inFolderOf, makeFolders, stampOf, statsOf } from '../paths.js';
import { removeIfEmpty } from './new-worktrees.js';

const { O_CREAT, O_EXCL, O_NOFOLLOW, O_NONBLOCK, O_RDONLY, O_TRUNC, O_WRONLY } = constants;
const MAX_FILE_BYTES = 64 * 1024 * 1024;
const MAX_FILES_IN_FOLDER = 2000;
const MISSING = stampOf(undefined);
/** Claude keeps its sessions' files there, and Node looks there for code and settings. */
const HEEDED = /^\/(claude-\d|node_modules(\/|$)|package\.json$)/;

interface Shared {
  /** A file tool has the use of the real file, so commands may see it. */
  copiesIn: boolean;
  /** The real file is the session's to replace and to remove. */
  isOwn: boolean;
  /** A command made it, so it goes with the session. */
  isCopy: boolean;
  /** The two files' stamps when they were last the same. */
  real: string;
  inner: string;
}

/** The temporary files that one session's commands and file tools both see, by their paths in the real folder. */
export class SharedTemp {
  /** What commands see in the place of the real folder, once one has run. */
  folder: string | undefined;
  readonly #files: Map<string, Shared> = new Map();
  readonly #madeFolders: Set<string> = new Set();

  constructor(private readonly real: string = '/tmp') {}

  /** Call before a command starts with `folder` in the place of the real one. */
  showAs(folder: string): void {
    this.folder = folder;
    this.sync();
  }

  /** So that the person, and a part that runs outside, find what a command writes there. It gets to read nothing. */
  nameInCommand(paths: readonly string[]): void {
    for (const path of paths) this.#entryFor(path);
    this.sync();
  }

  /** Says whether the tool will find the same file as commands do. `isApproved` is false if it has yet to ask. */
  nameInTool(path: string, use: 'read' | 'edit', isApproved: boolean): boolean {
    if (!this.#mayShare(path)) return true;
    const isMade = use === 'edit' && statsOf(path) === undefined;
    const shared = isApproved || isMade || dirname(path) === this.real ? this.#entryFor(path) : this.#files.get(path);
    const isTaken = (): boolean => this.#isOutOfStep(path) && statsOf(path) !== undefined;
    if (shared && (isApproved || isMade) && !isTaken()) {
      shared.copiesIn = true;
      shared.isOwn ||= use === 'edit';
    }
    if (isMade && isApproved) for (const folder of missingAbove(path)) this.#madeFolders.add(folder);
    if (isApproved) for (const file of this.#innerFilesUnder(path)) this.#entryFor(file);
    this.sync();
    return !this.#isOutOfStep(path);
  }

  /** Copies each file that has changed on one side to the other. */
  sync(): void {
    for (const [path, shared] of this.folder === undefined ? [] : this.#files) {
      const inner = this.#innerOf(path);
      const stamps = (): [string, string] => [stampOf(statsOf(path)), stampOf(statsOf(inner))];
      const [real, own] = stamps();
      try {
        if (real !== shared.real && real !== MISSING) {
          if (!shared.copiesIn) continue;
          copy(path, inner, false);
        } else if (own === shared.inner || (real !== MISSING && !shared.isOwn)) continue;
        else if (own === MISSING) inFolderOf(path, (here) => rmSync(here, { force: true }));
        else this.#copyOut(path, shared);
        [shared.real, shared.inner] = stamps();
      } catch {
        // It is no plain file, or too large. A tool that names it is told where to look.
      }
    }
  }

  close(): void {
    for (const [path, { isCopy, real }] of this.#files) {
      if (isCopy && stampOf(statsOf(path)) === real) rmSync(path, { force: true });
    }
    for (const folder of [...this.#madeFolders].sort().reverse()) removeIfEmpty(folder);
    this.#files.clear();
  }

  #entryFor(path: string): Shared | undefined {
    if (this.#mayShare(path) && !this.#files.has(path))
      this.#files.set(path, { copiesIn: false, isOwn: false, isCopy: false, real: MISSING, inner: MISSING });
    return this.#files.get(path);
  }

  #mayShare(path: string): boolean {
    const name = path.slice(this.real.length);
    const isTaken = SOMEONE_ELSES.test(name.slice(1)) || HEEDED.test(name);
    return path.startsWith(`${this.real}/`) && !isTaken && !isCredential(name) && !hasProtectedName(name);
  }

  /** Whether commands have a file there that the real folder has not got. */
  #isOutOfStep(path: string): boolean {
    const stats = this.folder === undefined ? undefined : statsOf(this.#innerOf(path));
    return stats?.isFile() === true && this.#files.get(path)?.inner !== stampOf(stats);
  }

  #copyOut(path: string, shared: Shared): void {
    const isNew = statsOf(path) === undefined;
    const missing = missingAbove(path);
    const existing = dirname(missing.at(-1) ?? path);
    // A folder that was there before may be another program's cache.
    if (isNew && existing !== this.real && !this.#madeFolders.has(existing)) throw new Error('not shared');
    copy(this.#innerOf(path), path, isNew);
    for (const folder of missing) this.#madeFolders.add(folder);
    if (isNew) shared.isOwn = shared.isCopy = true;
  }

  #innerOf(path: string): string {
    return join(this.folder!, path.slice(this.real.length));
  }

  /** For a search of a folder. */
  #innerFilesUnder(folder: string): string[] {
    const top = this.folder && this.#innerOf(folder);
    if (top === undefined || realOrUndefined(top) !== top) return [];
    const entries = childrenOf(top);
    for (const entry of entries) {
      const isEntered = entries.length < MAX_FILES_IN_FOLDER && !/\/(\.git|node_modules)$/.test(entry);
      if (isEntered && statsOf(entry)?.isDirectory()) entries.push(...childrenOf(entry).slice(0, MAX_FILES_IN_FOLDER));
    }
    return entries.filter((entry) => statsOf(entry)?.isFile()).map((entry) => join(folder, entry.slice(top.length)));
  }
}

/** Innermost first. */
function missingAbove(path: string): string[] {
  return statsOf(dirname(path)) === undefined ? [dirname(path), ...missingAbove(dirname(path))] : [];
}

/** Follows no link on either side, and writes in place, so that a program which has the file open goes on seeing it. */
function copy(from: string, to: string, isNew: boolean): void {
  const withFile = <Result>(path: string, flags: number, act: (handle: number) => Result): Result => {
    const handle = inFolderOf(path, (here) => openSync(here, flags | O_NOFOLLOW | O_NONBLOCK, 0o600));
    try {
      const stats = fstatSync(handle);
      if (!stats.isFile() || stats.size > MAX_FILE_BYTES || stats.uid !== process.getuid?.())
        throw new Error('not shared');
      return act(handle);
    } finally {
      closeSync(handle);
    }
  };
  const bytes = withFile(from, O_RDONLY, (handle) => readFileSync(handle));
  makeFolders(dirname(to));
  withFile(to, O_WRONLY | O_CREAT | (isNew ? O_EXCL : O_TRUNC), (handle) => writeFileSync(handle, bytes));
}

import { type Dirent, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../common/errors.js';
import { isCredential } from '../policy/credentials.js';
import { PROTECTED_NAMES } from '../policy/protected.js';

/** Their size would slow every command, and what looks like a credential in them is a package's own code. */
const DEPENDENCY_FOLDERS = new Set(['node_modules', 'site-packages', '__pycache__']);
const MAX_ENTRIES = 1_000_000;
const MAX_MASKS_PER_FOLDER = 100;

/** Finds what must be hidden or kept unwritten under some roots. A mount needs a path: it cannot take a pattern. */
export class Survey {
  readonly credentials: string[] = [];
  /** Settings of git, editors and agents, and folders of credentials. */
  readonly unwritable: string[] = [];
  readonly gitFolders: string[] = [];
  readonly #skipped: ReadonlySet<string>;
  #entries = 0;

  constructor(skipped: readonly string[]) {
    this.#skipped = new Set(skipped);
  }

  walk(root: string): void {
    // A project may be kept under a folder called `secrets`; its files are then judged by their own names.
    const nameOf = isCredential(root) ? (path: string) => path.slice(root.length) : (path: string) => path;
    const folders = [{ folder: root, isProtected: false }];
    for (let next = folders.pop(); next !== undefined; next = folders.pop()) {
      for (const entry of this.#list(next.folder)) {
        const path = join(next.folder, entry.name);
        if (this.#skipped.has(path)) continue;
        if (entry.name === '.git' && entry.isDirectory()) this.gitFolders.push(path);
        else if (isCredential(nameOf(path))) this.#hide(path, entry);
        else {
          const isProtected = next.isProtected || hasProtectedName(path);
          if (isProtected && (!next.isProtected || entry.isSymbolicLink())) this.unwritable.push(path);
          if (entry.isDirectory() && !DEPENDENCY_FOLDERS.has(entry.name)) folders.push({ folder: path, isProtected });
        }
      }
    }
  }

  #hide(path: string, entry: Dirent): void {
    if (entry.isDirectory()) {
      this.unwritable.push(path);
      // File by file if that can be: in an emptied folder, git would take tracked files for deleted.
      this.credentials.push(...(this.#fewFilesIn(path) ?? [path]));
    } else if (entry.isFile() || leadsToFile(path)) {
      this.credentials.push(path);
    }
  }

  #fewFilesIn(root: string): string[] | undefined {
    const files: string[] = [];
    const folders = [root];
    for (const folder of folders) {
      for (const entry of this.#list(folder)) {
        const path = join(folder, entry.name);
        if (entry.isDirectory()) folders.push(path);
        else if (entry.isFile() || leadsToFile(path)) files.push(path);
        if (files.length + folders.length > MAX_MASKS_PER_FOLDER) return undefined;
      }
    }
    return files;
  }

  #list(folder: string): Dirent[] {
    let entries: Dirent[] = [];
    try {
      entries = readdirSync(folder, { withFileTypes: true });
    } catch (error) {
      // What cannot be listed may hold anything.
      if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'ENOTDIR') this.credentials.push(folder);
    }
    this.#entries += entries.length;
    if (this.#entries > MAX_ENTRIES) {
      throw new Error(`the session's folders hold over ${MAX_ENTRIES} files, too many to search for credentials`);
    }
    return entries;
  }
}

const PROTECTED_ENDINGS = PROTECTED_NAMES.map((name) => `/${name}`);

function hasProtectedName(path: string): boolean {
  const lower = path.toLowerCase();
  return PROTECTED_ENDINGS.some((ending) => lower.endsWith(ending));
}

function leadsToFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

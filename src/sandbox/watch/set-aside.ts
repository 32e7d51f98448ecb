// Moves a file out of the way, and back. Commands are running meanwhile, and could swap a folder on the way for a link.
import { mkdirSync, mkdtempSync, renameSync, rmdirSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { codeOf } from '../../common/errors.js';
import { inFolderOf, statsOf } from '../paths.js';

export interface SetAside {
  readonly path: string;
  /** Where it is now. */
  readonly keptAt: string;
}

/**
 * Gives `undefined` if it has gone already, or `mayStay`. Where the store is full or on another disk, it only gets
 * another name.
 */
export function setAside(path: string, store: string, mayStay = (): boolean => false): SetAside | undefined {
  const folder = newFolderIn(join(store, 'set-aside'));
  let keptAt: string | undefined;
  try {
    // Only now: on a busy disk, another watcher may meanwhile have moved it, and a person had it put back.
    if (statsOf(path) === undefined || mayStay()) return undefined;
    keptAt = inFolderOf(path, (here) => moveInto(folder, here) ?? path + rename(here));
    return { path, keptAt };
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  } finally {
    if (folder !== undefined && dirname(keptAt ?? '') !== folder) rmdirSync(folder);
  }
}

function newFolderIn(store: string): string | undefined {
  try {
    mkdirSync(store, { recursive: true, mode: 0o700 });
    return mkdtempSync(join(store, `${new Date().toISOString().slice(0, 10)}-`));
  } catch {
    return undefined;
  }
}

function moveInto(folder: string | undefined, path: string): string | undefined {
  if (folder === undefined) return undefined;
  const keptAt = join(folder, basename(path));
  try {
    renameSync(path, keptAt);
    return keptAt;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') throw error;
    return undefined;
  }
}

/** Gives the ending that it has added. */
function rename(path: string): string {
  const ending = `.set-aside-${crypto.randomUUID().slice(0, 8)}`;
  renameSync(path, path + ending);
  return ending;
}

/** A file that was saved twice is asked about twice. This gives the older one, if it had to make room. */
export function putBack({ path, keptAt }: SetAside, store: string): SetAside | undefined {
  const [there, kept] = [path, keptAt].map(statsOf);
  const isNewer = there?.isFile() && kept?.isFile() && kept.mtimeMs > there.mtimeMs;
  const older = isNewer ? setAside(path, store) : undefined;
  const isBeside = dirname(keptAt) === dirname(path);
  inFolderOf(path, (here) => {
    if (statsOf(here) !== undefined) throw new Error(`${path} exists again`);
    renameSync(isBeside ? join(dirname(here), basename(keptAt)) : keptAt, here);
  });
  if (!isBeside) rmdirSync(dirname(keptAt));
  return older;
}

/** Another watcher may have been quicker. If it was the command, the next look will show. */
export function makeLink(path: string, target: string): void {
  try {
    inFolderOf(path, (here) => symlinkSync(target, here));
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
}

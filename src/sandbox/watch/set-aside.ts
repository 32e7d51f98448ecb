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

/** `undefined` if it has gone already. Where the store is full or on another disk, it only gets another name. */
export function setAside(path: string, store: string): SetAside | undefined {
  const name = basename(path);
  let folder: string | undefined;
  try {
    mkdirSync(store, { recursive: true, mode: 0o700 });
    folder = mkdtempSync(join(store, `${new Date().toISOString().slice(0, 10)}-`));
    inFolderOf(path, (here) => renameSync(here, join(folder!, name)));
    return { path, keptAt: join(folder, name) };
  } catch {
    if (folder !== undefined) rmdirSync(folder);
  }
  const ending = `.set-aside-${crypto.randomUUID().slice(0, 8)}`;
  try {
    inFolderOf(path, (here) => renameSync(here, here + ending));
    return { path, keptAt: path + ending };
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

export function putBack({ path, keptAt }: SetAside): void {
  const isBeside = dirname(keptAt) === dirname(path);
  inFolderOf(path, (here) => {
    if (statsOf(here) !== undefined) throw new Error(`${path} exists again`);
    renameSync(isBeside ? join(dirname(here), basename(keptAt)) : keptAt, here);
  });
  if (!isBeside) rmdirSync(dirname(keptAt));
}

/** Another watcher may have been quicker. If it was the command, the next look will show. */
export function makeLink(path: string, target: string): void {
  try {
    inFolderOf(path, (here) => symlinkSync(target, here));
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
}

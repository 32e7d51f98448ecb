// Moves a file out of the way, and back. Commands are running meanwhile, and could swap a folder on the way for a link.
import { closeSync, constants, mkdirSync, mkdtempSync, openSync, renameSync, rmdirSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { codeOf } from '../../common/errors.js';
import { realOrUndefined } from '../../workspace/worktree-records.js';
import { statsOf } from '../paths.js';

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

/** On Linux `act` gets a path through the open folder, which leads there whatever happens to the folder's name. */
function inFolderOf(path: string, act: (here: string) => void): void {
  const handle = openSync(dirname(path), constants.O_RDONLY | constants.O_DIRECTORY);
  try {
    const folder = process.platform === 'linux' ? `/proc/self/fd/${handle}` : dirname(path);
    if (realOrUndefined(folder) !== dirname(path)) throw new Error(`${dirname(path)} has become a link`);
    act(join(folder, basename(path)));
  } finally {
    closeSync(handle);
  }
}

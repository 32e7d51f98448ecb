import { accessSync, closeSync, constants, lstatSync, mkdirSync, openSync, readdirSync, type Stats } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { isInside } from '../policy/paths.js';
import { realOrUndefined } from '../workspace/worktree-records.js';

export function isInsideAny(path: string, folders: readonly string[]): boolean {
  return folders.some((folder) => isInside(path, folder));
}

/** Whether a path lies in one of the others, or holds one. */
export function overlapsAny(path: string, others: readonly string[]): boolean {
  return others.some((other) => isInside(path, other) || isInside(other, path));
}

/** The paths that lie in none of the others. */
export function outermost(paths: readonly string[]): string[] {
  const unique = [...new Set(paths)];
  return unique.filter((path) => !unique.some((other) => other !== path && isInside(path, other)));
}

/** Leaves out a path that is missing, or that is relative and so means nothing here. */
export function realPaths(paths: readonly string[]): string[] {
  return [...new Set(paths.filter(isAbsolute).flatMap((path) => realOrUndefined(path) ?? []))];
}

/** Like `lstat`, but gives `undefined` for a path that is missing or cannot be reached. */
export function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Changes whenever the file does. */
export function stampOf(stats: Stats | undefined): string {
  return `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
}

export function childrenOf(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

export function findProgram(name: string, searchPath: string): string | undefined {
  return searchPath
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(isExecutable);
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * For a place where a running command could swap a folder on the way for a link. On Linux `act` gets a path through the
 * open folder, which leads there whatever happens to the folder's name.
 */
export function inFolderOf<Result>(path: string, act: (here: string) => Result): Result {
  const handle = openSync(dirname(path), constants.O_RDONLY | constants.O_DIRECTORY);
  try {
    const folder = process.platform === 'linux' ? `/proc/self/fd/${handle}` : dirname(path);
    if (realOrUndefined(folder) !== dirname(path)) throw new Error(`${dirname(path)} has become a link`);
    return act(join(folder, basename(path)));
  } finally {
    closeSync(handle);
  }
}

export function makeFolders(folder: string): void {
  if (statsOf(folder) !== undefined) return;
  makeFolders(dirname(folder));
  inFolderOf(folder, (here) => mkdirSync(here));
}

/** For a pattern that matches this very text, in JavaScript and in `grep -E`. */
export function escapePattern(text: string): string {
  return text.replace(/[\\^$.*+?()[{|]/g, '\\$&');
}

export function foldersAbove(path: string): string[] {
  return dirname(path) === path ? [] : [dirname(path), ...foldersAbove(dirname(path))];
}

/** What commands see as `/var/tmp`. It lies beside their temporary folder, where none can put a link in its place. */
export function varTempOf(temp: string): string {
  return `${temp}-var`;
}

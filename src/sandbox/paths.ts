import { accessSync, constants, lstatSync, readdirSync, type Stats } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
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

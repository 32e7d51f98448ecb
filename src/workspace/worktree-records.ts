import { lstatSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';

/** A checkout made by `git worktree add`. All paths are real. */
export interface LinkedWorktree {
  readonly top: string;
  /** Its own folder under `worktrees/`, which holds its HEAD and index. */
  readonly adminFolder: string;
  /** The git folder that all worktrees share. */
  readonly commonFolder: string;
  /** Absent for a bare repository. */
  readonly primary: string | undefined;
}

const MAX_RECORD_BYTES = 1024 * 1024;

/** The nearest folder at or above `cwd` that holds a `.git`. */
export function checkoutOf(cwd: string): string | undefined {
  let folder = realOrUndefined(cwd);
  while (folder !== undefined && !exists(join(folder, '.git'))) {
    folder = folder === dirname(folder) ? undefined : dirname(folder);
  }
  return folder;
}

/** The model can edit a worktree's `.git` file, so it counts only if the repository's own record points back. */
export function findLinkedWorktree(cwd: string): LinkedWorktree | undefined {
  const top = checkoutOf(cwd);
  if (top === undefined) return undefined;
  const pointer = /^gitdir: (.+)$/.exec(readRecord(join(top, '.git')) ?? '')?.[1];
  const adminFolder = pointer === undefined ? undefined : realOrUndefined(resolve(top, pointer));
  if (adminFolder === undefined || basename(dirname(adminFolder)) !== 'worktrees') return undefined;
  if (adminFolder.startsWith(`${top}/`) || recordedTop(adminFolder) !== top) return undefined;

  const commonFolder = dirname(dirname(adminFolder));
  const recordedCommon = readRecord(join(adminFolder, 'commondir'));
  if (!recordedCommon || realOrUndefined(resolve(adminFolder, recordedCommon)) !== commonFolder) return undefined;
  return { top, adminFolder, commonFolder, primary: hasCheckout(commonFolder) ? dirname(commonFolder) : undefined };
}

/** The repository's other linked worktrees, as they are now. `undefined` if its records cannot be listed. */
export function siblingsOf({ commonFolder, top }: Pick<LinkedWorktree, 'commonFolder' | 'top'>): string[] | undefined {
  const records = join(commonFolder, 'worktrees');
  try {
    return readdirSync(records).flatMap((name) => {
      const sibling = recordedTop(join(records, name));
      return sibling === undefined || sibling === top ? [] : [sibling];
    });
  } catch {
    return undefined;
  }
}

/** Where the same folder is in each other worktree of its repository, the primary one included. */
export function inOtherWorktrees(folder: string): string[] {
  const top = checkoutOf(folder);
  if (top === undefined) return [];
  const linked = findLinkedWorktree(top);
  const others = [linked?.primary ?? [], siblingsOf(linked ?? { top, commonFolder: join(top, '.git') }) ?? []].flat();
  return others.map((other) => join(other, relative(top, realOrUndefined(folder) ?? folder)));
}

export function realOrUndefined(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

function recordedTop(adminFolder: string): string | undefined {
  const gitFile = readRecord(join(adminFolder, 'gitdir'));
  return gitFile ? realOrUndefined(dirname(resolve(adminFolder, gitFile))) : undefined;
}

function hasCheckout(commonFolder: string): boolean {
  const config = readRecord(join(commonFolder, 'config')) ?? '';
  return basename(commonFolder) === '.git' && !/^\s*bare\s*(=\s*(true|yes|on|1)\s*)?$/im.test(config);
}

/** Only a plain file is read: a link could lead to another worktree's record, and a pipe would block. */
export function readRecord(path: string): string | undefined {
  try {
    const stats = lstatSync(path);
    return stats.isFile() && stats.size <= MAX_RECORD_BYTES ? readFileSync(path, 'utf8').trimEnd() : undefined;
  } catch {
    return undefined;
  }
}

function exists(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}

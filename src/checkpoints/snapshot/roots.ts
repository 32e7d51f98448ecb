import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { holdsHome } from '../../common/holds-home.js';
import { isFolder } from '../../common/is-folder.js';
import { isInside } from '../../policy/paths.js';
import { checkoutOf, readRecord, realOrUndefined } from '../../workspace/worktree-records.js';

/** A folder, or a single file, that a snapshot holds. The path is real. */
export interface Root {
  readonly path: string;
  /** It is a git folder that lies outside its checkout, as that of a linked worktree does. */
  readonly isGit?: true;
}

/** What is kept for a session in these folders: the whole checkout of each, and its history wherever that lies. */
export function rootsOf(folders: readonly string[]): Root[] {
  const roots = folders.flatMap((folder): Root[] => {
    const real = realOrUndefined(folder);
    if (real === undefined) return [];
    const top = checkoutOf(real);
    // A repository of dotfiles has the home as its checkout.
    if (top === undefined || holdsHome(top)) return [{ path: real }];
    const gitFolder = gitFolderOf(top);
    const shared = gitFolder && realOrUndefined(resolve(gitFolder, readRecord(join(gitFolder, 'commondir')) ?? '.'));
    const isRepository = shared !== undefined && existsSync(join(shared, 'HEAD')) && isFolder(join(shared, 'objects'));
    return [{ path: top }, ...(isRepository ? [{ path: shared, isGit: true as const }] : [])];
  });
  return roots.filter(
    (root, index) =>
      !roots.some(({ path }, other) => isInside(root.path, path) && (path !== root.path || other < index)),
  );
}

/** The roots that added folders need beside `roots`. One that is still to be made is kept as missing, and a link is not followed. */
export function rootsAdded(roots: readonly Root[], folders: readonly string[]): Root[] {
  const present = rootsOf(folders.filter((path) => realOrUndefined(path) === path));
  const missing = [...new Set(folders)].filter((path) => !existsSync(path)).map((path) => ({ path }));
  return [...present, ...missing].filter(({ path }) => !roots.some((root) => isInside(path, root.path)));
}

/** The folder with a checkout's own `HEAD` and index. */
export function gitFolderOf(top: string): string | undefined {
  const pointer = /^gitdir: (.+)$/.exec(readRecord(join(top, '.git')) ?? '')?.[1];
  return realOrUndefined(resolve(top, pointer ?? '.git'));
}

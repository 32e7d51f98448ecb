import { posix } from 'node:path';
import type { Facts } from '../facts.js';
import { LIMITS } from '../limits.js';
import { under } from '../paths.js';
import { isLiteral, type Folders, type Word } from './step.js';

export const UNKNOWN_FOLDER: Folders = [undefined];

/** Where the shell may be after a command, by whether it succeeded. */
export interface Outcome {
  readonly ok: Folders;
  readonly failed: Folders;
}

export function stays(folders: Folders): Outcome {
  return { ok: folders, failed: folders };
}

export function union(...all: readonly Folders[]): Folders {
  const folders = [...new Set(all.flat())];
  return folders.length > LIMITS.folders ? UNKNOWN_FOLDER : folders;
}

export function either({ ok, failed }: Outcome): Folders {
  return union(ok, failed);
}

export function onlyFolder(folders: Folders): string | undefined {
  return folders.length === 1 ? folders[0] : undefined;
}

/** The real path of the one folder that the shell is in, under whatever names. */
export function realFolder(folders: Folders, facts: Facts): string | undefined {
  return onlyFolder([...new Set(folders.map((folder) => folder && facts.realPath(folder)))]);
}

/** Where `cd` with these arguments leads. */
export function afterCd(args: readonly Word[], folders: Folders, facts: Facts): Folders {
  const [target] = args;
  if (target === undefined) return [facts.home];
  if (args.length > 1 || !isLiteral(target) || /^[-+]/.test(target.value)) return UNKNOWN_FOLDER;
  return union(
    ...folders.map((folder) => {
      if (folder === undefined && !target.value.startsWith('/')) return UNKNOWN_FOLDER;
      // The shell takes `..` out of the text first, and follows links if that fails.
      const path = under(folder ?? '/', target.value);
      if (path.length > LIMITS.folderLength) return UNKNOWN_FOLDER;
      return [posix.resolve(path), facts.realPath(path)];
    }),
  );
}

/** Whether a `cd` is sure to reach `ends`. The shell also checks each folder that a `..` steps back out of. */
export function cannotFail(args: readonly Word[], folders: Folders, ends: Folders, facts: Facts): boolean {
  const typed = folders.map((folder) => under(folder ?? '/', args[0]?.value ?? facts.home));
  return [...typed, ...ends].every((folder) => folder !== undefined && facts.canEnter(folder));
}

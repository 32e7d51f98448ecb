// `Folder(//path)`: the allow rule that makes a worktree or another project a folder of the session.
import { posix } from 'node:path';
import { UsageError } from '../../common/errors.js';

export interface FolderPattern {
  readonly kind: 'folder';
}

const FOLDER_RULE = /^\s*Folder\(\s*(?:\/|(~))(\/.*?)\s*\)\s*$/s;

export function folderRule(path: string): string {
  return `Folder(/${path})`;
}

export function parseFolderPattern(specifier: string | undefined, isAllow: boolean): FolderPattern {
  if (!isAllow) throw new UsageError('Folder is only for allow: restrict a folder with Read and Edit rules');
  if (specifier === undefined || !/^[/~]\/+[^/]/.test(specifier))
    throw new UsageError('it takes the path of a project that starts with ~/ or //, such as Folder(~/code/lib)');
  if (/\*|\/\.\.?(?:\/|$)/.test(specifier))
    throw new UsageError('it takes the path of one folder, with no "*", "." or ".." in it');
  return { kind: 'folder' };
}

/** The absolute path that a rule adds, if it is a `Folder` rule. */
export function folderIn(text: string, home: string): string | undefined {
  const [, inHome, path] = FOLDER_RULE.exec(text) ?? [];
  return path && posix.resolve(inHome ? home + path : path);
}

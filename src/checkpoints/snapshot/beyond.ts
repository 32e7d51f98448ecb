// What a call would change that the snapshot of its workspace lacks, and that is kept for this one call.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { holdsHome } from '../../common/holds-home.js';
import type { Changes } from '../../policy/decision.js';
import { isInside } from '../../policy/paths.js';
import { realOrUndefined } from '../../workspace/worktree-records.js';
import { type Root, rootsOf } from './roots.js';

/** What a call may change. */
export interface Reach extends Changes {
  /** It is a file tool, and not a command. */
  readonly isEdit: boolean;
  readonly isConfined: boolean;
  /** The words of a command that may be paths, made absolute. */
  readonly mentions: readonly string[];
  /** The worktrees and projects that were added to its session, or are opened to this call. */
  readonly folders?: readonly string[];
  /** It may leave a job running. */
  readonly mayGoOn: boolean;
}

/** `isLeftOut` tells the paths in a dependency or build folder. What a command does there is no work, but an edit is. */
export function rootsBeyond(roots: readonly Root[], reach: Reach, isLeftOut: (path: string) => boolean): Root[] {
  const { paths, mentions, isEdit, isConfined, isComplete } = reach;
  if (isConfined) return [];
  const isOutside = (path: string): boolean => !roots.some((root) => isInside(path, root.path));
  // As in `git -C ../fix clean -fd`, or `cd ../fix && make`.
  const checkouts = isComplete ? [] : rootsOf(mentions.filter(isCheckout)).filter(({ path }) => isOutside(path));
  const named = paths.filter((path) => isOutside(path) || (isEdit && isLeftOut(path)));
  const found = new Map<string, Root>(
    [...named.map((path) => ({ path })), ...checkouts].map((root) => [root.path, root]),
  );
  const liesInAnother = (path: string): boolean =>
    path !== '/' && (found.has(dirname(path)) || liesInAnother(dirname(path)));
  return [...found.values()].filter(({ path }) => !liesInAnother(path));
}

export function mentionsIn(command: string, cwd: string): string[] {
  const words = new Set(command.split(/[\s"'=;&|()<>]+/).filter((word) => word.includes('/') || word === '..'));
  return [...words].slice(0, 100).map((word) => resolve(cwd, word.replace(/^(?:~|\$HOME)(?=\/)/, homedir)));
}

function isCheckout(path: string): boolean {
  return existsSync(join(path, '.git')) && !holdsHome(realOrUndefined(path) ?? '/');
}

// What a file in a git folder is for. An undo treats each kind in its own way.
import { isInside } from '../../policy/paths.js';
import type { Root } from '../snapshot/roots.js';
import { REFS } from '../store/entry.js';

/**
 * An `object` is only ever added. A `ref` holds refs, and `refs` is the list of them all. A `log` tells what git did, and
 * is not worth a mention. What is `passing` exists only while a command runs. The rest is `state`, such as `HEAD`.
 */
export type GitRole = 'object' | 'ref' | 'refs' | 'index' | 'log' | 'passing' | 'state';

export interface GitFile {
  readonly role: GitRole;
  /** The git folder that it belongs to: the repository's, or that of one of its submodules or worktrees. */
  readonly gitFolder: string;
}

const OWN_PART = String.raw`objects|lfs|refs|logs|reftable|hooks|info|rebase-merge|rebase-apply|sequencer`;
/** The folder of a submodule or a worktree, and then the path in that. */
const INNER = new RegExp(String.raw`^((?:/modules/.+?)?(?:/worktrees/[^/]+)?)/((?:${OWN_PART})(?:/.*)?|[^/]+)$`, 's');

/** `undefined` for a file of the work itself. */
export function gitFileAt(path: string, roots: readonly Root[]): GitFile | undefined {
  const top =
    roots.find((root) => root.isGit && isInside(path, root.path))?.path ?? /^.*?\/\.git(?=\/)/s.exec(path)?.[0];
  if (top === undefined) return undefined;
  const [, inner = '', name = ''] = INNER.exec(path.slice(top.length)) ?? [];
  return { role: roleOf(name), gitFolder: top + inner };
}

function roleOf(name: string): GitRole {
  if (name === REFS) return 'refs';
  if (/\.lock$|^gc\.pid$|^objects\/.*\btmp_/.test(name)) return 'passing';
  if (/^(?:objects|lfs)(?:\/|$)|^sharedindex\.|^shallow$/.test(name)) return 'object';
  if (/^(?:refs|reftable)(?:\/|$)|^(?:packed-refs|logs\/refs\/stash)$/.test(name)) return 'ref';
  if (name === 'index') return 'index';
  return /^logs(?:\/|$)|^(?:ORIG_HEAD|FETCH_HEAD|AUTO_MERGE|COMMIT_EDITMSG|gc\.log|info\/refs)$/.test(name)
    ? 'log'
    : 'state';
}

/** The git folder that a worktree's own one belongs to. Any other is its own. */
export function sharedFolder(gitFolder: string): string {
  return gitFolder.replace(/\/worktrees\/[^/]+$/, '');
}

/** Whether a path in a git folder, with its first slash, is one of those that each worktree has its own of. */
export function isOfWorktree(name: string): boolean {
  return /^\/(?:index|[A-Z_]+|logs\/HEAD|(?:rebase-\w+|sequencer)(?:\/.*)?)$/s.test(name);
}

// A checkpoint is a commit under refs/checkpoints/. Its tree holds the snapshots `before` and `after`, and its message
// holds the rest as JSON.
import { randomBytes } from 'node:crypto';
import { readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { isObject, tryParse } from '../../common/json.js';
import type { Limits } from '../limits.js';
import type { Root } from '../snapshot/roots.js';
import { encodeTree } from './entry.js';
import type { Store } from './store.js';

const VERSION = 1;
const PREFIX = 'refs/checkpoints';

export interface ChangedPath {
  /** Absolute. A ref has the path that it would have as a file. */
  readonly path: string;
  readonly change: 'added' | 'modified' | 'deleted';
}

export interface Loss {
  /** How many files were deleted, emptied or reset. */
  readonly files: number;
  /** What went of git's history or of a database, each as a few words. */
  readonly history: readonly string[];
  /** The person is told, and not even its age evicts the checkpoint. */
  readonly isLarge: boolean;
}

export interface Checkpoint {
  readonly id: string;
  /** As `Date.now` gives it. */
  readonly time: number;
  readonly session: string;
  /** The same for the calls of one turn. */
  readonly turn: string;
  readonly cwd: string;
  /** What follows it: the session's opening, a call, the time between calls, or an undo. */
  readonly kind: 'opening' | 'call' | 'background' | 'undo';
  /** For a person to read. Secrets in it are masked. */
  readonly call: string;
  /** The process that took it. */
  readonly pid: number;
  readonly roots: readonly Root[];
  /** The git folder with the session's own `HEAD` and index. */
  readonly gitFolder?: string | undefined;
  /** Those of the worktrees and projects that were added to the session. */
  readonly addedGitFolders?: readonly string[] | undefined;
  /** Folders that are kept although they are named like build folders. */
  readonly kept: readonly string[];
  /** The bounds that it was taken under. An undo has no config to read them from. */
  readonly limits: Limits;
  /** The only paths that the call can change, where that is known. */
  readonly paths?: readonly string[] | undefined;
  /** Some paths that a command is known to change, among others. */
  readonly named?: readonly string[] | undefined;
  /** The snapshot's tree. */
  readonly before: string;

  /** The rest is set once the call is over. */
  readonly after?: string;
  readonly endTime?: number;
  /** Paths that changed only after the broker was killed, and so not by the call. */
  readonly changedLater?: readonly string[];
  /** The first few of `changeCount`. */
  readonly changed?: readonly ChangedPath[];
  readonly changeCount?: number;
  /** For an undo that was not limited to some paths: the time of the checkpoint that it went back to. */
  readonly backTo?: number | undefined;
  /** Set for as long as this checkpoint is the way back from one. */
  readonly loss?: Loss | undefined;
}

export function newCheckpointId(): string {
  return randomBytes(5).toString('hex');
}

/** Gives the id of its commit. */
export function saveCheckpoint(store: Store, checkpoint: Checkpoint): string {
  const { before, after } = checkpoint;
  const snapshots = Object.entries({ before, after }).flatMap(([name, id]) =>
    id === undefined ? [] : [{ name, id, kind: 'folder' as const, mode: 0o755 }],
  );
  const author = `acp-broker <> ${Math.floor(checkpoint.time / 1000)} +0000`;
  const message = JSON.stringify({ version: VERSION, ...checkpoint });
  const text = `tree ${store.put('tree', encodeTree(snapshots))}\nauthor ${author}\ncommitter ${author}\n\n${message}\n`;
  const commit = store.put('commit', Buffer.from(text));
  store.writeFile(refOf(store, checkpoint.id), `${commit}\n`);
  return commit;
}

/** Those of all projects, oldest first. */
export function readCheckpoints(store: Store): Checkpoint[] {
  if (!store.exists) return [];
  // Unlike for-each-ref, this goes on past a commit that a power cut has emptied.
  const log = store.git(['rev-list', '--ignore-missing', '--no-walk', '--format=%B', `--glob=${PREFIX}`]).toString();
  return log
    .split('\n')
    .map((line) => (line.startsWith('{') ? tryParse(line) : undefined))
    .filter((value): value is Checkpoint => isObject(value) && value.version === VERSION)
    .sort((first, second) => first.time - second.time);
}

export function removeCheckpoint(store: Store, id: string): void {
  rmSync(refOf(store, id), { force: true });
}

export function commitOf(store: Store, id: string): string | undefined {
  return lastSeen(store, id) === undefined ? undefined : readFileSync(refOf(store, id), 'utf8').trim();
}

/** Shows that the process which waits for this checkpoint's call is still alive. */
export function markSeen(store: Store, id: string): void {
  try {
    utimesSync(refOf(store, id), new Date(), new Date());
  } catch {
    // It was removed.
  }
}

export function lastSeen(store: Store, id: string): number | undefined {
  return statSync(refOf(store, id), { throwIfNoEntry: false })?.mtimeMs;
}

function refOf(store: Store, id: string): string {
  return join(store.folder, PREFIX, id);
}

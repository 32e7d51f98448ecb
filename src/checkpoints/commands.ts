// The work behind `acp-broker checkpoints`, `acp-broker undo` and `/undo`.
import { basename, dirname, join, resolve } from 'node:path';
import { readDisk } from '../workspace/disk.js';
import { isOrphan } from './changes/conclude.js';
import { checkpointsAt, checkpointWithId, Present } from './find.js';
import { undoForModel, undoReport } from './sentences.js';
import { type Checkpoint, readCheckpoints, removeCheckpoint, saveCheckpoint } from './store/checkpoint.js';
import { whileWriting } from './store/locks.js';
import { leaveNote } from './store/notes.js';
import { pruneNow } from './store/prune.js';
import type { Store } from './store/store.js';
import { undo, type UndoRequest } from './undo/undo.js';

export interface TypedUndo extends Omit<UndoRequest, 'paths'> {
  /** As they were typed, relative to `folder`. */
  readonly paths: readonly string[];
  /** Such as `acp-broker undo` or `/undo`. */
  readonly command: string;
}

/** Newest first. With no folder, those of all projects. */
export async function listCheckpoints(store: Store, folder: string | undefined): Promise<Checkpoint[]> {
  const here = (): Checkpoint[] =>
    folder === undefined ? readCheckpoints(store) : checkpointsAt(readCheckpoints(store), realPath(folder));
  const orphans = folder === undefined ? [] : here().filter((each) => isOrphan(store, each));
  // On a full disk they are still listed, as calls that were not seen to end.
  for (const orphan of orphans) await ended(store, orphan).catch(() => {});
  return here()
    .filter(({ kind, changeCount }) => kind !== 'background' || changeCount)
    .reverse();
}

export async function showCheckpoint(
  store: Store,
  id: string,
  print: (checkpoint: Checkpoint, diff: Iterable<string>) => void,
): Promise<void> {
  const { diffLines } = await import('./show.js');
  const checkpoint = await ended(store, checkpointWithId(readCheckpoints(store), id));
  print(checkpoint, diffLines(store, checkpoint));
}

/** Gives the whole ids. */
export async function forgetCheckpoints(store: Store, ids: readonly string[]): Promise<string[]> {
  const all = readCheckpoints(store);
  const found = ids.map((id) => checkpointWithId(all, id).id);
  for (const id of found) removeCheckpoint(store, id);
  await pruneNow(store);
  return found;
}

export async function runUndo(store: Store, typed: TypedUndo): Promise<{ lines: string[]; succeeded: boolean }> {
  const folder = realPath(typed.folder);
  // A link is meant itself, and not what it leads to.
  const paths = typed.paths
    .map((path) => resolve(folder, path))
    .map((path) => join(realPath(dirname(path)), basename(path)));
  const undone = await undo(store, { ...typed, folder, paths });
  if (undone === undefined) {
    const where = typed.session === undefined ? `in ${folder}` : 'of this session';
    return {
      lines: [
        `Nothing to undo: no turn ${where} has changes left to take back. "acp-broker checkpoints" lists what is kept.`,
      ],
      succeeded: false,
    };
  }
  if (undone.id !== undefined) leaveNote(store, typed.session ?? undone.from.session, undoForModel(undone));
  return { lines: undoReport(undone, typed.isDryRun, typed.command), succeeded: undone.failures.length === 0 };
}

/** The checkpoint with its call's end. If its broker was killed, that end is now, for good. */
async function ended(store: Store, checkpoint: Checkpoint): Promise<Checkpoint> {
  if (checkpoint.after !== undefined) return checkpoint;
  return whileWriting(store, async () => {
    const result = await new Present(store, [checkpoint]).ended(checkpoint);
    if (isOrphan(store, checkpoint)) saveCheckpoint(store, result);
    return result;
  });
}

/** The folder need not exist: a call may have deleted it. */
function realPath(path: string): string {
  return readDisk().realPath(resolve(path)) ?? resolve(path);
}

// The disk does not say who changed a file. Other sessions' checkpoints often do.
import { isInside } from '../../policy/paths.js';
import type { Checkpoint } from '../store/checkpoint.js';
import type { Store } from '../store/store.js';
import { changedRefs, changesOf } from './changes.js';

/**
 * The files and refs that changed while a call ran, and not by that call. Of two sessions' calls that both show a change,
 * it goes to the one that names the file, or else to the shorter. `all` are the checkpoints of every session.
 */
export function changedByOthers(store: Store, call: Checkpoint, all: readonly Checkpoint[]): Set<string> {
  const isGap = call.kind === 'background';
  const rivals = call.paths === undefined ? all.filter((other) => other.endTime && overlaps(other, call)) : [];
  const theirs = rivals.flatMap((other) => {
    const isShorter = other.endTime! - other.time < call.endTime! - call.time;
    // Where it is not certain who deleted something, bringing it back harms nobody.
    const isTheirs = (path: string, isDeleted: boolean): boolean =>
      isGap || (other.paths ?? other.named ?? []).some((named) => isInside(path, named)) || (isShorter && !isDeleted);
    return changesOf(store, other).flatMap((change) => {
      const { path, after, git } = change;
      if (git?.role === 'ref' || git?.role === 'object') return [];
      if (git?.role !== 'refs') return after?.kind !== 'folder' && isTheirs(path, after === undefined) ? [path] : [];
      return changedRefs(store, change).flatMap((ref) =>
        isTheirs(ref.path, ref.change === 'deleted') ? [ref.path] : [],
      );
    });
  });
  return new Set([...theirs, ...(call.changedLater ?? [])]);
}

/** Whether another session's call or undo ran at the same time as a checkpoint's own. */
export function overlaps(other: Checkpoint, call: Checkpoint): boolean {
  const isShared = other.roots.some(({ path }) =>
    call.roots.some((root) => isInside(path, root.path) || isInside(root.path, path)),
  );
  const isAtOnce = other.time < call.endTime! && call.time < (other.endTime ?? Infinity);
  return other.session !== call.session && other.kind !== 'background' && isAtOnce && isShared;
}

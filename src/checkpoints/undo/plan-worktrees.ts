// The worktrees that the calls made. Half of one is of no use to git, so each goes or stays with its record.
import { isInside } from '../../policy/paths.js';
import { gitFileAt } from '../changes/git-files.js';
import { isSame } from '../store/entry.js';
import type { Draft } from './draft.js';

/** Gives the git folders of those that stay, because someone has worked there since or they were not listed. */
export function planNewWorktrees(draft: Draft): string[] {
  const { now, original, timeline, wanted, left, first } = draft;
  const isAsLeft = (path: string): boolean => {
    const last = timeline.changes.get(path)?.at(-1);
    const isWork = now.get(path)?.kind !== 'left-out' && gitFileAt(path, first.roots)?.role !== 'index';
    return !isWork || !now.has(path) || isSame(now.get(path), last ? last.after : original.get(path));
  };
  return [...timeline.newWorktrees].flatMap(([record, top]) => {
    const inside = [...new Set([...now.keys(), ...wanted.keys()])].filter((path) =>
      [record, top].some((folder) => isInside(path, folder)),
    );
    const goes = draft.isChosen(top) && (draft.isForced(top) || inside.every(isAsLeft));
    // One of its files that is listed goes back like any other.
    for (const path of draft.isChosen(top) ? inside : []) {
      left.delete(path);
      if (goes && !original.has(path)) wanted.set(path, undefined);
      else wanted.delete(path);
    }
    if (!goes && draft.isChosen(top)) left.add(top);
    return goes ? [] : [record];
  });
}

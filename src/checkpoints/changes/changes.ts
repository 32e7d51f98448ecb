// What a call changed: the difference between the snapshots before and after it.
import { dirname } from 'node:path';
import { isInside } from '../../policy/paths.js';
import type { ChangedPath, Checkpoint } from '../store/checkpoint.js';
import { decodeEntry, type Entry, isSame } from '../store/entry.js';
import type { Store } from '../store/store.js';
import { type GitFile, gitFileAt, sharedFolder } from './git-files.js';
import { readStaged } from './git-index.js';
import { differingKeys, pathOfRef, readRefs, type Refs } from './refs.js';

export interface Change {
  readonly path: string;
  /** Absent where there was no such file. */
  readonly before: Entry | undefined;
  readonly after: Entry | undefined;
  readonly git: GitFile | undefined;
}

type Sides = { before?: Entry; after?: Entry };

const DIFF_ROW = /:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]*)\0/g;

/** For a checkpoint whose call is over. Sorted by path, so a folder comes before what it holds. */
export function changesOf(store: Store, checkpoint: Checkpoint): Change[] {
  const { before, after = before, roots, paths, kind } = checkpoint;
  const isNamed = ({ path, before: was, after: is }: Change): boolean =>
    paths!.some((named) => isInside(path, named) || (isInside(named, path) && (was ?? is)?.kind === 'folder'));
  const changes = [...difference(store, before, after)]
    .map(([path, sides]): Change => ({ path, before: sides.before, after: sides.after, git: gitFileAt(path, roots) }))
    .filter((change) => paths === undefined || isNamed(change))
    .filter((change) => change.git?.role !== 'passing');
  return (kind === 'background' ? deletionsAmong(changes) : changes).sort(byPath);
}

/** Between calls the person works too. Bringing back what went then, and was not moved, is all that can do no harm. */
function deletionsAmong(changes: readonly Change[]): Change[] {
  const elsewhere = new Set(changes.map(({ after }) => after?.id));
  const deleted = changes.filter(({ after }) => after === undefined);
  const wiped = new Set(deleted.flatMap(({ git }) => (git?.role === 'refs' ? [git.gitFolder] : [])));
  return deleted.filter(({ before, git }) =>
    git ? wiped.has(sharedFolder(git.gitFolder)) : !elsewhere.has(before!.id),
  );
}

/** The changes as a person would name them: files and refs, and nothing of git's housekeeping. */
export function describeChanges(store: Store, changes: readonly Change[]): ChangedPath[] {
  const parents = new Set(changes.map(({ path }) => dirname(path)));
  // A git folder that comes or goes as a whole is named once.
  const whole = changes
    .filter(({ path, before, after }) => path.endsWith('/.git') && !(before && after))
    .map(({ path }) => path);
  const described = changes.flatMap((each): ChangedPath[] => {
    const { path, before, after, git } = each;
    const change = changeBetween(before, after);
    const folder = whole.find((top) => isInside(path, top));
    if (folder !== undefined) return folder === path ? [{ path, change }] : [];
    const isFolder = (before ?? after)!.kind === 'folder' && (after ?? before)!.kind === 'folder';
    if (git === undefined) return isFolder && change !== 'modified' && parents.has(path) ? [] : [{ path, change }];
    if (git.role === 'refs') return changedRefs(store, each);
    if (git.role === 'object')
      return before?.kind === 'file' ? [{ path: `${git.gitFolder}/objects`, change: 'modified' }] : [];
    const matters = git.role === 'state' ? !isFolder : git.role === 'index' && changesWhatIsStaged(store, each);
    return matters ? [{ path, change }] : [];
  });
  const unique = [...new Map(described.map((each) => [each.path, each])).values()];
  // The work comes first, and git's files after it.
  const work = new Set(changes.filter(({ git }) => git === undefined).map(({ path }) => path));
  return [...unique.filter(({ path }) => work.has(path)), ...unique.filter(({ path }) => !work.has(path))];
}

export function changeBetween(before: unknown, after: unknown): ChangedPath['change'] {
  return before === undefined ? 'added' : after === undefined ? 'deleted' : 'modified';
}

export function byPath(first: { readonly path: string }, second: { readonly path: string }): number {
  return first.path < second.path ? -1 : first.path > second.path ? 1 : 0;
}

/** For a change to a repository's list of refs. */
export function changedRefs(store: Store, { before, after, git }: Change): ChangedPath[] {
  return describeRefs(git!.gitFolder, readRefs(store, before), readRefs(store, after));
}

export function describeRefs(gitFolder: string, was: Refs, is: Refs): ChangedPath[] {
  const described = differingKeys(was, is).map((name) => ({
    path: pathOfRef(gitFolder, name),
    change: changeBetween(was.get(name), is.get(name)),
  }));
  return [...new Map(described.map((each) => [each.path, each])).values()];
}

function changesWhatIsStaged(store: Store, { before, after, git }: Change): boolean {
  const [was, is] = [before, after].map((index) => readStaged(store, git!.gitFolder, index));
  return was === undefined || is === undefined || differingKeys(was, is).length > 0;
}

/** Of what is left out on either side nothing is known, which is not the same as its being absent. */
function difference(store: Store, before: string, after: string): Map<string, Sides> {
  const rows =
    before === after ? '' : store.git(['diff-tree', '-r', '-t', '-z', '--no-renames', before, after]).toString();
  const byRoot = new Map<string, Map<string, Sides>>();
  for (const [, oldMode, newMode, oldId, newId, treePath] of rows.matchAll(DIFF_ROW)) {
    for (const [side, gitMode, id] of [
      ['before', oldMode!, oldId!],
      ['after', newMode!, newId!],
    ] as const) {
      if (gitMode === '000000') continue;
      const { root, path, entry } = decodeEntry(gitMode, id, treePath!);
      const sides = byRoot.get(root) ?? new Map<string, Sides>();
      byRoot.set(root, sides.set(path, { ...sides.get(path), [side]: entry }));
    }
  }
  const changes = new Map<string, Sides>();
  for (const sides of byRoot.values()) {
    const leftOut = [...sides].filter(([, both]) => Object.values(both).some(({ kind }) => kind === 'left-out'));
    const unknown = new Set(leftOut.map(([path]) => path));
    const isUnknown = (path: string): boolean =>
      path !== '/' && (unknown.has(dirname(path)) || isUnknown(dirname(path)));
    for (const [path, both] of sides) {
      const hasNothingKept = (both.before ?? both.after)!.kind === 'left-out';
      if (!hasNothingKept && !isSame(both.before, both.after) && (unknown.size === 0 || !isUnknown(path)))
        changes.set(path, both);
    }
  }
  return changes;
}

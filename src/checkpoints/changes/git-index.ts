// What an index has staged. Its bytes say too little: `git status` rewrites them, and stages nothing.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { git, tryGit } from '../git.js';
import type { Entry } from '../store/entry.js';
import type { Store } from '../store/store.js';
import { differingKeys } from './refs.js';

/** For each path, its rows as `git ls-files --stage` prints them. A path in a merge conflict has several. */
export type Staged = Map<string, string>;

type Ask = (args: readonly string[], input?: Buffer) => Buffer;

/** `undefined` for an index that git cannot read. */
export function readStaged(store: Store, gitFolder: string, index: Entry | undefined): Staged | undefined {
  const staged: Staged = new Map();
  if (index === undefined) return staged;
  if (index.kind !== 'file') return undefined;
  try {
    const listing = withCopy(store, gitFolder, index, (ask) => ask(['ls-files', '--stage', '-z']));
    for (const [row, path] of listing.toString('latin1').matchAll(/[^\t]*\t([^\0]*)\0/g)) {
      staged.set(path!, (staged.get(path!) ?? '') + row);
    }
    return staged;
  } catch {
    return undefined;
  }
}

/** A copy of an index that stages `staged`, changed so that it stages `wanted`. */
export function restage(store: Store, gitFolder: string, index: Entry, staged: Staged, wanted: Staged): Entry {
  const rows = differingKeys(staged, wanted).map((path) => {
    // The mode 0 removes all rows of a path.
    const [, id] = (staged.get(path) ?? wanted.get(path)!).split(' ');
    return `0 ${id}\t${path}\0${wanted.get(path) ?? ''}`;
  });
  return withCopy(store, gitFolder, index, (ask, copy) => {
    ask(['-c', 'core.splitIndex=false', 'update-index', '-z', '--index-info'], Buffer.from(rows.join(''), 'latin1'));
    return { ...index, id: store.put('blob', readFileSync(copy)) };
  });
}

/** A split, sparse or SHA-256 index can be read only in its own repository. If that is gone, the store stands in. */
function withCopy<T>(store: Store, gitFolder: string, index: Entry, use: (ask: Ask, copy: string) => T): T {
  const copy = store.newDraft();
  const folder = tryGit([`--git-dir=${gitFolder}`, 'rev-parse']) ? gitFolder : store.folder;
  try {
    writeFileSync(copy, store.read(index.id));
    return use((args, input) => git([`--git-dir=${folder}`, ...args], { env: { GIT_INDEX_FILE: copy }, input }), copy);
  } finally {
    rmSync(copy, { force: true });
  }
}

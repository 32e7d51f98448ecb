// What an index has staged. Its bytes say too little: `git status` rewrites them, and stages nothing.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import type { Entry } from '../store/entry.js';
import type { Store } from '../store/store.js';
import { differingKeys } from './refs.js';

/** For each path, its rows as `git ls-files --stage` prints them. A path in a merge conflict has several. */
export type Staged = Map<string, string>;

/** `undefined` for an index that git cannot read by itself, such as a split one. */
export function readStaged(store: Store, index: Entry | undefined): Staged | undefined {
  const staged: Staged = new Map();
  if (index === undefined) return staged;
  if (index.kind !== 'file') return undefined;
  try {
    const listing = withCopy(store, index, (env) => store.git(['ls-files', '--stage', '-z'], { env }));
    for (const [row, path] of listing.toString('latin1').matchAll(/[^\t]*\t([^\0]*)\0/g)) {
      staged.set(path!, (staged.get(path!) ?? '') + row);
    }
    return staged;
  } catch {
    return undefined;
  }
}

/** A copy of an index that stages `staged`, changed so that it stages `wanted`. */
export function restage(store: Store, index: Entry, staged: Staged, wanted: Staged): Entry {
  const rows = differingKeys(staged, wanted).map((path) => `0 ${'0'.repeat(40)}\t${path}\0${wanted.get(path) ?? ''}`);
  return withCopy(store, index, (env) => {
    store.git(['update-index', '-z', '--index-info'], { env, input: Buffer.from(rows.join(''), 'latin1') });
    return { ...index, id: store.put('blob', readFileSync(env.GIT_INDEX_FILE)) };
  });
}

function withCopy<T>(store: Store, index: Entry, use: (env: { GIT_INDEX_FILE: string }) => T): T {
  const copy = store.newDraft();
  try {
    writeFileSync(copy, store.read(index.id));
    return use({ GIT_INDEX_FILE: copy });
  } finally {
    rmSync(copy, { force: true });
  }
}

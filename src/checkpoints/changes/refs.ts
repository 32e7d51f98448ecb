// A repository's refs, as git lists them. Their files say too little: a ref can be loose, packed or in a table.
import { tryGit } from '../git.js';
import type { Entry } from '../store/entry.js';
import type { Store } from '../store/store.js';

/** The commit of each ref. Each entry of the stash is there too, under a name that starts with `STASHED`. */
export type Refs = Map<string, string>;

export const STASHED = 'stashed/';

/** One line for each. `undefined` if the repository is broken. */
export function listRefs(gitFolder: string): string | undefined {
  const inRepository = `--git-dir=${gitFolder}`;
  const lines = tryGit([inRepository, 'for-each-ref', '--format=%(refname) %(objectname) %(symref)']);
  const refs = lines?.filter((line) => line.endsWith(' ')).map((line) => line.trimEnd());
  const hasStash = refs?.some((line) => line.startsWith('refs/stash '));
  const stash = hasStash ? (tryGit([inRepository, 'rev-list', '--walk-reflogs', 'refs/stash']) ?? []) : [];
  return refs && [...refs, ...stash.map((id) => `${STASHED}${id} ${id}`)].map((line) => `${line}\n`).join('');
}

export function readRefs(store: Store, entry: Entry | undefined): Refs {
  const lines = entry === undefined ? [] : store.read(entry.id).toString().split('\n').slice(0, -1);
  return new Map(lines.map((line) => line.split(' ') as [string, string]));
}

/** The keys that two tables do not have the same value for. */
export function differingKeys(first: ReadonlyMap<string, string>, second: ReadonlyMap<string, string>): string[] {
  return [...new Set([...first.keys(), ...second.keys()])].filter((key) => first.get(key) !== second.get(key));
}

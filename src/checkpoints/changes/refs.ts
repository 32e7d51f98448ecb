// A repository's refs, as git lists them. Their files say too little: a ref can be loose, packed or in a table.
import { existsSync } from 'node:fs';
import { tryGit } from '../git.js';
import type { Entry } from '../store/entry.js';
import type { Store } from '../store/store.js';

/**
 * The commit of each ref. The stash has a row for each of its entries, oldest first, whose name starts with `STASHED`.
 * `HEAD` has a row, with a commit or the name of a branch, only where it is kept in a table and not in a file.
 */
export type Refs = Map<string, string>;

export const STASHED = 'stashed/';

/** One line for each row. `undefined` if the repository is broken. */
export function listRefs(gitFolder: string): string | undefined {
  const ask = (...query: string[]): string[] | undefined => tryGit([`--git-dir=${gitFolder}`, ...query]);
  const lines = ask('for-each-ref', '--format=%(refname) %(objectname) %(symref)');
  if (lines === undefined) return undefined;
  const direct = lines.filter((line) => line.endsWith(' ')).map((line) => line.trimEnd());
  const refs = direct.filter((line) => !line.startsWith('refs/stash '));
  const stash = refs.length < direct.length ? (ask('rev-list', '--walk-reflogs', 'refs/stash') ?? []) : [];
  const head = existsSync(`${gitFolder}/reftable`)
    ? (ask('symbolic-ref', 'HEAD') ?? ask('rev-parse', 'HEAD') ?? [])
    : [];
  const rows = [
    ...refs,
    ...stash.reverse().map((id) => `${STASHED}${id} ${id}`),
    ...head.map((target) => `HEAD ${target}`),
  ];
  return rows.map((row) => `${row}\n`).join('');
}

export function readRefs(store: Store, entry: Entry | undefined): Refs {
  const lines = entry === undefined ? [] : store.read(entry.id).toString().split('\n').slice(0, -1);
  return new Map(lines.map((line) => line.split(' ') as [string, string]));
}

/** The path by which a person names a row: that which the ref would have as a file. */
export function pathOfRef(gitFolder: string, name: string): string {
  return `${gitFolder}/${name.startsWith(STASHED) ? 'refs/stash' : name}`;
}

/** The keys that two tables do not have the same value for. */
export function differingKeys(first: ReadonlyMap<string, string>, second: ReadonlyMap<string, string>): string[] {
  return [...new Set([...first.keys(), ...second.keys()])].filter((key) => first.get(key) !== second.get(key));
}

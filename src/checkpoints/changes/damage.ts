// Finds the files that a call has left about as large as they were, and without what they held.
import type { Checkpoint } from '../store/checkpoint.js';
import type { Entry } from '../store/entry.js';
import type { Store } from '../store/store.js';
import { databaseOf } from '../undo/draft.js';
import type { Change } from './changes.js';
import { isSqlite, rowsByTable } from './sqlite.js';

export interface Damage {
  readonly path: string;
  /** Set for a database: the rows that went with a table that was dropped or emptied. */
  readonly rows?: number;
  /** Of a database: a table with rows has gone, or all of it is unreadable. */
  readonly isDropped?: boolean;
}

/** What keeps only this share of its words, or a table that keeps only this share of its rows, has lost its content. */
const KEPT_SHARE = 1 / 4;
const MIN_WORDS = 50;
const SAMPLE_BYTES = 256 * 1024;
/** A formatter changes hundreds of files, and reading them all would hold up the turn. */
const MAX_FILES = 50;

/** `changed` are files that were there before the call, and that git has no copy of. `work` are all its changes. */
export function damageIn(
  store: Store,
  checkpoint: Checkpoint,
  changed: readonly Change[],
  work: readonly Change[],
): Damage[] {
  const files = changed.filter(({ path, after }) => after?.kind === 'file' && !databaseOf(path)).slice(0, MAX_FILES);
  const databases = new Set(work.flatMap(({ path }) => (path.endsWith('-wal') ? databaseOf(path)! : [])));
  const damage: Damage[] = [];
  const contents = store.readEach(files.flatMap(({ before, after }) => [before!.id, after!.id]));
  for (const { path } of files) {
    const [before, after] = [contents.next().value!, contents.next().value!];
    if (!isSqlite(before)) damage.push(...(isReplaced(before, after) ? [{ path }] : []));
    else if (usesLog(before) || usesLog(after)) databases.add(path);
    else damage.push(...lostRows(path, rowsByTable(before, undefined), rowsByTable(after, undefined)));
  }
  if (databases.size === 0) return damage;

  // A database and its log are read together, and either may be unchanged.
  const [was, is] = [store.list(checkpoint.before), store.list(checkpoint.after!)];
  const rowsIn = (snapshot: ReadonlyMap<string, Entry>, path: string): Map<string, number> | undefined => {
    const [file, log] = [snapshot.get(path), snapshot.get(`${path}-wal`)].map((entry) =>
      entry?.kind === 'file' ? store.read(entry.id) : undefined,
    );
    return file && rowsByTable(file, log);
  };
  const remaining = [...databases].filter((path) => is.get(path)?.kind === 'file');
  return [...damage, ...remaining.flatMap((path) => lostRows(path, rowsIn(was, path), rowsIn(is, path)))];
}

function usesLog(content: Buffer): boolean {
  return isSqlite(content) && content[18] === 2;
}

function lostRows(path: string, was: Map<string, number> | undefined, is: Map<string, number> = new Map()): Damage[] {
  const newCounts = [...is].flatMap(([name, count]) => (was?.has(name) ? [] : count));
  const lost = [...(was ?? [])].filter(([name, count]) => {
    const isRenamed = !is.has(name) && newCounts.includes(count);
    return count > 0 && !isRenamed && (is.get(name) ?? 0) <= count * KEPT_SHARE;
  });
  const rows = lost.reduce((sum, [name, count]) => sum + count - (is.get(name) ?? 0), 0);
  return rows === 0 ? [] : [{ path, rows, isDropped: lost.some(([name]) => !is.has(name)) }];
}

/** Text that has lost most of its words, or any file that is now one byte over and over. A formatter keeps the words. */
function isReplaced(before: Buffer, after: Buffer): boolean {
  const isFiller = (content: Buffer): boolean => content.subarray(1).equals(content.subarray(0, -1));
  if (isFiller(after)) return !isFiller(before);
  // A program or a picture that is made anew shares little with the old one, and is no loss.
  if (before.subarray(0, SAMPLE_BYTES).includes(0)) return false;
  const wordsIn = (content: Buffer, bytes: number): string[] =>
    content.toString('latin1', 0, bytes).match(/[\w\x80-\xff]{3,}/g) ?? [];
  const [was, is] = [wordsIn(before, SAMPLE_BYTES), new Set(wordsIn(after, 4 * SAMPLE_BYTES))];
  return was.length >= MIN_WORDS && was.filter((word) => is.has(word)).length <= was.length * KEPT_SHARE;
}

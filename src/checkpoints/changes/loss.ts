// Whether a call destroyed something that only its checkpoint still holds.
import { basename, dirname, relative } from 'node:path';
import { isInside } from '../../policy/paths.js';
import { checkoutOf } from '../../workspace/worktree-records.js';
import { tryGit } from '../git.js';
import type { Checkpoint, Loss } from '../store/checkpoint.js';
import { EMPTY_BLOB } from '../store/entry.js';
import type { Store } from '../store/store.js';
import type { Change } from './changes.js';
import { damageIn } from './damage.js';
import { historyLostIn } from './lost-history.js';

/** Much work is so many files that git has no copy of, so many bytes of them, so many files of any kind, or so many rows. */
const MUCH = { unsavedFiles: 3, unsavedBytes: 16 * 1024, files: 20, rows: 20 };
/** A file that has shrunk to this share of its size was overwritten, and not edited. */
const OVERWRITTEN_SHARE = 1 / 4;
const MAX_PATHSPECS = 100;

/** Tidying away `fresh` files, which the same turn has made, is seldom worth a notice. */
export function lossIn(
  store: Store,
  checkpoint: Checkpoint,
  changes: readonly Change[],
  fresh: ReadonlySet<string>,
): Loss | undefined {
  const work = changes.filter(({ git }) => git === undefined);
  const elsewhere = new Set([EMPTY_BLOB, ...work.map(({ after }) => after?.id)]);
  const replaced = work.filter(({ before }) => before?.kind === 'file' && !elsewhere.has(before.id));
  const sizes = sizesOf(store, replaced);
  const movesHead = changes.some(({ path, git }) => git?.role === 'refs' || (git && basename(path) === 'HEAD'));
  const { ids, switched } = savedByGit(checkpoint, replaced, movesHead);

  const isGone = ({ before, after }: Change): boolean =>
    after?.kind !== 'file' || sizes.get(after.id)! <= sizes.get(before!.id)! * OVERWRITTEN_SHARE;
  // A file that is once more as git has it was reset, and its edits went.
  const destroyed = replaced.filter((each) => !switched.has(each.path) && (isGone(each) || ids.has(each.after!.id)));
  const altered = replaced.filter(
    (each) =>
      !switched.has(each.path) && !destroyed.includes(each) && !ids.has(each.before!.id) && !fresh.has(each.path),
  );
  const damage = damageIn(store, checkpoint, altered, work).filter(({ path }) => !fresh.has(path));
  const databases = damage.filter(({ rows }) => rows !== undefined);
  const overwritten = altered.filter((each) =>
    damage.some(({ path, rows }) => path === each.path && rows === undefined),
  );
  const unsaved = [...destroyed.filter(({ before }) => !ids.has(before!.id)), ...overwritten];
  const older = unsaved.filter(({ path }) => !fresh.has(path));
  const files = new Set([...destroyed.filter(isGone), ...unsaved]).size;
  const bytes = older.reduce((sum, { before }) => sum + sizes.get(before!.id)!, 0);

  const history = historyLostIn(store, checkpoint, changes);
  const tables = databases.filter(({ rows, isDropped }) => isDropped || rows! >= MUCH.rows);
  const lost = [
    ...history.lost,
    ...tables.map(({ path, rows }) => `${rows} ${rows === 1 ? 'row' : 'rows'} of ${relative(checkpoint.cwd, path)}`),
  ];
  const isLarge =
    older.length >= MUCH.unsavedFiles || bytes >= MUCH.unsavedBytes || files >= MUCH.files || lost.length > 0;
  const isAny = isLarge || unsaved.length > 0 || databases.length > 0 || history.isRewritten;
  return isAny ? { files, history: lost, isLarge } : undefined;
}

/**
 * The content that the index, `HEAD` or the newest stash holds of these files, by the ids that the store gives it too.
 * And the files that a switch of branches has changed, which git does only to those that hold no edits.
 */
function savedByGit(
  { cwd }: Checkpoint,
  changes: readonly Change[],
  movesHead: boolean,
): { ids: Set<string>; switched: Set<string> } {
  const top = checkoutOf(cwd) ?? checkoutOf(dirname(cwd));
  const names =
    top === undefined ? [] : changes.filter(({ path }) => isInside(path, top)).map(({ path }) => relative(top, path));
  if (names.length === 0) return { ids: new Set(), switched: new Set() };
  const ask = (query: string): string[] =>
    tryGit([
      `--git-dir=${top}/.git`,
      '--literal-pathspecs',
      ...query.split(' '),
      '-z',
      '--',
      ...(names.length > MAX_PATHSPECS ? [] : names),
    ]) ?? [];
  const trees = movesHead ? ['HEAD', 'refs/stash', 'refs/stash^3'] : ['HEAD'];
  const rows = [...ask('ls-files --stage'), ...trees.flatMap((tree) => ask(`ls-tree -r ${tree}`))];
  const hasSwitched =
    movesHead && tryGit([`--git-dir=${top}/.git`, 'reflog', '-1', '--format=%gs'])?.[0]?.startsWith('reset') === false;
  const switched = hasSwitched ? ask('diff-tree -r --name-only HEAD@{1} HEAD') : [];
  return {
    ids: new Set(rows.flatMap((row) => /\b[\da-f]{40}\b/.exec(row) ?? [])),
    switched: new Set(switched.map((name) => `${top}/${name}`)),
  };
}

function sizesOf(store: Store, changes: readonly Change[]): Map<string, number> {
  const ids = changes.flatMap(({ before, after }) => (after?.kind === 'file' ? [before!.id, after.id] : [before!.id]));
  if (ids.length === 0) return new Map();
  const sizes = store
    .git(['cat-file', '--batch-check=%(objectsize)'], { input: `${ids.join('\n')}\n` })
    .toString()
    .split('\n');
  return new Map(ids.map((id, index) => [id, Number(sizes[index])]));
}

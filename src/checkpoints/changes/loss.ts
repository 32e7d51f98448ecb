// Whether a call destroyed something that only its checkpoint still holds.
import { basename } from 'node:path';
import { checkoutOf } from '../../workspace/worktree-records.js';
import { tryGit } from '../git.js';
import type { Checkpoint, Loss } from '../store/checkpoint.js';
import { EMPTY_BLOB } from '../store/entry.js';
import type { Store } from '../store/store.js';
import type { Change } from './changes.js';
import { differingKeys, readRefs, STASHED } from './refs.js';

/** Much work is so many files that git has no copy of, so many bytes of them, or so many files of any kind. */
const MUCH = { unsavedFiles: 3, unsavedBytes: 16 * 1024, files: 20 };
const MAX_REFS_EXAMINED = 20;

export function lossIn(store: Store, checkpoint: Checkpoint, changes: readonly Change[]): Loss | undefined {
  const work = changes.filter(({ git }) => git === undefined);
  const elsewhere = new Set([EMPTY_BLOB, ...work.map(({ after }) => after?.id)]);
  const replaced = work.filter(({ before }) => before?.kind === 'file' && !elsewhere.has(before.id));
  const inHistory = foundInHistory(checkpoint, replaced);
  const gone = replaced.filter(({ after }) => after?.kind !== 'file' || after.id === EMPTY_BLOB);
  // A file that is once more as git has it was reset, and its edits went.
  const reset = replaced.filter(
    ({ after }) => after?.kind === 'file' && after.id !== EMPTY_BLOB && inHistory.has(after.id),
  );
  const unsaved = [...gone, ...reset].filter(({ before }) => !inHistory.has(before!.id));

  const history = historyLostIn(store, changes);
  // Switching branches deletes files too, and loses none.
  const movesHead = changes.some(({ path, git }) => git?.role === 'refs' || (git && basename(path) === 'HEAD'));
  const isMuch =
    unsaved.length >= MUCH.unsavedFiles ||
    (gone.length >= MUCH.files && !movesHead) ||
    sizeOf(store, unsaved) >= MUCH.unsavedBytes;
  const isLarge = isMuch || history.lost.length > 0;
  if (!isLarge && unsaved.length === 0 && !history.isRewritten) return undefined;
  return { files: new Set([...gone, ...unsaved]).size, history: history.lost, isLarge };
}

/** The store names content as git does, so the repository can be asked for the same ids. */
function foundInHistory({ cwd }: Checkpoint, changes: readonly Change[]): Set<string> {
  const top = checkoutOf(cwd);
  if (top === undefined || changes.length === 0) return new Set();
  const input = changes.flatMap(({ before, after }) => [before!.id, after?.id ?? EMPTY_BLOB]).join('\n');
  return new Set(tryGit([`--git-dir=${top}/.git`, 'cat-file', '--batch-check=%(objectname)'], { input: `${input}\n` }));
}

function sizeOf(store: Store, changes: readonly Change[]): number {
  if (changes.length === 0) return 0;
  const input = changes.map(({ before }) => `${before!.id}\n`).join('');
  const sizes = store.git(['cat-file', '--batch-check=%(objectsize)'], { input }).toString().split('\n');
  return sizes.reduce((sum, size) => sum + Number(size), 0);
}

/** An amend or a rebase is a rewrite: it leaves as many commits as there were. */
function historyLostIn(store: Store, changes: readonly Change[]): { lost: string[]; isRewritten: boolean } {
  const lost = new Set<string>(damagesObjects(changes) ? ["git's objects"] : []);
  let isRewritten = false;
  for (const { before, after, git } of changes.filter((each) => each.git?.role === 'refs' && each.before)) {
    const [was, is] = [readRefs(store, before), readRefs(store, after)];
    if (after === undefined && was.size > 0) return { lost: ['the git repository'], isRewritten };
    const count = (...range: string[]): number =>
      Number(tryGit([`--git-dir=${git!.gitFolder}`, 'rev-list', '--count', ...range])?.[0] ?? Infinity);
    const names = differingKeys(was, is).filter((name) => was.has(name) && !/^refs\/(?:remotes\/|stash$)/.test(name));
    for (const name of names.slice(0, MAX_REFS_EXAMINED)) {
      const [old, now] = [was.get(name)!, is.get(name)];
      const dropped = count(old, '--not', '--all');
      if (dropped === 0) continue;
      const isReplaced = name.startsWith(STASHED)
        ? wasApplied(old, git!.gitFolder, changes)
        : now && count(now, `^${old}`) >= dropped;
      if (isReplaced && dropped !== Infinity) isRewritten = true;
      else lost.add(describeRef(name, now !== undefined));
    }
  }
  return { lost: [...lost], isRewritten };
}

/** `git gc` deletes objects too, but writes a pack that holds them. */
function damagesObjects(changes: readonly Change[]): boolean {
  const objects = changes.filter(
    ({ path, git }) => git?.role === 'object' && /\/[\da-f]{38,}$|\.(?:pack|idx)$/.test(path),
  );
  const isRepacked = objects.some(({ path, before }) => before === undefined && path.endsWith('.pack'));
  return objects.some(({ before, after }) => before !== undefined && (after ? after.id !== before.id : !isRepacked));
}

/** `git stash pop` drops an entry, and changes the files that were in it. */
function wasApplied(stash: string, gitFolder: string, changes: readonly Change[]): boolean {
  const files = tryGit([`--git-dir=${gitFolder}`, 'diff-tree', '-r', '-z', '--name-only', `${stash}^`, stash]);
  const work = changes.filter(({ git }) => git === undefined);
  return work.length > 0 && files?.every((file) => work.some(({ path }) => path.endsWith(`/${file}`))) === true;
}

function describeRef(name: string, remains: boolean): string {
  if (name.startsWith(STASHED)) return 'stashed work';
  const ref = name.replace(/^refs\/heads\//, 'the branch ').replace(/^refs\/tags\//, 'the tag ');
  return remains ? `commits of ${ref}` : ref;
}

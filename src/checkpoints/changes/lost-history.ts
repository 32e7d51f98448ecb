// What a call destroyed of git's history.
import { relative } from 'node:path';
import { tryGit } from '../git.js';
import type { Checkpoint } from '../store/checkpoint.js';
import type { Store } from '../store/store.js';
import type { Change } from './changes.js';
import { sharedFolder } from './git-files.js';
import { differingKeys, readRefs, STASHED } from './refs.js';

const MAX_REFS_EXAMINED = 20;

/** An amend or a rebase is a rewrite: it leaves as many commits as there were. */
export function historyLostIn(
  store: Store,
  checkpoint: Checkpoint,
  changes: readonly Change[],
): { lost: string[]; isRewritten: boolean } {
  const lost = new Set<string>(damagesObjects(changes) ? ["git's objects"] : []);
  let isRewritten = false;
  for (const { before, after, git } of changes.filter((each) => each.git?.role === 'refs' && each.before)) {
    const [was, is] = [readRefs(store, before), readRefs(store, after)];
    if (after === undefined && was.size > 0)
      return { lost: [describeRepository(git!.gitFolder, checkpoint)], isRewritten };
    const count = (...range: string[]): number =>
      Number(tryGit([`--git-dir=${git!.gitFolder}`, 'rev-list', '--count', ...range])?.[0] ?? Infinity);
    const names = differingKeys(was, is).filter((name) => was.has(name) && !/^refs\/remotes\/|^HEAD$/.test(name));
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

function describeRepository(gitFolder: string, { cwd, gitFolder: own }: Checkpoint): string {
  return `the git repository${own !== undefined && sharedFolder(own) === gitFolder ? '' : ` ${relative(cwd, gitFolder)}`}`;
}

// What a call destroyed of git's history.
import { relative } from 'node:path';
import { readRecord } from '../../workspace/worktree-records.js';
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
  for (const { gitFolder, old, now } of detachedHeadsMovedIn(store, changes)) {
    const ask = (...query: string[]): string[] | undefined =>
      tryGit([`--git-dir=${sharedFolder(gitFolder)}`, 'rev-list', ...query]);
    const dropped = ask(old, '--not', '--all') ?? [];
    if (dropped.length === 0 || wasOnlyVisited(new Set(dropped), gitFolder)) continue;
    const made = now === undefined ? [] : (ask(now, '--not', old, '--branches', '--tags', '--remotes') ?? []);
    if (made.length >= dropped.length) isRewritten = true;
    else lost.add('commits on a detached HEAD');
  }
  return { lost: [...lost], isRewritten };
}

/** `now` is set where it is still detached. The commits of a rebase that is given up are copies, and no loss. */
function detachedHeadsMovedIn(
  store: Store,
  changes: readonly Change[],
): { gitFolder: string; old: string; now: string | undefined }[] {
  return changes.flatMap(({ path, before, after, git }) => {
    if (git === undefined || (git.role !== 'refs' && path !== `${git.gitFolder}/HEAD`)) return [];
    const [old, now] = [before, after].map((entry) => {
      if (entry === undefined || entry.kind === 'folder' || entry.kind === 'left-out') return undefined;
      const target = git.role === 'refs' ? readRefs(store, entry).get('HEAD') : store.read(entry.id).toString();
      return /^[\da-f]{40,64}$/.exec(target?.trim() ?? '')?.[0];
    });
    const wasRebasing = changes.some((each) => each.before && each.path.startsWith(`${git.gitFolder}/rebase-`));
    return old === undefined || old === now || wasRebasing ? [] : [{ gitFolder: git.gitFolder, old, now }];
  });
}

/** Commits that were fetched and checked out, as a pull request's or a submodule's are, can be fetched again. */
function wasOnlyVisited(commits: ReadonlySet<string>, gitFolder: string): boolean {
  const log = readRecord(`${gitFolder}/logs/HEAD`)?.split('\n') ?? [];
  const arrivals = log.filter((line) => commits.has(line.split(' ')[1]!));
  return arrivals.length > 0 && arrivals.every((line) => /^[^\t]*\t(?:checkout|reset|clone):/.test(line));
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

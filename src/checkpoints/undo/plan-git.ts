// The part of a plan that lies in git folders. What the person has staged or committed since stays.
import { isInside } from '../../policy/paths.js';
import { readRecord } from '../../workspace/worktree-records.js';
import type { Change } from '../changes/changes.js';
import { gitFileAt, isOfWorktree, sharedFolder } from '../changes/git-files.js';
import { readStaged, restage } from '../changes/git-index.js';
import { differingKeys } from '../changes/refs.js';
import { isSame } from '../store/entry.js';
import type { Draft } from './draft.js';
import { planRefs } from './plan-refs.js';
import { planNewWorktrees } from './plan-worktrees.js';
import { rewind, rewindRows } from './rewind.js';

export function planGit(draft: Draft): void {
  const chosen = [...draft.timeline.changes].filter(
    ([path]) => draft.isChosen(path) || draft.listed.some((each) => isRefIn(each, path)),
  );
  const made = chosen.filter(
    ([path, changes]) =>
      path.endsWith('/.git') && changes[0]!.before === undefined && changes.at(-1)!.after?.kind === 'folder',
  );
  const staying = planNewWorktrees(draft);
  const own = [...draft.timeline.gitFolders].filter((folder) => !staying.includes(folder));
  for (const [path, changes] of chosen) {
    if (made.some(([folder]) => isInside(path, folder))) continue;
    if (draft.timeline.newWorktrees.has(changes[0]!.git?.gitFolder ?? '')) continue;
    if (changes[0]!.git?.role === 'index') planIndex(draft, path, changes);
    if (changes[0]!.git?.role === 'refs') planRefs(draft, path, changes, own);
  }
  for (const gitFolder of own) stayOnBranch(draft, gitFolder);
  planObjects(draft);
  for (const [path, changes] of made) planNewRepository(draft, path, changes.at(-1)!);
}

/** Whether a listed path, such as `.git/refs/heads/main`, is one of the refs in the list at `refsPath`. */
function isRefIn(listed: string, refsPath: string): boolean {
  return refsPath.includes('\0') && isInside(listed, `${refsPath.slice(0, refsPath.lastIndexOf('/'))}/refs`);
}

/** A repository that the calls made goes as a whole, unless something in it has changed since. */
function planNewRepository(draft: Draft, folder: string, made: Change): void {
  const { now, timeline, wanted, left } = draft;
  const inside = [...new Set([...now.keys(), ...wanted.keys()])].filter((path) => isInside(path, folder));
  const isAsLeft = (path: string): boolean =>
    isSame(now.get(path), timeline.changes.get(path)?.at(-1)!.after) ||
    gitFileAt(path, draft.first.roots)?.role === 'index';
  const goes = draft.isForced(folder) || (now.has(made.path) && inside.every(isAsLeft));
  for (const path of inside) {
    left.delete(path);
    if (goes && now.get(path)?.kind !== 'refs') wanted.set(path, undefined);
    else wanted.delete(path);
  }
  if (!goes && now.has(folder)) left.add(folder);
}

function planIndex(draft: Draft, path: string, changes: readonly Change[]): void {
  const { store, wanted, left } = draft;
  const [now, original] = [draft.now.get(path), changes[0]!.before];
  const whole = draft.isForced(path) ? { value: original, isBlocked: false } : rewind(now, changes, isSame);
  if (!whole.isBlocked) return void wanted.set(path, whole.value);

  const { gitFolder } = changes[0]!.git!;
  const staged = readStaged(store, gitFolder, now);
  const steps = changes.map(({ before, after }) => ({
    before: readStaged(store, gitFolder, before)!,
    after: readStaged(store, gitFolder, after)!,
  }));
  if (now === undefined || staged === undefined || steps.some(({ before, after }) => !before || !after))
    return void left.add(path);
  const { rows, blocked } = rewindRows(staged, steps);
  if (blocked.length > 0) left.add(path);
  if (differingKeys(rows, staged).length === 0) return;
  wanted.set(
    path,
    differingKeys(rows, steps[0]!.before).length === 0 ? original : restage(store, gitFolder, now, staged, rows),
  );
}

/** Someone who has gone on from the branch that they are on stays there, with their index and any merge in progress. */
function stayOnBranch({ first, timeline, wanted, left }: Draft, gitFolder: string): void {
  const names = ['HEAD', 'rebase-merge/head-name', 'rebase-apply/head-name'];
  const branches = names.flatMap((name) => readRecord(`${gitFolder}/${name}`)?.replace(/^ref: /, '') ?? []);
  const hasGoneOn = branches.some((branch) => left.has(`${sharedFolder(gitFolder)}/${branch}`));
  if (!hasGoneOn) return;
  for (const path of timeline.changes.keys()) {
    if (gitFileAt(path, first.roots)?.gitFolder === gitFolder && isOfWorktree(path.slice(gitFolder.length)))
      wanted.delete(path);
  }
}

/** No object is ever removed: a commit that the person made since may need it. A damaged one is always mended. */
function planObjects(draft: Draft): void {
  const { now, original, first, timeline, wanted, refUpdates } = draft;
  const touched = [...wanted].flatMap(([path, entry]) =>
    isSame(now.get(path), entry) ? [] : [gitFileAt(path, first.roots)],
  );
  const needAll = new Set(
    [...refUpdates, ...touched.filter((git) => git && git.role !== 'log')].map((each) => sharedFolder(each!.gitFolder)),
  );
  const byCalls = [...timeline.changes].flatMap(([path, changes]) => {
    const entry = changes.find(({ before }) => before)?.before;
    return entry ? [[path, entry] as const] : [];
  });
  for (const [path, entry] of [...byCalls, ...original]) {
    const git = isSame(now.get(path), entry) ? undefined : gitFileAt(path, first.roots);
    if (git?.role !== 'object' || (now.has(path) && /\/info\/|(?:multi-pack-index|shallow)$/.test(path))) continue;
    if (needAll.has(git.gitFolder) || (draft.isChosen(path) && (now.has(path) || timeline.changes.has(path))))
      wanted.set(path, entry);
  }
}

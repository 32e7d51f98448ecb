// The part of a plan that lies in git folders. The person's own commits, branches and staging stay.
import { isInside } from '../../policy/paths.js';
import type { Change } from '../changes/changes.js';
import { gitFileAt, sharedFolder } from '../changes/git-files.js';
import { readStaged, restage } from '../changes/git-index.js';
import { differingKeys, readRefs, STASHED } from '../changes/refs.js';
import { isSame } from '../store/entry.js';
import type { Draft } from './draft.js';
import { rewind, rewindRows } from './rewind.js';
import { branchesOfOthers } from './timeline.js';

export function planGit(draft: Draft): void {
  const chosen = [...draft.timeline.changes].filter(
    ([path]) => draft.isChosen(path) || draft.listed.some((each) => isRefIn(each, path)),
  );
  const made = chosen.filter(
    ([path, changes]) =>
      path.endsWith('/.git') && changes[0]!.before === undefined && changes.at(-1)!.after?.kind === 'folder',
  );
  for (const [path, changes] of chosen) {
    if (made.some(([folder]) => isInside(path, folder))) continue;
    if (changes[0]!.git?.role === 'index') planIndex(draft, path, changes);
    if (changes[0]!.git?.role === 'refs') planRefs(draft, path, changes);
  }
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

  const staged = readStaged(store, now);
  const steps = changes.map(({ before, after }) => ({
    before: readStaged(store, before)!,
    after: readStaged(store, after)!,
  }));
  if (now === undefined || staged === undefined || steps.some(({ before, after }) => !before || !after))
    return void left.add(path);
  const { rows, blocked } = rewindRows(staged, steps);
  if (blocked.length > 0) left.add(path);
  if (differingKeys(rows, staged).length === 0) return;
  wanted.set(path, differingKeys(rows, steps[0]!.before).length === 0 ? original : restage(store, now, staged, rows));
}

function planRefs(draft: Draft, path: string, changes: readonly Change[]): void {
  const { store, now, original, first, wanted, left } = draft;
  const { gitFolder } = changes[0]!.git!;
  const from = readRefs(store, now.get(path));
  const steps = changes.map(({ before, after }) => ({
    before: readRefs(store, before),
    after: readRefs(store, after),
  }));
  const { rows: to, blocked } = rewindRows(from, steps);
  const others = branchesOfOthers(gitFolder, first.gitFolder);
  const set = (name: string, id: string | undefined): unknown =>
    id === undefined ? to.delete(name) : to.set(name, id);

  for (const name of new Set([...blocked, ...differingKeys(from, to)])) {
    const file = `${gitFolder}/${name.startsWith(STASHED) ? 'refs/stash' : name}`;
    const isOthers = others.has(name) && from.has(name);
    if (draft.isForced(file)) set(name, steps[0]!.before.get(name));
    else if (isOthers || !draft.isChosen(file)) set(name, from.get(name));
    if (draft.isChosen(file) && !draft.isForced(file) && (isOthers || blocked.includes(name))) left.add(file);
  }
  // The stash's entries are the lines of its log, which goes back with the ref or not at all.
  const stashLog = `${gitFolder}/logs/refs/stash`;
  if (draft.isForced(`${gitFolder}/refs/stash`)) wanted.set(stashLog, original.get(stashLog));
  if (left.delete(stashLog) && !draft.isForced(`${gitFolder}/refs/stash`)) {
    left.add(`${gitFolder}/refs/stash`);
    for (const name of differingKeys(from, to))
      if (name === 'refs/stash' || name.startsWith(STASHED)) set(name, from.get(name));
  }
  if (now.has(path) && differingKeys(from, to).length === 0) return;

  // git cannot set a ref in a repository that is broken or gone.
  const comeWithFiles = !now.has(path) || differingKeys(to, readRefs(store, original.get(path))).length === 0;
  draft.refUpdates.push({ gitFolder, from, to, comeWithFiles });
  if (!comeWithFiles) return;
  const files = new Set([...original.keys(), ...now.keys(), ...draft.timeline.changes.keys()]);
  for (const file of files) {
    const git = isInside(file, gitFolder) ? gitFileAt(file, first.roots) : undefined;
    if (git?.role !== 'ref' || git.gitFolder !== gitFolder) continue;
    wanted.set(file, original.has(path) ? original.get(file) : draft.timeline.changes.get(file)?.[0]!.before);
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
    if (git?.role !== 'object' || (now.has(path) && /\/info\/|multi-pack-index$/.test(path))) continue;
    if (needAll.has(git.gitFolder) || (draft.isChosen(path) && (now.has(path) || timeline.changes.has(path))))
      wanted.set(path, entry);
  }
}

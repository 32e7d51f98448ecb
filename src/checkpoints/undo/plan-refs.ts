// The refs in a plan. Each goes back by itself, so the person's own commits, branches and stashes stay.
import { existsSync, readdirSync } from 'node:fs';
import { isInside } from '../../policy/paths.js';
import { readRecord } from '../../workspace/worktree-records.js';
import type { Change } from '../changes/changes.js';
import { gitFileAt } from '../changes/git-files.js';
import { differingKeys, pathOfRef, readRefs, type Refs, STASHED } from '../changes/refs.js';
import { isSame } from '../store/entry.js';
import type { Draft } from './draft.js';
import { rewindRows } from './rewind.js';

/** `path` is that of a repository's list of refs, and `changes` are the calls' changes to it. `own` are the git folders whose branches may move. */
export function planRefs(draft: Draft, path: string, changes: readonly Change[], own: readonly string[]): void {
  const { store, now, original, timeline, left } = draft;
  const { gitFolder } = changes[0]!.git!;
  const from = readRefs(store, now.get(path));
  const steps = changes.map(({ before, after }) => ({
    before: readRefs(store, before),
    after: readRefs(store, after),
  }));
  const { rows, blocked } = rewindRows(from, steps);
  const inUse = branchesInUse(gitFolder, own, draft);
  const set = (name: string, id: string | undefined): unknown =>
    id === undefined ? rows.delete(name) : rows.set(name, id);

  for (const name of new Set([...blocked, ...differingKeys(from, rows)])) {
    const file = pathOfRef(gitFolder, name);
    if (isPublished(name, file, from, draft)) {
      set(name, from.get(name));
      if (draft.isChosen(file)) draft.remoteRefs.push(file);
      draft.wanted.delete(`${gitFolder}/logs/${name}`);
      continue;
    }
    // An entry that the stash has lost can come back beside anyone's.
    const isOthers = from.has(name) && (inUse.has(name) || timeline.othersPaths.has(file));
    if (draft.isForced(file)) set(name, steps[0]!.before.get(name));
    else if (isOthers || !draft.isChosen(file)) set(name, from.get(name));
    if (draft.isChosen(file) && !draft.isForced(file) && (isOthers || blocked.includes(name))) left.add(file);
  }
  // The person has gone on from the branch that they are on, so they stay there.
  if (left.has(`${gitFolder}/${from.get('HEAD')}`)) set('HEAD', from.get('HEAD'));
  if (now.has(path) && differingKeys(from, rows).length === 0) return;

  const files = [...new Set([...original.keys(), ...now.keys(), ...timeline.changes.keys()])].filter((file) => {
    const git = isInside(file, gitFolder) ? gitFileAt(file, draft.first.roots) : undefined;
    return git?.role === 'ref' && git.gitFolder === gitFolder;
  });
  const isAsLeft = (file: string): boolean => {
    const last = timeline.changes.get(file)?.at(-1);
    return isSame(now.get(file), last ? last.after : original.get(file));
  };
  // git cannot set a ref in a repository that is broken or gone.
  const comeWithFiles =
    !now.has(path) || (differingKeys(rows, readRefs(store, original.get(path))).length === 0 && files.every(isAsLeft));
  draft.refUpdates.push({ gitFolder, from, to: inStashOrder(rows, steps[0]!.before), comeWithFiles });
  for (const file of comeWithFiles ? files : []) {
    draft.wanted.set(file, original.has(path) ? original.get(file) : timeline.changes.get(file)?.[0]!.before);
  }
}

/** Whether a ref records a push. To move it back would show the remote as it no longer is. */
function isPublished(name: string, file: string, now: Refs, draft: Draft): boolean {
  if (!name.startsWith('refs/remotes/') || !now.has(name) || draft.isForced(file)) return false;
  // A repository with a table of refs keeps no such log, so there a fetch counts too.
  return readRecord(`${file.slice(0, -name.length)}logs/${name}`)?.endsWith('\tupdate by push') ?? true;
}

/** The entries that the stash had at first go below those that it has gained since. */
function inStashOrder(rows: Refs, first: Refs): Refs {
  const oldest = [...first].filter(([name]) => name.startsWith(STASHED) && rows.has(name));
  return new Map([...oldest, ...rows]);
}

/** The branches that other worktrees are on, and those that someone is rebasing. Whoever works there moves them. */
function branchesInUse(shared: string, gitFolders: readonly string[], { timeline }: Draft): Set<string> {
  const records = `${shared}/worktrees`;
  const all = [shared, ...(existsSync(records) ? readdirSync(records).map((name) => `${records}/${name}`) : [])];
  const own = gitFolders.some((folder) => isInside(folder, shared)) ? gitFolders : [shared];
  const rebases = all.flatMap((folder) => ['merge', 'apply'].map((kind) => `${folder}/rebase-${kind}/head-name`));
  const files = [
    ...all.filter((folder) => !own.includes(folder)).map((folder) => `${folder}/HEAD`),
    ...rebases.filter((file) => !timeline.changes.has(file)),
  ];
  return new Set(files.flatMap((file) => readRecord(file)?.replace(/^ref: /, '') ?? []));
}

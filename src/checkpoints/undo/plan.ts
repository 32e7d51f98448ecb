// Works out what an undo has to change, and what it has to leave. It changes nothing in the workspace.
import { dirname } from 'node:path';
import { byPath, type Change } from '../changes/changes.js';
import { gitFileAt } from '../changes/git-files.js';
import { EMPTY_BLOB, EMPTY_TREE, type Entry, isSame } from '../store/entry.js';
import { databaseOf, type Draft, type RefUpdates } from './draft.js';
import { planGit } from './plan-git.js';
import { rewind } from './rewind.js';

export interface Plan {
  /** From what is there now to what is to be there. A folder comes before what it holds. */
  readonly changes: readonly Change[];
  readonly refUpdates: readonly RefUpdates[];
  /** What the calls changed and the undo leaves, because someone has changed it since. */
  readonly left: readonly string[];
  /** What the calls changed and the undo leaves, because it is now too large to keep or cannot be read. */
  readonly unkept: readonly string[];
  /** The refs that a push has moved. They stay, since the remote does. */
  readonly remoteRefs: readonly string[];
}

const FOLDER: Entry = { kind: 'folder', mode: 0o755, id: EMPTY_TREE };

export function planUndo(draft: Draft): Plan {
  const { timeline, now, wanted, left } = draft;
  for (const [path, changes] of timeline.changes) {
    const { role = 'state' } = changes[0]!.git ?? {};
    if (!draft.isChosen(path) || (role !== 'state' && role !== 'log')) continue;
    const { value, isBlocked } = rewind(now.get(path), changes, isSame);
    wanted.set(path, value);
    if (isBlocked && role !== 'log' && changes[0]!.before?.kind !== 'folder') left.add(path);
  }
  for (const path of timeline.othersPaths) {
    if (draft.isChosen(path) && gitFileAt(path, draft.first.roots) === undefined) left.add(path);
  }
  keepDatabasesWhole(draft);
  addListed(draft);
  planGit(draft);
  const unkept = leaveWhatIsNotKept(draft);
  makeWay(draft);

  const differs = (path: string): boolean => !isSame(now.get(path), wanted.get(path));
  const databases = new Set([...wanted.keys()].filter(differs).flatMap((path) => databaseOf(path) ?? []));
  // A program that has a database open would write its old log into it. New files are out of that program's reach.
  const renewed = new Set(
    [...now.keys()].filter((path) => databases.has(databaseOf(path) ?? path) && now.get(path)!.kind === 'file'),
  );
  for (const path of renewed) if (!wanted.has(path)) wanted.set(path, now.get(path));
  const changes = [...wanted]
    .filter(([path]) => differs(path) || renewed.has(path))
    .map(([path, after]) => ({ path, before: now.get(path), after, git: gitFileAt(path, draft.first.roots) }));
  return {
    changes: changes.sort(byPath),
    refUpdates: draft.refUpdates,
    remoteRefs: draft.remoteRefs,
    left: [...left].filter((path) => !unkept.includes(path)).sort(),
    unkept,
  };
}

/** SQLite keeps part of a database in files beside it. One with the log of another time would be corrupt. */
function keepDatabasesWhole({ timeline, original, now, wanted, left }: Draft): void {
  for (const database of new Set(
    [...timeline.changes.keys(), ...now.keys()].flatMap((path) => databaseOf(path) ?? []),
  )) {
    const [data, sharedMemory] = [[database, `${database}-wal`, `${database}-journal`], `${database}-shm`];
    if (!data.some((path) => wanted.has(path))) continue;
    const hasChangedSince = (path: string): boolean =>
      left.has(path) ||
      (!wanted.has(path) && now.get(path)?.id !== EMPTY_BLOB && !isSame(now.get(path), original.get(path)));
    const isBlocked = data.some(hasChangedSince);
    // Merely reading a database changes its shared memory, which SQLite can make anew.
    if (left.delete(sharedMemory)) wanted.set(sharedMemory, undefined);
    if (!isBlocked) continue;
    for (const path of [...data, sharedMemory]) {
      wanted.delete(path);
      left.delete(path);
    }
    left.add(database);
  }
}

/** What is missing under a listed folder comes back too, since that overwrites nothing. */
function addListed(draft: Draft): void {
  const { original, now, wanted, left, listed, timeline } = draft;
  if (listed.length === 0) return;
  for (const path of new Set([...original.keys(), ...now.keys(), ...timeline.changes.keys()])) {
    const entry =
      timeline.changes.has(path) && !original.has(path) ? timeline.changes.get(path)![0]!.before : original.get(path);
    const { role = 'state' } = gitFileAt(path, draft.first.roots) ?? {};
    if (entry?.kind === 'left-out' || (role !== 'state' && role !== 'log') || isUnknown(path, original)) continue;
    if (!draft.isForced(path) && !(draft.isChosen(path) && !now.has(path) && entry)) continue;
    wanted.set(path, entry);
    left.delete(path);
  }
}

/** The undo's own checkpoint could not bring these back. */
function leaveWhatIsNotKept({ now, wanted, left }: Draft): string[] {
  const unkept = [...wanted.keys(), ...left].filter(
    (path) => now.get(path)?.kind === 'left-out' || isUnknown(path, now),
  );
  for (const path of unkept) wanted.delete(path);
  for (const [path, entry] of wanted) if (entry?.kind === 'left-out') wanted.delete(path);
  return [...new Set(unkept)].sort();
}

/** Whether a path lies in a folder that a snapshot left out. */
function isUnknown(path: string, snapshot: ReadonlyMap<string, Entry>): boolean {
  if (snapshot.has(path) || path === '/') return false;
  return snapshot.get(dirname(path))?.kind === 'left-out' || isUnknown(dirname(path), snapshot);
}

/** A folder stays while it holds anything, and nothing is written through a file or a link that is in the way. */
function makeWay({ now, original, wanted, left }: Draft): void {
  const planned = (path: string): Entry | undefined => (wanted.has(path) ? wanted.get(path) : now.get(path));
  for (const [path, entry] of now) {
    if (entry.kind === 'refs' || planned(path) === undefined) continue;
    for (let folder = dirname(path); now.has(folder) && !holdsFiles(planned(folder)); folder = dirname(folder)) {
      if (wanted.get(folder) !== undefined) left.add(folder);
      wanted.delete(folder);
    }
  }
  for (const [path, entry] of [...wanted].sort(([first], [second]) => first.length - second.length)) {
    if (entry === undefined) continue;
    const missing: string[] = [];
    let folder = dirname(path);
    for (; planned(folder) === undefined && (original.has(folder) || now.has(folder)); folder = dirname(folder))
      missing.push(folder);
    if (holdsFiles(planned(folder) ?? FOLDER)) {
      for (const each of missing)
        wanted.set(each, [original.get(each), now.get(each)].find((one) => one?.kind === 'folder') ?? FOLDER);
    } else {
      wanted.delete(path);
      left.add(folder);
    }
  }
}

/** A folder that is left out can hold a file that was kept by itself. */
function holdsFiles(entry: Entry | undefined): boolean {
  return entry?.kind === 'folder' || entry?.kind === 'left-out';
}

import { isInside } from '../../policy/paths.js';
import { gitFileAt } from '../changes/git-files.js';
import type { Refs } from '../changes/refs.js';
import type { Checkpoint } from '../store/checkpoint.js';
import type { Entry } from '../store/entry.js';
import type { Store } from '../store/store.js';
import type { Timeline } from './timeline.js';

/** The refs of one repository, as they are and as they are to be. */
export interface RefUpdates {
  readonly gitFolder: string;
  readonly from: Refs;
  readonly to: Refs;
  /** Their files come back as they were, so git need not set them one by one. */
  readonly comeWithFiles: boolean;
}

/** A plan while it is being made. */
export class Draft {
  /** What is to be at each path. `undefined` removes it. */
  readonly wanted: Map<string, Entry | undefined> = new Map();
  readonly left: Set<string> = new Set();
  readonly remoteRefs: string[] = [];
  readonly refUpdates: RefUpdates[] = [];
  /** All that was there before the first call. */
  readonly original: ReadonlyMap<string, Entry>;

  constructor(
    readonly store: Store,
    /** The oldest of the checkpoints that are taken back. */
    readonly first: Checkpoint,
    readonly timeline: Timeline,
    readonly now: ReadonlyMap<string, Entry>,
    /** The paths that the person listed, if any. */
    readonly listed: readonly string[],
  ) {
    this.original = store.list(first.before);
  }

  isChosen(path: string): boolean {
    return this.listed.length === 0 || this.listed.some((each) => isInside(path, each));
  }

  /** A listed file goes back whoever has changed it, and so does all in a listed git folder. */
  isForced(path: string): boolean {
    return this.listed.some((each) => {
      const isGit = isInside(path, each) && gitFileAt(`${each}/HEAD`, this.first.roots) !== undefined;
      return isGit || each === path || databaseOf(path) === each;
    });
  }
}

/** The SQLite database that a file belongs beside, going by its name. */
export function databaseOf(path: string): string | undefined {
  return /^(.+)-(?:wal|shm|journal)$/s.exec(path)?.[1];
}

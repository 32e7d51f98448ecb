// Finds the checkpoints of a folder, for the commands that a person types.
import { UsageError } from '../common/errors.js';
import { isInside } from '../policy/paths.js';
import { concludedLate } from './changes/conclude.js';
import { distrustPrograms } from './git.js';
import { DEFAULT_LIMITS, type Limits } from './limits.js';
import type { Root } from './snapshot/roots.js';
import { Scanner } from './snapshot/scanner.js';
import type { Checkpoint } from './store/checkpoint.js';
import type { Store } from './store/store.js';

/** Those that hold this real path. Of a checkout and a worktree nested in it, the inner one is meant. */
export function checkpointsAt(all: readonly Checkpoint[], folder: string): Checkpoint[] {
  const depthOf = ({ roots }: Checkpoint): number =>
    Math.max(0, ...roots.filter((root) => !root.isGit && isInside(folder, root.path)).map(({ path }) => path.length));
  const deepest = all.reduce((depth, each) => Math.max(depth, depthOf(each)), 1);
  return all.filter((each) => depthOf(each) === deepest);
}

/** The start of an id will do. */
export function checkpointWithId(all: readonly Checkpoint[], id: string): Checkpoint {
  const [found, rival] = id.length < 4 ? [] : all.filter((each) => each.id.startsWith(id));
  if (rival !== undefined) throw new UsageError(`several checkpoints start with "${id}": give more of the id`);
  if (found === undefined)
    throw new UsageError(
      `there is no checkpoint "${id}"; ${/^[\da-f]+$/.test(id) ? '"acp-broker checkpoints" lists them' : 'a path goes after "--"'}`,
    );
  return found;
}

/** Looks at the disk as it is now, with the eyes of some earlier checkpoints: what they kept is not left out. */
export class Present {
  readonly scanner: Scanner;
  /** The checkpoints that `ended` has ended. The store still has them as open. */
  readonly endedHere: Set<Checkpoint> = new Set();

  constructor(
    private readonly store: Store,
    checkpoints: readonly Checkpoint[],
  ) {
    distrustPrograms(checkpoints.flatMap(({ roots }) => roots.map(({ path }) => path)));
    const largest = (key: keyof Limits): number =>
      checkpoints.reduce((most, { limits }) => Math.max(most, limits[key]), 0);
    const limits = { ...DEFAULT_LIMITS, maxSize: largest('maxSize'), maxFileSize: largest('maxFileSize') };
    this.scanner = new Scanner(
      store,
      limits,
      checkpoints.flatMap(({ kept }) => kept),
    );
  }

  async snapshot(roots: readonly Root[]): Promise<string> {
    return (await this.scanner.snapshot(roots, 'after')).tree;
  }

  /** The checkpoint as it is, or if its call has not been seen to end, as if that ended now. */
  async ended(checkpoint: Checkpoint): Promise<Checkpoint> {
    if (checkpoint.after !== undefined) return checkpoint;
    const ended = concludedLate(this.store, checkpoint, await this.snapshot(checkpoint.roots));
    this.endedHere.add(ended);
    return ended;
  }
}

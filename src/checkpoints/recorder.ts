// Takes the checkpoints of one workspace. It blocks on the disk, so it runs on a thread of its own.
import { isDeepStrictEqual } from 'node:util';
import { isInside } from '../policy/paths.js';
import { checkoutOf, realOrUndefined } from '../workspace/worktree-records.js';
import { concluded, concludedLate, isOrphan } from './changes/conclude.js';
import { distrustPrograms } from './git.js';
import type { Limits } from './limits.js';
import { maskedCall } from './secrets.js';
import { type Reach, rootsBeyond } from './snapshot/beyond.js';
import { stillKept } from './snapshot/rebuildable.js';
import { gitFolderOf, type Root, rootsAdded, rootsOf } from './snapshot/roots.js';
import { Scanner, type Snapshot, type Unkept } from './snapshot/scanner.js';
import {
  type Checkpoint,
  commitOf,
  markSeen,
  newCheckpointId,
  readCheckpoints,
  removeCheckpoint,
  saveCheckpoint,
} from './store/checkpoint.js';
import { whileWriting } from './store/locks.js';
import { keepWithinBounds } from './store/prune.js';
import { Store } from './store/store.js';

export interface Workspace {
  readonly store: string;
  readonly cwd: string;
  /** The other folders that the session may write. */
  readonly folders: readonly string[];
  readonly limits: Limits;
}

export interface CallToKeep extends Reach, Pick<Checkpoint, 'session' | 'turn' | 'call'> {
  /** The checkpoint that was taken for this very call at an earlier entry. */
  readonly earlier?: string | undefined;
}

export interface Begun {
  readonly id: string;
  readonly unkept: readonly Unkept[];
}

interface Open {
  readonly checkpoint: Checkpoint;
  readonly commit: string;
  readonly mayGoOn: boolean;
  /** For the time between calls: the snapshot that the next call began with. */
  endedAt?: string;
}

/** The bounds are checked whenever this share of the space has been written. */
const CHECK_SHARE = 1 / 20;
const MAX_NAMED = 20;
const FULL = 'the store is full of checkpoints that hold lost work. See "acp-broker checkpoints --help"';

export class Recorder {
  readonly #store: Store;
  readonly #limits: Limits;
  readonly #cwd: string;
  readonly #roots: readonly Root[];
  readonly #gitFolder: string | undefined;
  /** For each session with added folders, all its roots as of its last call. */
  readonly #widened: Map<string, readonly Root[]> = new Map();
  readonly #open: Map<string, Open> = new Map();
  /** The sessions in which a call may have left a job running. */
  readonly #withJobs: Set<string> = new Set();
  /** The files that the calls of the running turns have made. */
  readonly #fresh: Set<string> = new Set();
  #scanner: Scanner | undefined;
  #lastTime = 0;
  #isFull = false;

  /** The roots are fixed now, before a command can put a link in the place of one. */
  constructor({ store, cwd, folders, limits }: Workspace) {
    this.#store = new Store(store);
    this.#limits = limits;
    this.#cwd = realOrUndefined(cwd) ?? cwd;
    this.#roots = rootsOf([cwd, ...folders]);
    const top = checkoutOf(cwd);
    this.#gitFolder = top && gitFolderOf(top);
    distrustPrograms(this.#roots.map(({ path }) => path));
  }

  /** The first checkpoint of a session, which does the copying. It also ends those that a killed broker left open. */
  async open(session: string): Promise<void> {
    const earlier = await whileWriting(this.#store, async () => {
      const all = readCheckpoints(this.#store);
      this.#scanner ??= this.#newScanner(all);
      const { tree } = await this.#snapshot(this.#roots, 'after');
      const opening = this.#new({ session, turn: '', call: 'the session opened', kind: 'opening' }, this.#roots, tree);
      saveCheckpoint(this.#store, concluded(this.#store, opening, tree));
      for (const orphan of all.filter((each) => each.cwd === this.#cwd && isOrphan(this.#store, each))) {
        saveCheckpoint(
          this.#store,
          concludedLate(this.#store, orphan, (await this.#snapshot(orphan.roots, 'after')).tree),
        );
      }
      return all;
    });
    await this.#checkBounds(earlier);
  }

  async begin({ session, turn, call, earlier, ...reach }: CallToKeep): Promise<Begun> {
    if (this.#roots.length === 0) throw new Error("the session's folder is not on the broker's disk");
    const begun = await whileWriting(this.#store, async (): Promise<Begun> => {
      const own = [...this.#roots, ...rootsAdded(this.#roots, reach.folders ?? [])];
      this.#widened.set(session, own);
      distrustPrograms(own.map(({ path }) => path));
      const whole = await this.#snapshot(own, 'before');
      for (const gap of this.#gapsIn(session)) gap.endedAt ??= await this.#treeOf(gap, own, whole.tree);
      const isLeftOut = (path: string): boolean =>
        !this.#scanner!.covers(own, path) && !whole.unkept.some((each) => isInside(path, each.path));
      const roots = [...own, ...rootsBeyond(own, reach, isLeftOut)];
      const { tree, unkept } = roots.length === own.length ? whole : await this.#snapshot(roots, 'before');

      const known = this.#open.get(earlier ?? '')?.checkpoint;
      const scope = reach.isEdit && reach.isComplete ? reach.paths : undefined;
      if (known?.before === tree && String(known.paths) === String(scope)) return { id: known.id, unkept };
      const named = scope || reach.paths.length === 0 ? undefined : reach.paths.slice(0, MAX_NAMED);
      const about = { session, turn, call: maskedCall(call, this.#cwd), paths: scope, named };
      const addedGitFolders = reach.folders?.flatMap((folder) => gitFolderOf(folder) ?? []);
      const checkpoint = this.#new({ ...about, addedGitFolders, kind: 'call' }, roots, tree);
      this.#start(checkpoint, reach.mayGoOn);
      return { id: checkpoint.id, unkept };
    });
    if (this.#isFull || this.#store.written > this.#limits.maxSize * CHECK_SHARE) await this.#checkBounds();
    if (!this.#isFull) return begun;
    this.discard(begun.id);
    throw new Error(FULL);
  }

  /** Looks at what went between the last call and the one that has just begun, which need not wait for that. */
  async endGap(session: string): Promise<Checkpoint[]> {
    const gaps = this.#gapsIn(session).filter(({ endedAt }) => endedAt !== undefined);
    return gaps.length === 0
      ? []
      : whileWriting(this.#store, () => gaps.flatMap((gap) => this.#end(gap, gap.endedAt!)));
  }

  /**
   * These calls of a session are over. Gives the checkpoints that found a large loss. A process that a call has left
   * behind may delete things later, so the time until the next call gets a checkpoint too.
   */
  async finish(session: string, ids: readonly string[], isTurnOver: boolean = false): Promise<Checkpoint[]> {
    const ending = [...this.#gapsIn(session), ...ids.flatMap((id) => this.#open.get(id) ?? [])];
    if (ending.length === 0) return [];
    const losses = await whileWriting(this.#store, async () => {
      const own = this.#widened.get(session) ?? this.#roots;
      const { tree } = await this.#snapshot(own, 'after');
      const ended: Checkpoint[] = [];
      for (const open of ending) ended.push(...this.#end(open, open.endedAt ?? (await this.#treeOf(open, own, tree))));
      if (ending.some(({ mayGoOn }) => mayGoOn)) this.#withJobs.add(session);
      if ((!isTurnOver || this.#withJobs.has(session)) && this.#openIn(session).length === 0) {
        const { turn } = ending.at(-1)!.checkpoint;
        this.#start(this.#new({ session, turn, call: 'between calls', kind: 'background' }, own, tree), false);
      }
      return ended;
    });
    if (isTurnOver) this.#fresh.clear();
    this.#scanner!.keepOnly([...this.#roots, ...[...this.#widened.values()].flat()]);
    if (this.#store.written > this.#limits.maxSize * CHECK_SHARE) await this.#checkBounds();
    return losses;
  }

  /** The session has closed. */
  async close(session: string): Promise<void> {
    const calls = this.#openIn(session).filter(({ checkpoint }) => checkpoint.kind === 'call');
    await this.finish(
      session,
      calls.map(({ checkpoint }) => checkpoint.id),
      true,
    );
    this.#withJobs.delete(session);
    this.#widened.delete(session);
    for (const { checkpoint } of this.#openIn(session)) this.discard(checkpoint.id);
  }

  /** Its call did not run. */
  discard(id: string): void {
    if (this.#open.delete(id)) removeCheckpoint(this.#store, id);
  }

  heartbeat(): void {
    for (const id of this.#open.keys()) markSeen(this.#store, id);
  }

  #snapshot(roots: readonly Root[], moment: 'before' | 'after'): Promise<Snapshot> {
    this.#scanner ??= this.#newScanner(readCheckpoints(this.#store));
    return this.#scanner.snapshot(roots, moment);
  }

  /** The present state of an open checkpoint's roots. `tree` is that of `roots`, which most often are the same. */
  async #treeOf({ checkpoint }: Open, roots: readonly Root[], tree: string): Promise<string> {
    return isDeepStrictEqual(checkpoint.roots, roots) ? tree : (await this.#snapshot(checkpoint.roots, 'after')).tree;
  }

  #newScanner(all: readonly Checkpoint[]): Scanner {
    return new Scanner(this.#store, this.#limits, stillKept(all.findLast(({ cwd }) => cwd === this.#cwd)?.kept ?? []));
  }

  #new(
    about: Pick<Checkpoint, 'session' | 'turn' | 'call' | 'kind' | 'paths' | 'named' | 'addedGitFolders'>,
    roots: readonly Root[],
    before: string,
  ): Checkpoint {
    const time = (this.#lastTime = Math.max(Date.now(), this.#lastTime + 1));
    const kept = [...this.#scanner!.rebuildable.kept];
    const place = { cwd: this.#cwd, roots, gitFolder: this.#gitFolder, kept, limits: this.#limits };
    return { id: newCheckpointId(), time, pid: process.pid, ...about, ...place, before };
  }

  #start(checkpoint: Checkpoint, mayGoOn: boolean): void {
    this.#open.set(checkpoint.id, { checkpoint, commit: saveCheckpoint(this.#store, checkpoint), mayGoOn });
  }

  /** Gives the checkpoint if it found a loss. */
  #end({ checkpoint, commit }: Open, after: string): Checkpoint[] {
    // An undo, or `checkpoints forget`, may have got there first.
    if (!this.#open.delete(checkpoint.id) || commitOf(this.#store, checkpoint.id) !== commit) return [];
    const ended = concluded(this.#store, checkpoint, after, this.#fresh);
    for (const { path, change } of ended.changed!) if (change === 'added') this.#fresh.add(path);
    if (ended.kind === 'background' && ended.changeCount === 0) removeCheckpoint(this.#store, ended.id);
    else saveCheckpoint(this.#store, ended);
    return ended.loss?.isLarge ? [ended] : [];
  }

  #gapsIn(session: string): Open[] {
    return this.#openIn(session).filter(({ checkpoint }) => checkpoint.kind === 'background');
  }

  #openIn(session: string): Open[] {
    return [...this.#open.values()].filter(({ checkpoint }) => checkpoint.session === session);
  }

  async #checkBounds(all: readonly Checkpoint[] = readCheckpoints(this.#store)): Promise<void> {
    this.#store.written = 0;
    this.#isFull = !(await keepWithinBounds(this.#store, this.#limits, all));
  }
}

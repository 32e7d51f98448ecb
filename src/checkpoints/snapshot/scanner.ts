// The second half of a snapshot: copies what the survey found changed into the store.
import { closeSync, constants, fstatSync, openSync, readlinkSync } from 'node:fs';
import { holdsHome } from '../../common/holds-home.js';
import { codeOf } from '../../common/errors.js';
import { isInside, segmentsOf } from '../../policy/paths.js';
import { realOrUndefined } from '../../workspace/worktree-records.js';
import { listRefs } from '../changes/refs.js';
import type { Limits } from '../limits.js';
import { encodeTree, type NamedEntry, REFS } from '../store/entry.js';
import { pruneStamp } from '../store/prune.js';
import type { Store } from '../store/store.js';
import { type LeftOut, Node } from './node.js';
import { RebuildableFolders } from './rebuildable.js';
import type { Root } from './roots.js';
import { leaveOut, Survey } from './survey.js';

/** Something that a call could destroy for good. */
export interface Unkept {
  readonly path: string;
  readonly why: Exclude<LeftOut, 'rebuildable' | 'foreign'>;
}

export interface Snapshot {
  readonly tree: string;
  readonly unkept: readonly Unkept[];
}

const MAX_PASSES = 4;
const MAX_OTHER_CHECKOUTS = 4;
const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
const MOVED = ['ENOENT', 'ENOTDIR', 'ELOOP', 'EINVAL', 'ENXIO'];
const NOTHING = Buffer.alloc(0);

/** Takes snapshots of one workspace, each at the cost of a look at every file and a copy of those that changed. */
export class Scanner {
  readonly rebuildable: RebuildableFolders;
  readonly #store: Store;
  readonly #limits: Limits;
  readonly #roots: Map<string, Node> = new Map();
  /** What is left out in each folder that has anything, at any depth. */
  readonly #unkept: WeakMap<Node, readonly Unkept[]> = new WeakMap();
  #pruneStamp = '';
  #isUnsteady = false;

  constructor(store: Store, limits: Limits, kept: Iterable<string>) {
    this.#store = store;
    this.#limits = limits;
    this.rebuildable = new RebuildableFolders(kept);
  }

  /** Call only while writing to the store. Throws unless the snapshot is whole. */
  async snapshot(roots: readonly Root[], moment: 'before' | 'after'): Promise<Snapshot> {
    this.#forgetPruned();
    const nodes = roots.map((root) => this.#nodeOf(root));
    let entries: NamedEntry[] = [];
    // What moves during a pass, as objects do while git repacks them, could be missed in both places.
    for (let pass = 0; pass === 0 || (this.#isUnsteady && pass < MAX_PASSES); pass++) {
      this.#survey(nodes, moment);
      entries = await this.#entriesOf(nodes);
    }
    return { tree: this.#store.put('tree', encodeTree(entries)), unkept: this.#unkeptIn(nodes) };
  }

  /** Whether a path lies in one of these roots, and in no folder that the last snapshot left out. */
  covers(roots: readonly Root[], path: string): boolean {
    const root = roots.find((each) => isInside(path, each.path));
    let node = root && this.#roots.get(root.path);
    if (node === undefined) return false;
    for (const name of segmentsOf(path.slice(node.path.length))) {
      if (node?.leftOut !== undefined) return false;
      node = node?.children?.find((child) => child.name === name);
    }
    return true;
  }

  /** Lets go of what is remembered of all other roots, but for a few checkouts: commands come back to those. */
  keepOnly(roots: readonly Root[]): void {
    const others = [...this.#roots.values()].filter(({ path }) => !roots.some((root) => root.path === path));
    const checkouts = others.filter(({ isCheckout, isInGit }) => isCheckout || isInGit).slice(-MAX_OTHER_CHECKOUTS);
    for (const node of others) if (!checkouts.includes(node)) this.#roots.delete(node.path);
  }

  #nodeOf({ path, isGit }: Root): Node {
    if (!this.#roots.has(path)) this.#roots.set(path, new Node(path, path, isGit === true));
    return this.#roots.get(path)!;
  }

  #survey(roots: readonly Node[], moment: 'before' | 'after'): void {
    const store = realOrUndefined(this.#store.folder) ?? this.#store.folder;
    do {
      const survey = new Survey(this.#limits, this.rebuildable, moment === 'after');
      for (const root of roots) {
        const why = holdsHome(root.path)
          ? 'home'
          : isInside(store, root.path) || isInside(root.path, store)
            ? 'store'
            : undefined;
        if (why === undefined) survey.visitRoot(root);
        else leaveOut(Object.assign(root, { kind: 'folder' }), why);
      }
      this.#isUnsteady = survey.sawMove;
    } while (this.rebuildable.decide());
  }

  async #entriesOf(nodes: readonly Node[]): Promise<NamedEntry[]> {
    const entries: NamedEntry[] = [];
    for (const node of nodes) {
      if (node.kind !== 'none' && node.id === undefined) node.id = await this.#put(node);
      const { name, kind, mode, id, leftOut } = node;
      if (kind === 'none' || id === undefined) continue;
      entries.push(
        leftOut ? { name, kind: 'left-out', mode: 0, id } : { name, kind, mode: kind === 'link' ? 0 : mode, id },
      );
    }
    return entries;
  }

  /** Gives no id for a file that has gone. */
  async #put(node: Node): Promise<string | undefined> {
    if (node.leftOut !== undefined) return this.#store.put('blob', NOTHING);
    if (node.kind !== 'folder') return this.#putFile(node);
    const entries = await this.#entriesOf(node.children!);
    const refs = node.isInGit ? this.#refsOf(node, entries) : undefined;
    if (refs !== undefined) entries.push({ name: REFS, kind: 'refs', mode: 0, id: refs });
    this.#unkept.set(node, this.#unkeptIn(node.children!));
    return this.#store.put('tree', encodeTree(entries));
  }

  async #putFile(node: Node): Promise<string | undefined> {
    let source: Buffer | number;
    try {
      source = node.kind === 'link' ? readlinkSync(node.onDisk, 'buffer') : openSync(node.onDisk, READ_FLAGS);
    } catch (error) {
      if (MOVED.includes(codeOf(error) ?? '')) return this.#moved(node);
      if (codeOf(error) !== 'EACCES' && codeOf(error) !== 'EPERM') throw error;
      leaveOut(node, 'unreadable');
      return this.#put(node);
    }
    if (typeof source !== 'number') return this.#store.put('blob', source);
    try {
      const stats = fstatSync(source);
      if (!stats.isFile() || !isOpenAt(source, node)) return this.#moved(node);
      const id = await this.#store.putFile(source, stats.size);
      // A database that was written meanwhile may not match its journal.
      if (fstatSync(source).ctimeMs !== node.ctimeMs) this.#readAgain(node);
      return id;
    } catch (error) {
      if (error instanceof RangeError) return this.#moved(node);
      throw error;
    } finally {
      closeSync(source);
    }
  }

  #moved(node: Node): undefined {
    this.#readAgain(node);
    node.kind = 'none';
  }

  #readAgain(node: Node): void {
    this.#isUnsteady = true;
    node.isSettled = false;
  }

  #refsOf(folder: Node, entries: readonly NamedEntry[]): string | undefined {
    if (!['HEAD', 'objects'].every((part) => entries.some(({ name }) => name === part))) return undefined;
    // Editors rewrite the index all the time.
    const state = entries.map(({ name, id }) => (name === 'index' ? '' : id)).join();
    if (folder.refs?.state !== state) {
      const listing = listRefs(folder.path);
      folder.refs = { state, id: listing === undefined ? undefined : this.#store.put('blob', Buffer.from(listing)) };
    }
    return folder.refs.id;
  }

  #unkeptIn(nodes: readonly Node[]): Unkept[] {
    return nodes.flatMap((node) => {
      const { path, kind, leftOut: why } = node;
      if (kind === 'none' || why === 'rebuildable' || why === 'foreign') return [];
      return why === undefined ? (kind === 'folder' && this.#unkept.get(node)) || [] : [{ path, why }];
    });
  }

  /** Another broker may have evicted the last checkpoint that held what this one remembers as stored. */
  #forgetPruned(): void {
    const stamp = pruneStamp(this.#store);
    if (stamp === this.#pruneStamp) return;
    const check = (node: Node): boolean => {
      const holdsAll = (node.children ?? []).map(check).every(Boolean);
      if (!holdsAll || (node.id !== undefined && !this.#store.has(node.id))) node.id = undefined;
      if (node.id === undefined) node.refs = undefined;
      return node.id !== undefined || node.kind === 'none';
    };
    this.#roots.forEach(check);
    this.#pruneStamp = stamp;
  }
}

/** A confined command could swap a folder for a link to the home, and so have a secret copied for it. */
function isOpenAt(descriptor: number, { onDisk }: Node): boolean {
  return (
    process.platform !== 'linux' || readlinkSync(`/proc/self/fd/${descriptor}`, 'buffer').equals(Buffer.from(onDisk))
  );
}

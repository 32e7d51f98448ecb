// The first half of a snapshot: looks at every file, reads none, and finds what is too large before anything is copied.
import { lstatSync, type Stats } from 'node:fs';
import { codeOf } from '../../common/errors.js';
import { under } from '../../policy/paths.js';
import { namesIn } from '../file-names.js';
import type { Limits } from '../limits.js';
import { type LeftOut, Node } from './node.js';
import { mayBeRebuildable, type RebuildableFolders } from './rebuildable.js';

/** The most files in one snapshot. Each weighs its share of the bound on top of its size. */
const MAX_ENTRIES = 300_000;
/** So many files that are too large make their folder so. Each costs the sandbox a mount. */
const MAX_LARGE_FILES = 20;
const REWEIGH_MS = 60_000;
/** The kernel stamps files from a coarse clock, and some disks keep only every other second. */
const [SETTLED_MS, SETTLED_ROUNDED_MS] = [25, 2100];
/** git touches a pack whenever it would write one of its objects again. A large one is not read again for that. */
const LARGE_PACK_BYTES = 32 * 1024 * 1024;
const LOOSE_OBJECTS = /\/objects\/[\da-f]{2}$/;
const IF_THERE = { throwIfNoEntry: false } as const;

export class Survey {
  /** A file went between the listing of its folder and the look at it. It may be elsewhere now. */
  sawMove: boolean = false;
  readonly #budget: number;
  readonly #now: number = Date.now();

  constructor(
    private readonly limits: Limits,
    private readonly rebuildable: RebuildableFolders,
    /** Whether to notice damage to a loose git object. Before a call there is no need: the good copy is kept. */
    private readonly checksObjects: boolean,
  ) {
    this.#budget = limits.maxSize / 2;
  }

  /** Brings a root and all that it holds up to date. What has to be stored is left with no id. */
  visitRoot(root: Node): void {
    this.#visit(root, '', true);
  }

  /** `top` is the checkout that the node lies in. Says whether its folder has to be stored anew. */
  #visit(node: Node, top: string, isRoot: boolean): boolean {
    const { kind, leftOut } = node;
    const stats = statsOf(node);
    const isTouched = this.#note(node, stats);
    if (stats === undefined && !isRoot) this.sawMove = true;
    if (node.kind === 'folder') {
      this.#visitFolder(node, stats!, top, isRoot, isTouched);
    } else if (isTouched) {
      const isLarge = node.size > (node.isInGit ? this.#budget : Math.min(this.#budget, this.limits.maxFileSize));
      node.children = node.id = undefined;
      node.leftOut = isLarge ? 'large' : undefined;
      node.weight = isLarge ? this.#budget / MAX_LARGE_FILES : node.size + this.#budget / MAX_ENTRIES;
    }
    if (node.kind !== kind || node.leftOut !== leftOut) node.id = undefined;
    return node.kind !== kind || (node.id === undefined && node.kind !== 'none');
  }

  /** Takes on what the disk says of a node, and says whether it may have changed. */
  #note(node: Node, stats: Stats | undefined): boolean {
    if (stats === undefined) {
      Object.assign(node, { kind: 'none', size: 0, isSettled: false });
      return true;
    }
    const { ino, size, ctimeMs } = stats;
    const mode = stats.mode & 0o7777;
    const isAlike = ino === node.inode && size === node.size && mode === node.mode && node.kind !== 'none';
    if (isAlike && node.isSettled && ctimeMs === node.ctimeMs) return false;
    if (isAlike && node.isInGit && size > LARGE_PACK_BYTES && node.name.endsWith('.pack')) return false;

    node.kind = stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : stats.isSymbolicLink() ? 'link' : 'none';
    node.inode = ino;
    node.size = size;
    node.mode = mode;
    node.ctimeMs = ctimeMs;
    node.isSettled = this.#now - ctimeMs > (ctimeMs % 1000 === 0 ? SETTLED_ROUNDED_MS : SETTLED_MS);
    return true;
  }

  #visitFolder(folder: Node, stats: Stats, outerTop: string, isRoot: boolean, isTouched: boolean): void {
    const mayBeLeftOut = !isRoot && !folder.isInGit && mayBeRebuildable(folder.name);
    if (mayBeLeftOut && this.rebuildable.isLeftOut(folder.path, outerTop, isTouched))
      return leaveOut(folder, 'rebuildable');
    if (!isTouched) {
      if (folder.leftOut === 'large' && this.#now < folder.reweighAt) return;
      if (!this.checksObjects && folder.isInGit && folder.id !== undefined && LOOSE_OBJECTS.test(folder.path)) return;
    }
    if ((isTouched || folder.children === undefined) && !this.#list(folder, stats)) return;

    const top = folder.isCheckout ? folder.path : outerTop;
    // A project sheds its largest parts. Any other folder does so only if one part is most of it.
    const isProject = isRoot && (folder.isCheckout || folder.isInGit);
    folder.leftOut = undefined;
    folder.weight = this.#budget / MAX_ENTRIES;
    for (const child of folder.children!) {
      if (this.#visit(child, top, false)) folder.id = undefined;
      folder.weight += child.weight;
      if (folder.weight > this.#budget * 2 && !isProject) break;
    }
    if (folder.weight > this.#budget) this.#shed(folder, isProject);
  }

  #list(folder: Node, stats: Stats): boolean {
    try {
      const known = new Map(folder.children?.map((child) => [child.name, child]));
      const names = namesIn(folder.onDisk);
      // A folder that can be listed but not entered would seem to hold nothing.
      lstatSync(Buffer.concat([Buffer.from(folder.onDisk), Buffer.from('/.')]));
      folder.children = names.map(
        (name) => known.get(name) ?? new Node(name, under(folder.path, name), folder.isInGit || name === '.git'),
      );
      folder.isCheckout = names.includes('.git');
      folder.id = undefined;
      return true;
    } catch (error) {
      // A container's volume often belongs to another user. What the user cannot read there, they cannot delete.
      const isForeign = codeOf(error) === 'EACCES' && stats.uid !== process.getuid?.();
      if (codeOf(error) === 'ENOENT') this.sawMove = true;
      leaveOut(folder, isForeign ? 'foreign' : 'unreadable');
      return false;
    }
  }

  #shed(folder: Node, isProject: boolean): void {
    const heaviest = folder.children!.toSorted((first, second) => second.weight - first.weight);
    const spare = isProject
      ? heaviest.slice(0, MAX_LARGE_FILES)
      : heaviest.filter(({ weight }) => weight * 2 > folder.weight);
    const isWeighedWhole = isProject || folder.weight <= this.#budget * 2;
    for (const child of isWeighedWhole ? spare : []) {
      if (folder.weight <= this.#budget) break;
      folder.weight -= child.weight;
      this.#leaveOutAsLarge(child);
    }
    folder.id = undefined;
    if (folder.weight > this.#budget) this.#leaveOutAsLarge(folder);
  }

  #leaveOutAsLarge(node: Node): void {
    leaveOut(node, 'large');
    node.reweighAt = this.#now + REWEIGH_MS;
  }
}

export function leaveOut(node: Node, why: LeftOut): void {
  if (node.leftOut !== why) node.id = undefined;
  node.leftOut = why;
  node.children = undefined;
  node.weight = 0;
}

function statsOf(node: Node): Stats | undefined {
  try {
    return lstatSync(node.onDisk, IF_THERE);
  } catch (error) {
    if (codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

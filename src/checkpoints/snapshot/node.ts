import { onDisk } from '../file-names.js';

/** Why a file or folder is not in a snapshot. Only what is `rebuildable` or `foreign` may change with no prompt. */
export type LeftOut = 'rebuildable' | 'foreign' | 'large' | 'unreadable' | 'home' | 'store';

/** A file or folder as it was last seen. One whose times have not changed since is not read again. */
export class Node {
  readonly onDisk: string | Buffer;
  /** `none` is for what is missing, and for sockets, pipes and devices, which hold nothing. */
  kind: 'file' | 'link' | 'folder' | 'none' = 'none';
  mode: number = 0;
  inode: number = 0;
  size: number = 0;
  ctimeMs: number = 0;
  /** It last changed so long before it was seen that another change would show in its times. */
  isSettled: boolean = false;
  /** Its object in the store. Absent while it, or something in it, has yet to be stored. */
  id: string | undefined = undefined;
  children: Node[] | undefined = undefined;
  /** The folder holds a `.git`. */
  isCheckout: boolean = false;
  leftOut: LeftOut | undefined = undefined;
  /** What it counts towards the bound on one snapshot, with all that it holds. */
  weight: number = 0;
  /** When a folder that was too large is next weighed. */
  reweighAt: number = 0;
  /** For a git folder: the list of its refs, and the state of the folder that it was made from. */
  refs: { readonly state: string; readonly id: string | undefined } | undefined = undefined;

  constructor(
    readonly name: string,
    readonly path: string,
    /** It is a git folder, or lies in one. */
    readonly isInGit: boolean,
  ) {
    this.onDisk = onDisk(path);
  }
}

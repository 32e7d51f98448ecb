import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Job } from '../layout/job.js';
import { branchesOfOthers, sharedGitFolders } from './access.js';
import { PackedRefsCopy, unpack } from './packed-refs.js';

/** The refs that one command in a linked worktree shares with other checkouts. */
export class SharedRefs {
  readonly #packed: readonly PackedRefsCopy[];

  /** `usesRerere` is git's setting. It keeps resolved conflicts in a folder that has to exist to be mounted. */
  constructor(
    private readonly job: Job,
    usesRerere: boolean,
  ) {
    const shared = job.writes ? sharedGitFolders(job).filter((common) => !job.lifted.includes(common)) : [];
    this.#packed = shared.map(
      (common, index) => new PackedRefsCopy(common, join(job.supplies, `packed-refs-${index}`)),
    );
    for (const common of usesRerere ? shared : []) mkdirSync(join(common, 'rr-cache'), { recursive: true });
    this.refresh();
  }

  /** The copy that stands for each file. */
  get copies(): [file: string, copy: string][] {
    return this.#packed.map(({ common, copy }) => [join(common, 'packed-refs'), copy]);
  }

  refresh(): void {
    for (const packed of this.#packed) {
      try {
        unpack(packed.common, branchesOfOthers(packed.common, this.job));
      } catch {
        // Its own checkout is just committing, or the disk is full and a command must be able to make room.
      }
      packed.refresh();
    }
  }
}

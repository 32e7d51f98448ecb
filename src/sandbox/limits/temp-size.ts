import { existsSync, statfsSync } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { varTempOf } from '../paths.js';

/** What an empty file counts for, so that millions of them reach the limit too. */
const FILE_BYTES = 4096;
/** Room for the commands that follow one that was stopped, such as the one that tidies up. */
const SLACK = 0.1;
/** Other programs may free space as fast as a command fills it. */
const MAX_AGE_MS = 10_000;

/** Watches the size of a temp folder. To add up its files is slow, so that waits until the disk has lost enough room. */
export class TempSize {
  #size = 0;
  #used: number;
  #at: number = performance.now();
  #allowed: number;
  #isMeasuring = false;

  constructor(
    private readonly folder: string,
    private readonly limit: number,
  ) {
    this.#used = usedOnDisk(folder);
    this.#allowed = limit;
  }

  get exists(): boolean {
    return existsSync(this.folder);
  }

  check(onExcess: () => void): void {
    const used = usedOnDisk(this.folder);
    this.#used = Math.min(this.#used, used);
    const isDue = this.#size + used - this.#used > this.#allowed || performance.now() - this.#at > MAX_AGE_MS;
    if (this.#isMeasuring || !isDue) return;
    this.#isMeasuring = true;
    void sizeOf(this.folder).then(async (size) => {
      const isOver = size > this.#allowed;
      if (isOver) onExcess();
      // What the command wrote until it ended must not count against the next.
      this.#size = isOver
        ? await new Promise((resolve) => setTimeout(resolve, 200)).then(() => sizeOf(this.folder))
        : size;
      if (isOver || size <= this.limit) this.#allowed = isOver ? this.#size + this.limit * SLACK : this.limit;
      [this.#used, this.#at, this.#isMeasuring] = [isOver ? usedOnDisk(this.folder) : used, performance.now(), false];
    });
  }
}

function usedOnDisk(folder: string): number {
  try {
    const { blocks, bfree, bsize, files, ffree } = statfsSync(folder);
    return (blocks - bfree) * bsize + (files - ffree) * FILE_BYTES;
  } catch {
    return 0;
  }
}

async function sizeOf(top: string): Promise<number> {
  const [folders, linked] = [[top, varTempOf(top)], new Set<number>()];
  let size = 0;
  for (const folder of folders) {
    const paths = (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
    for (const path of paths) {
      const stats = await lstat(path).catch(() => undefined);
      if (stats?.isDirectory()) folders.push(path);
      if (stats === undefined || linked.has(stats.ino)) continue;
      if (stats.nlink > 1) linked.add(stats.ino);
      size += Math.max(stats.blocks * 512, FILE_BYTES);
    }
  }
  return size;
}

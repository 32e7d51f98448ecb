// A command in a linked worktree may write single refs, but not `packed-refs`, which holds those of every checkout.
// A ref means the same to git in either place, so the broker moves one into a file of its own where that is needed.
import { closeSync, constants, openSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { escapePattern, inFolderOf, makeFolders, stampOf, statsOf } from '../paths.js';

/** A ref's line, and for a tag the line of what it points to. */
const ENTRY = /^([\da-f]{40,64}) (refs\/.+)\n(?:\^.*\n)?/gm;

/** Gives each of these refs that is only packed a file, on which a mount can lie. */
export function unpack(common: string, refs: readonly string[]): void {
  for (const ref of refs.filter((each) => statsOf(join(common, each)) === undefined)) {
    const idOf = (): string | undefined =>
      new RegExp(`^(\\w+) ${escapePattern(ref)}$`, 'm').exec(readPacked(common))?.[1];
    if (idOf() === undefined || ref.includes('..')) continue;
    makeFolders(dirname(join(common, ref)));
    inFolderOf(join(common, ref), (here) =>
      underLock(here, () => {
        const id = statsOf(here) === undefined ? idOf() : undefined;
        return id && `${id}\n`;
      }),
    );
  }
}

/** Takes refs out of `packed-refs`, and keeps them as files, so that a command's git can delete them. */
export function takeOut(common: string, isChosen: (ref: string) => boolean): void {
  const chosen = [...readPacked(common).matchAll(ENTRY)].map(([, , ref]) => ref!).filter(isChosen);
  if (chosen.length === 0) return;
  underLock(join(common, 'packed-refs'), () => {
    unpack(common, chosen);
    const isLoose = (ref: string): boolean => chosen.includes(ref) && statsOf(join(common, ref))?.isFile() === true;
    return readPacked(common).replace(ENTRY, (entry, _, ref: string) => (isLoose(ref) ? '' : entry));
  });
}

/** What a command sees as `packed-refs`. A mount of the file itself would go on showing it after git has replaced it. */
export class PackedRefsCopy {
  #stamp: string | undefined;

  constructor(
    readonly common: string,
    readonly copy: string,
  ) {}

  refresh(): void {
    const stamp = stampOf(statsOf(join(this.common, 'packed-refs')));
    if (stamp !== this.#stamp) writeFileSync(this.copy, readPacked(this.common));
    this.#stamp = stamp;
  }
}

function readPacked(common: string): string {
  const file = join(common, 'packed-refs');
  return statsOf(file)?.isFile() ? readFileSync(file, 'utf8') : '';
}

/** As git changes a file: through `NAME.lock`, which only one can make. With no new text the file stays. */
function underLock(file: string, newText: () => string | undefined): void {
  const lock = `${file}.lock`;
  const handle = openSync(lock, constants.O_WRONLY | constants.O_CREAT | constants.O_EXCL);
  try {
    const text = newText();
    if (text === undefined) return rmSync(lock);
    writeFileSync(handle, text);
    renameSync(lock, file);
  } catch (error) {
    rmSync(lock, { force: true });
    throw error;
  } finally {
    closeSync(handle);
  }
}

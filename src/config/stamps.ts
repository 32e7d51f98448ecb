import { statSync } from 'node:fs';

const ABSENT = 'absent';

/** What some files looked like just before they were read, to tell later whether any has changed. */
export class Stamps {
  readonly #stamps: Map<string, string> = new Map();

  /** Says whether the file exists. */
  note(file: string): boolean {
    const stamp = stampOf(file);
    this.#stamps.set(file, stamp);
    return stamp !== ABSENT;
  }

  get files(): string[] {
    return [...this.#stamps.keys()];
  }

  get haveChanged(): boolean {
    for (const [file, stamp] of this.#stamps) if (stampOf(file) !== stamp) return true;
    return false;
  }
}

function stampOf(file: string): string {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    // The sandbox puts an empty folder in the place of a protected file that does not exist.
    if (stats === undefined || stats.isDirectory()) return ABSENT;
    // A pipe, as in `--policy <(...)`, can be read only once.
    return stats.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : 'not a file';
  } catch {
    return ABSENT;
  }
}

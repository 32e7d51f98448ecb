// A command can put any name in git's index. So that this does not uncover a hidden `.env`, a credential that was ever
// hidden counts as tracked only once git has its very content, which no command can supply without knowing it.
import { createHash } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { tryParse } from '../../common/json.js';
import { stampOf, statsOf } from '../paths.js';

const MAX_HASHED_BYTES = 16 * 1024 * 1024;

/** Kept in a file that all brokers append to. Each line is a path and whether it is hidden. */
export class OnceHidden {
  readonly #paths: Map<string, boolean> = new Map();
  #file = '';
  #stamp = '';

  load(file: string): void {
    this.#file = file;
    const stats = statsOf(file);
    if (stats === undefined || stampOf(stats) === this.#stamp) return;
    this.#stamp = stampOf(stats);
    for (const entry of readFileSync(file, 'utf8').split('\n').map(tryParse)) {
      if (Array.isArray(entry)) this.#paths.set(String(entry[0]), entry[1] === true);
    }
  }

  add(paths: readonly string[]): void {
    this.#record(
      paths.filter((path) => this.#paths.get(path) !== true),
      true,
    );
  }

  /** Whether a file stays hidden although the index lists it, with this blob. */
  holds(path: string, blob: string): boolean {
    if (!this.#wasHidden(path)) return false;
    if (!hasBlob(path, blob)) return true;
    this.#record([path], false);
    return false;
  }

  /** A large folder of credentials is hidden as a whole. */
  #wasHidden(path: string): boolean {
    return this.#paths.get(path) ?? (path !== '' && this.#wasHidden(path.slice(0, path.lastIndexOf('/'))));
  }

  #record(paths: readonly string[], isHidden: boolean): void {
    if (paths.length === 0) return;
    for (const path of paths) this.#paths.set(path, isHidden);
    try {
      mkdirSync(dirname(this.#file), { recursive: true, mode: 0o700 });
      appendFileSync(this.#file, paths.map((path) => `\n${JSON.stringify([path, isHidden])}`).join(''));
    } catch {
      // On a full disk this broker still knows, and a command must be able to make room.
    }
  }
}

function hasBlob(path: string, blob: string): boolean {
  const stats = statsOf(path);
  if (!stats?.isFile() || stats.size > MAX_HASHED_BYTES) return false;
  const bytes = readFileSync(path);
  const idOf = (content: Buffer): string =>
    createHash(blob.length === 40 ? 'sha1' : 'sha256')
      .update(`blob ${content.length}\0`)
      .update(content)
      .digest('hex');
  return idOf(bytes) === blob || idOf(Buffer.from(bytes.toString().replaceAll('\r\n', '\n'))) === blob;
}

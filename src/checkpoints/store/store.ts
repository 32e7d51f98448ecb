// The store is one bare git repository for all projects, so that the worktrees of one share their content.
// git makes it, reads it and prunes it. Objects and refs are written here, in git's own format: starting git for each
// would cost more than the whole checkpoint, and git would follow a link that a command had put in a file's place.
import { createHash, randomUUID } from 'node:crypto';
import {
  createWriteStream,
  existsSync,
  mkdirSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createDeflate, deflateSync } from 'node:zlib';
import { codeOf } from '../../common/errors.js';
import { git, type GitOptions } from '../git.js';
import { decodeEntry, type Entry } from './entry.js';

const PIECE_BYTES = 4 * 1024 * 1024;
const BLOCK_BYTES = 4096;
const READ_BATCH = 200;

export class Store {
  /** About how much disk space this object's writes have taken. */
  written: number = 0;

  constructor(readonly folder: string) {}

  get exists(): boolean {
    return existsSync(join(this.folder, 'HEAD'));
  }

  /** Makes the store, unless it is there. It appears in one step, so two brokers may both try. */
  create(): void {
    if (this.exists) return;
    const draft = `${this.folder}-${randomUUID()}`;
    try {
      mkdirSync(draft, { recursive: true, mode: 0o700 });
      git(['init', '--quiet', '--bare', '--template=', '--object-format=sha1', draft], {
        env: { GIT_DEFAULT_REF_FORMAT: 'files' },
      });
      renameSync(draft, this.folder);
    } catch (error) {
      rmSync(draft, { recursive: true, force: true });
      if (!this.exists) throw error;
    }
  }

  git(args: readonly string[], options?: GitOptions): Buffer {
    return git([`--git-dir=${this.folder}`, ...args], options);
  }

  /** An empty file is what a power cut leaves of an object. */
  has(id: string): boolean {
    return Boolean(statSync(this.#pathOf(id), { throwIfNoEntry: false })?.size);
  }

  put(type: 'blob' | 'tree' | 'commit', content: Buffer): string {
    const object = Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]);
    const id = createHash('sha1').update(object).digest('hex');
    if (!this.has(id)) this.writeFile(this.#pathOf(id), deflateSync(object, { level: 1 }));
    return id;
  }

  /** Stores the first `size` bytes of an open file. Throws a `RangeError` if it has become shorter. */
  async putFile(descriptor: number, size: number): Promise<string> {
    if (size <= PIECE_BYTES) return this.put('blob', Buffer.concat([...piecesOf(descriptor, size)]));
    let hash = createHash('sha1');
    function* hashed(): Generator<Buffer> {
      for (const pieces of [[Buffer.from(`blob ${size}\0`)], piecesOf(descriptor, size)]) {
        for (const piece of pieces) {
          hash.update(piece);
          yield piece;
        }
      }
    }
    for (const _ of hashed());
    const known = hash.digest('hex');
    if (this.has(known)) return known;

    // Hashed again, since the file may change in between. Large files seldom compress, and trying is slow.
    hash = createHash('sha1');
    const draft = this.newDraft();
    try {
      await pipeline(hashed(), createDeflate({ level: 0, chunkSize: PIECE_BYTES }), createWriteStream(draft));
      const id = hash.digest('hex');
      inFolder(this.#pathOf(id), (path) => renameSync(draft, path));
      this.written += size;
      return id;
    } finally {
      rmSync(draft, { force: true });
    }
  }

  /** Writes a file of the store whole or not at all. */
  writeFile(path: string, content: Buffer | string): void {
    const draft = this.newDraft();
    try {
      writeFileSync(draft, content);
      inFolder(path, () => renameSync(draft, path));
    } catch (error) {
      rmSync(draft, { force: true });
      throw error;
    }
    this.written += Math.ceil(content.length / BLOCK_BYTES) * BLOCK_BYTES;
  }

  /** A new, empty file. What a kill leaves of these is cleared when the store is next pruned. */
  newDraft(): string {
    const draft = join(this.folder, 'drafts', randomUUID());
    inFolder(draft, () => writeFileSync(draft, '', { mode: 0o600 }));
    return draft;
  }

  read(id: string): Buffer {
    return this.git(['cat-file', 'blob', id]);
  }

  /** The content of each blob, in order. Few are in memory at a time. */
  *readEach(ids: readonly string[]): Generator<Buffer, void> {
    for (let start = 0; start < ids.length;) {
      let end = start;
      for (let bytes = 0; end < ids.length && end - start < READ_BATCH && bytes < PIECE_BYTES; end++) {
        bytes += statSync(this.#pathOf(ids[end]!), { throwIfNoEntry: false })?.size ?? 0;
      }
      const output = this.git(['cat-file', '--batch'], { input: `${ids.slice(start, end).join('\n')}\n` });
      for (let at = 0; start < end; start++) {
        const body = output.indexOf('\n', at) + 1;
        const size = Number(output.toString('latin1', at, body).split(' ')[2]);
        if (Number.isNaN(size)) throw new Error(`the store has lost the object ${ids[start]}`);
        yield output.subarray(body, body + size);
        at = body + size + 1;
      }
    }
  }

  /** All that a snapshot holds, by absolute path. */
  list(tree: string): Map<string, Entry> {
    const rows = this.git(['ls-tree', '-r', '-t', '-z', tree]).toString();
    const entries = new Map<string, Entry>();
    for (const [, gitMode, id, treePath] of rows.matchAll(/(\d+) \w+ (\w+)\t([^\0]*)\0/g)) {
      const { path, entry } = decodeEntry(gitMode!, id!, treePath!);
      if (entry.kind !== 'left-out' || !entries.has(path)) entries.set(path, entry);
    }
    return entries;
  }

  #pathOf(id: string): string {
    return `${this.folder}/objects/${id.slice(0, 2)}/${id.slice(2)}`;
  }
}

function* piecesOf(descriptor: number, size: number): Generator<Buffer> {
  for (let position = 0; position < size;) {
    const piece = Buffer.allocUnsafe(Math.min(PIECE_BYTES, size - position));
    const length = readSync(descriptor, piece, 0, piece.length, position);
    if (length === 0) throw new RangeError('a file became shorter while it was read');
    position += length;
    yield piece.subarray(0, length);
  }
}

/** Makes the file's folder only if it proves to be missing, which saves a system call for each object. */
function inFolder(path: string, write: (path: string) => void): void {
  try {
    write(path);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    write(path);
  }
}

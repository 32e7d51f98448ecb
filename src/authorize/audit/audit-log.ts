import {
  closeSync,
  constants,
  fstatSync,
  mkdirSync,
  openSync,
  readSync,
  type Stats,
  statSync,
  writeSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { codeOf, messageOf, UsageError } from '../../common/errors.js';
import type { AuditRecord } from './record.js';

const { O_APPEND, O_CREAT, O_NONBLOCK, O_RDWR, O_WRONLY } = constants;

/** Appends one line in one write, so that several brokers can share a file. It never waits for a pipe's reader. */
export class AuditLog {
  readonly #path: string;
  #file: { readonly descriptor: number; readonly stats: Stats } | undefined;
  /** A write was cut short, and the next record must not be joined to what it left. */
  #midLine = false;

  constructor(path: string) {
    this.#path = path;
    try {
      this.#descriptor();
    } catch (error) {
      const isPipeWithoutReader = codeOf(error) === 'ENXIO' && statSync(path).isFIFO();
      if (!isPipeWithoutReader) throw new UsageError(`cannot open the audit log ${path}: ${messageOf(error)}`);
    }
  }

  /** Throws unless the whole line was written. */
  append(record: AuditRecord): void {
    const descriptor = this.#descriptor();
    const line = Buffer.from(`${this.#midLine ? '\n' : ''}${JSON.stringify(record)}\n`);
    this.#midLine = writeSync(descriptor, line) < line.length;
    if (this.#midLine) throw new Error('the disk took only a part of the line');
  }

  close(): void {
    if (this.#file) closeSync(this.#file.descriptor);
    this.#file = undefined;
  }

  /** The file that the path names right now. One that was rotated or removed since the last record is opened anew. */
  #descriptor(): number {
    const named = statSync(this.#path, { throwIfNoEntry: false });
    if (this.#file && named && isSameFile(named, this.#file.stats)) return this.#file.descriptor;
    this.close();
    mkdirSync(dirname(this.#path), { recursive: true });
    // A pipe that the broker also held open for reading would take lines that nobody ever reads.
    const access = named?.isFIFO() ? O_WRONLY : O_RDWR;
    const descriptor = openSync(this.#path, access | O_APPEND | O_CREAT | O_NONBLOCK, 0o600);
    const stats = fstatSync(descriptor);
    if (!stats.isCharacterDevice() && isSameFile(stats, fstatSync(1))) {
      closeSync(descriptor);
      throw new Error('it is stdout, which carries the protocol');
    }
    this.#file = { descriptor, stats };
    this.#midLine = stats.isFile() && endsMidLine(descriptor, stats.size);
    return descriptor;
  }
}

function endsMidLine(descriptor: number, size: number): boolean {
  const last = Buffer.alloc(1);
  return size > 0 && readSync(descriptor, last, 0, 1, size - 1) === 1 && last[0] !== 0x0a;
}

function isSameFile(one: Stats, other: Stats): boolean {
  return one.dev === other.dev && one.ino === other.ino;
}

import { closeSync, fstatSync, mkdirSync, openSync, readSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf, UsageError } from '../../common/errors.js';
import { AUDIT_VERSION, type AuditRecord } from './record.js';

/** Appends one line in one write, so that several brokers can share a file. */
export class AuditLog {
  readonly #descriptor: number;
  /** A write was cut short, and the next record must not be joined to what it left. */
  #midLine: boolean;

  constructor(path: string) {
    try {
      mkdirSync(dirname(path), { recursive: true });
      this.#descriptor = openSync(path, 'a+', 0o600);
      if (isStdout(this.#descriptor)) throw new Error('it is stdout, which carries the protocol');
      this.#midLine = endsMidLine(this.#descriptor);
    } catch (error) {
      throw new UsageError(`cannot open the audit log ${path}: ${messageOf(error)}`);
    }
  }

  /** Throws unless the whole line was written. */
  append(record: Omit<AuditRecord, 'version' | 'time'>): void {
    const json = JSON.stringify({ version: AUDIT_VERSION, time: new Date().toISOString(), ...record });
    const line = Buffer.from(`${this.#midLine ? '\n' : ''}${json}\n`);
    this.#midLine = writeSync(this.#descriptor, line) < line.length;
    if (this.#midLine) throw new Error('the disk took only a part of the line');
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}

function endsMidLine(descriptor: number): boolean {
  const { size } = fstatSync(descriptor);
  const last = Buffer.alloc(1);
  return size > 0 && readSync(descriptor, last, 0, 1, size - 1) === 1 && last[0] !== 0x0a;
}

function isStdout(descriptor: number): boolean {
  const [file, stdout] = [fstatSync(descriptor), fstatSync(1)];
  return !file.isCharacterDevice() && file.dev === stdout.dev && file.ino === stdout.ino;
}

import { randomBytes } from 'node:crypto';
import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { stringAt, tryParse } from '../../common/json.js';
import { stateFolder } from '../../common/user-folders.js';
import { digestOf } from '../protocol.js';
import type { AuditMessage } from './audit-message.js';

/** A broker touches its file while it runs. A process id would say nothing where containers share a folder. */
const ABANDONED_MS = 30_000;

/** The file in which one broker keeps the audit records that the stream has not confirmed. */
export class Outbox {
  readonly #folder: string;
  readonly #file: string;
  #exists = false;

  constructor(busName: string) {
    this.#folder = join(stateFolder(), 'outbox', digestOf(busName).slice(0, 16));
    this.#file = join(this.#folder, `${randomBytes(8).toString('hex')}.jsonl`);
  }

  /** With no messages, it only shows that this broker still runs. */
  save(messages: readonly AuditMessage[]): void {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    appendFileSync(this.#file, messages.map((message) => `${JSON.stringify(message)}\n`).join(''), { mode: 0o600 });
    this.#exists = true;
    utimesSync(this.#file, new Date(), new Date());
  }

  /** The broker ends, so the next one need not wait before it sends these. */
  abandon(): void {
    if (this.#exists) utimesSync(this.#file, 0, 0);
  }

  clear(): void {
    if (this.#exists) rmSync(this.#file, { force: true });
    this.#exists = false;
  }

  /** Sends what brokers that have ended left behind. If two send the same file, the stream's readers drop one copy. */
  async sendAbandoned(send: (message: AuditMessage) => Promise<void>): Promise<void> {
    if (!statSync(this.#folder, { throwIfNoEntry: false })) return;
    for (const file of readdirSync(this.#folder).map((name) => join(this.#folder, name))) {
      const changedAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
      if (file === this.#file || Date.now() - changedAt < ABANDONED_MS) continue;
      const messages = readFileSync(file, 'utf8').split('\n').map(tryParse);
      for (const message of messages) if (isMessage(message)) await send(message);
      rmSync(file, { force: true });
    }
  }
}

function isMessage(value: unknown): value is AuditMessage {
  return /^[\w.]+$/.test(stringAt(value, 'id') ?? '') && /^(decision|answer)$/.test(stringAt(value, 'event') ?? '');
}

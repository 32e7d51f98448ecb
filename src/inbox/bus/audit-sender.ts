import { setTimeout as sleep } from 'node:timers/promises';
import type { NatsConnection } from '@nats-io/transport-node';
import { messageOf } from '../../common/errors.js';
import type { Log } from '../../common/log.js';
import type { AuditMessage } from './audit-message.js';
import { store } from './audit-stream.js';
import { causeOf } from './connect.js';
import type { Outbox } from './outbox.js';

/** How soon a record that is not confirmed goes to the outbox, and how soon a failed one is sent again. */
const RETRY_MS = 250;
const MAX_RETRY_MS = 4000;
const ADOPT_MS = 30_000;
const CLOSE_MS = 1500;
const CLOSE_TICK_MS = 10;
/** A bus without JetStream must not fill the memory or the disk. */
const MAX_UNCONFIRMED = 100_000;

/** Sends audit records to the stream, in order and at least once. No decision ever waits for it. */
export class AuditSender {
  readonly #outbox: Outbox;
  readonly #log: Log;
  /** Oldest first. The last `#unsaved` of them are in memory only. */
  readonly #unconfirmed: AuditMessage[] = [];
  readonly #warned: Set<string> = new Set();
  readonly #adopting: NodeJS.Timeout;
  #unsaved = 0;
  #connection: NatsConnection | undefined;
  #isSending = false;
  #timer: NodeJS.Timeout | undefined;
  #retryMs = RETRY_MS;
  #retryAt = 0;
  #shouldAdopt = true;
  #isClosed = false;

  constructor(outbox: Outbox, log: Log) {
    this.#outbox = outbox;
    this.#log = log;
    this.#adopting = setInterval(() => this.useConnection(this.#connection), ADOPT_MS).unref();
  }

  /** `undefined` while the bus is out of reach. */
  useConnection(connection: NatsConnection | undefined): void {
    this.#connection = connection;
    this.#shouldAdopt = true;
    this.#retryAt = 0;
    this.#send();
  }

  add(message: AuditMessage): void {
    if (this.#unconfirmed.length >= MAX_UNCONFIRMED) {
      return this.#warn('too many audit records wait for the bus, so later ones are dropped');
    }
    this.#unconfirmed.push(message);
    this.#unsaved++;
    if (this.#connection === undefined) this.#save();
    this.#send();
    this.#checkSoon();
  }

  /**
   * Keeps trying for a moment while the bus `isReachable`, as a broker may end before it has connected.
   * What is left goes to the outbox, for the next broker that this user starts on this bus.
   */
  async close(isReachable: () => boolean): Promise<void> {
    clearInterval(this.#adopting);
    this.#retryAt = 0;
    const end = performance.now() + CLOSE_MS;
    while (this.#unconfirmed.length > 0 && isReachable() && performance.now() < end) {
      this.#send();
      await sleep(CLOSE_TICK_MS);
    }
    this.#isClosed = true;
    clearTimeout(this.#timer);
    if (this.#unconfirmed.length === 0) return;
    this.#save();
    this.#onDisk(() => this.#outbox.abandon());
    this.#log.warn({ records: this.#unconfirmed.length }, 'audit records have not reached the bus yet');
  }

  #checkSoon(): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      if (this.#unconfirmed.length === 0) return;
      this.#save();
      this.#send();
      this.#checkSoon();
    }, RETRY_MS).unref();
  }

  #send(): void {
    const connection = this.#connection;
    if (connection === undefined || this.#isSending || this.#isClosed || performance.now() < this.#retryAt) return;
    this.#isSending = true;
    void this.#sendAll(connection)
      .catch((error: unknown) => {
        this.#retryAt = performance.now() + this.#retryMs;
        this.#retryMs = Math.min(2 * this.#retryMs, MAX_RETRY_MS);
        if (!this.#isClosed) this.#warn('the audit stream takes no records; they are kept', causeOf(error));
      })
      .finally(() => (this.#isSending = false));
  }

  async #sendAll(connection: NatsConnection): Promise<void> {
    if (this.#shouldAdopt) {
      this.#shouldAdopt = false;
      await this.#outbox
        .sendAbandoned((message) => store(connection, message))
        .catch((error: unknown) => this.#warn("cannot send an earlier broker's audit records", causeOf(error)));
    }
    for (let [message] = this.#unconfirmed; message !== undefined; [message] = this.#unconfirmed) {
      await store(connection, message);
      this.#unconfirmed.shift();
      this.#unsaved = Math.min(this.#unsaved, this.#unconfirmed.length);
    }
    this.#retryMs = RETRY_MS;
    this.#onDisk(() => this.#outbox.clear());
  }

  #save(): void {
    this.#onDisk(() => {
      this.#outbox.save(this.#unconfirmed.slice(this.#unconfirmed.length - this.#unsaved));
      this.#unsaved = 0;
    });
  }

  #onDisk(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#warn('cannot keep audit records for the bus on disk', messageOf(error));
    }
  }

  #warn(message: string, cause?: string): void {
    if (!this.#warned.has(message)) this.#log.warn({ cause }, message);
    this.#warned.add(message);
  }
}

import type { NatsConnection } from '@nats-io/transport-node';
import type { AuditRecord } from '../../authorize/audit/record.js';
import type { Log } from '../../common/log.js';
import { within } from '../../common/within.js';
import type { NatsSettings } from '../../config/keys/inbox.js';
import type { Sealer } from '../keys/sealing.js';
import type { Decided } from '../protocol.js';
import type { Responder } from '../server/responder.js';
import { type BusAddress, readBusAddress } from './address.js';
import { auditMessage } from './audit-message.js';
import { AuditSender } from './audit-sender.js';
import { followStatus, keepTrying } from './connect.js';
import { Outbox } from './outbox.js';
import { Presence } from './presence.js';

export interface BusSetup {
  readonly address: BusAddress;
  readonly responder: Responder;
  readonly sealer: Sealer;
  readonly machine: string;
  readonly log: Log;
}

/** Throws at once if the URL or the credentials cannot work, and gives the means to start. */
export function loadBus(url: string, settings?: NatsSettings): (setup: Omit<BusSetup, 'address'>) => BusService {
  const address = readBusAddress(url, settings);
  return (setup) => new BusService({ ...setup, address });
}

/** A broker's place on the bus. It connects in the background: the broker works the same while the bus is down. */
export class BusService {
  readonly #setup: BusSetup;
  readonly #audit: AuditSender;
  readonly #closing: AbortController = new AbortController();
  readonly #running: Promise<void>;
  /** An answer's record is written first, and then joined by what the page's history shows of it. */
  readonly #records: { readonly record: AuditRecord; decided?: Decided }[] = [];
  #recordCount = 0;
  #connection: NatsConnection | undefined;
  #lastFault: string | undefined;

  constructor(setup: BusSetup) {
    this.#setup = setup;
    this.#audit = new AuditSender(new Outbox(setup.address.name), setup.log);
    setup.responder.on('decided', (decided) => {
      const entry = this.#records.findLast(({ record }) => record.request === decided.request);
      if (entry) entry.decided = decided;
    });
    this.#running = this.#run();
  }

  /** Queued, so that the answer is delivered before any work is done for the stream. */
  record(record: AuditRecord): void {
    if (this.#records.push({ record }) === 1) setImmediate(() => this.#passOnRecords());
  }

  async close(): Promise<void> {
    this.#passOnRecords();
    await this.#audit.close(() => this.#lastFault === undefined);
    await within(500, this.#lastFault === undefined ? this.#connection?.flush() : undefined);
    this.#closing.abort();
    await this.#connection?.close();
    await this.#running;
  }

  async #run(): Promise<void> {
    const { address, responder, sealer, log } = this.#setup;
    const { signal } = this.#closing;
    // The client reconnects by itself, and gives up only when a server breaks the protocol.
    while (!signal.aborted) {
      const connection = await keepTrying(address, signal, (cause) => this.#warn(cause));
      if (connection === undefined || signal.aborted) return connection?.close();
      this.#connection = connection;
      const presence = new Presence(connection, responder, sealer);
      const back = (): void => {
        if (this.#lastFault !== undefined) log.info({ bus: address.name }, 'the bus is back');
        this.#lastFault = undefined;
        presence.sendNews();
        this.#audit.useConnection(connection);
      };
      const lost = (): void => {
        this.#warn('the connection was lost');
        this.#audit.useConnection(undefined);
      };
      back();
      await followStatus(connection, { back, lost, refused: (cause) => this.#warn(cause) });
      presence.close();
    }
  }

  #passOnRecords(): void {
    const { sealer, machine } = this.#setup;
    for (const entry of this.#records.splice(0)) {
      this.#audit.add(auditMessage({ ...entry, id: `${sealer.key.id}.${++this.#recordCount}`, machine }, sealer));
    }
  }

  #warn(cause: string): void {
    const { address, log } = this.#setup;
    if (cause === this.#lastFault || this.#closing.signal.aborted) return;
    this.#lastFault = cause;
    log.warn({ bus: address.name, cause }, 'cannot use the bus; the broker goes on, and keeps trying');
  }
}

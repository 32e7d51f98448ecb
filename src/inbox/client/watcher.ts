import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { POLL_MS, requestOf } from '../protocol.js';
import { History } from './history.js';
import { type Located, oldestFirst } from './inbox.js';
import { type Entry, LIST_REPLY } from './replies.js';
import type { Transport } from './transport.js';

/** A broker that has sent no news for this long is asked whether it is still there. */
const QUIET_MS = 6000;

interface Watched {
  entries: readonly Entry[];
  revision: number;
  isSilent: boolean;
  askedAt: number;
  /** Each broker is asked at its own pace, so a hung one holds up no other. */
  isAsked: boolean;
  hasNews: boolean;
}

/** Keeps a live picture of all brokers. */
export class Watcher extends EventEmitter<{ change: [] }> {
  readonly history: History = new History();
  /** Settles when the brokers that are well have had the time to reply. */
  readonly ready: Promise<void> = sleep(POLL_MS, undefined, { ref: false });
  readonly #transport: Transport;
  readonly #brokers: Map<string, Watched> = new Map();
  readonly #timer: NodeJS.Timeout;
  #fault: string | undefined;

  constructor(transport: Transport) {
    super();
    this.setMaxListeners(0);
    this.#transport = transport;
    transport.watch({
      from: (name) => void this.#refresh(name),
      fault: (message) => {
        if (message === this.#fault) return;
        this.#fault = message;
        this.emit('change');
      },
      history: (decisions) => {
        this.history.add(decisions);
        this.emit('change');
      },
    });
    this.#timer = setInterval(() => this.#checkQuietBrokers(), 1000);
  }

  entries(): Entry[] {
    return oldestFirst([...this.#brokers.values()].flatMap((broker) => broker.entries));
  }

  /** Why the picture may not be whole. */
  warning(): string | undefined {
    const silent = [...this.#brokers.values()].filter((broker) => broker.isSilent).length;
    return (
      this.#fault ?? (silent > 0 ? `${silent} ${silent === 1 ? 'broker is' : 'brokers are'} not replying` : undefined)
    );
  }

  locate(id: string): Located | undefined {
    const claims = [...this.#brokers].flatMap(([name, { entries }]) =>
      entries.filter((entry) => entry.id === id).map((entry) => ({ name, entry })),
    );
    return claims[0] && { entry: claims[0].entry, brokers: [...new Set(claims.map(({ name }) => name))] };
  }

  close(): void {
    clearInterval(this.#timer);
    this.#brokers.clear();
  }

  #checkQuietBrokers(): void {
    for (const [name, { askedAt, isAsked, isSilent, entries }] of this.#brokers) {
      if (isAsked || performance.now() - askedAt < QUIET_MS) continue;
      if (entries.length > 0 || isSilent) void this.#refresh(name);
      else this.#brokers.delete(name);
    }
  }

  async #refresh(name: string): Promise<void> {
    const blank = { entries: [], revision: -1, isSilent: false, askedAt: 0, isAsked: false, hasNews: false };
    const broker = this.#brokers.get(name) ?? blank;
    this.#brokers.set(name, broker);
    broker.hasNews = true;
    if (broker.isAsked) return;
    broker.isAsked = true;
    while (broker.hasNews && this.#brokers.has(name)) {
      broker.hasNews = false;
      broker.askedAt = performance.now();
      await this.#ask(name, broker);
    }
    broker.isAsked = false;
  }

  async #ask(name: string, broker: Watched): Promise<void> {
    const { entries, isSilent, revision } = broker;
    const reply = await this.#transport.ask(name, { op: 'list', revision }, LIST_REPLY);
    // The requests of a silent broker stay: it may only be busy.
    broker.isSilent = reply === 'silent';
    if (reply === 'gone') {
      broker.revision = -1;
      if (entries.length > 0) broker.entries = [];
    } else if (typeof reply === 'object' && 'requests' in reply) {
      broker.revision = reply.revision;
      broker.entries = reply.requests;
      this.history.add(reply.recent);
    }
    if (broker.entries !== entries) {
      // By the broker's own id: the other half of an id changes when the agent adds the arguments.
      const kept = new Set(broker.entries.map(({ id }) => requestOf(id)));
      for (const entry of broker.entries) this.history.stillWaiting(entry);
      for (const entry of entries) {
        if (!kept.has(requestOf(entry.id)) && !this.locate(entry.id)) this.history.vanished(entry);
      }
    }
    if (broker.entries !== entries || broker.isSilent !== isSilent) this.emit('change');
  }
}

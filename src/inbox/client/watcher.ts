import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Decided, POLL_MS, requestOf } from '../protocol.js';
import { History } from './history.js';
import { type Located, oldestFirst } from './inbox.js';
import { leftOut } from './left-out.js';
import { type Entry, LIST_REPLY } from './replies.js';
import type { Transport } from './transport.js';

/** A broker that has sent no news for this long is asked whether it is still there. */
const QUIET_MS = 6000;

/** What came of the last query to a broker. Only the requests of one that is `replying` are known to be waiting. */
export type Reach = 'replying' | 'silent' | 'unreachable';

interface Watched {
  entries: readonly Entry[];
  revision: number;
  /** Absent until its first query is over. */
  reach?: Reach;
  askedAt: number;
  /** Each broker is asked at its own pace, so a hung one holds up no other. */
  isAsked: boolean;
  hasNews: boolean;
}

/** Keeps a live picture of all brokers. A request leaves it only when its broker says so, or is known to have ended. */
export class Watcher extends EventEmitter<{ change: [] }> {
  readonly history: History = new History();
  /** Settles when the brokers that are well have had the time to reply. */
  readonly ready: Promise<void> = sleep(POLL_MS, undefined, { ref: false });
  readonly #transport: Transport;
  readonly #brokers: Map<string, Watched> = new Map();
  readonly #timer: NodeJS.Timeout;
  #fault: string | undefined;
  #foreign = 0;
  #isLooking = true;

  constructor(transport: Transport) {
    super();
    this.setMaxListeners(0);
    this.#transport = transport;
    transport.watch({
      from: (name) => void this.#refresh(name),
      fault: (message) => this.#setFault(message),
      foreign: (count) => {
        this.#foreign = count;
        this.emit('change');
      },
      history: (decisions) => this.#addStored(decisions),
    });
    this.#timer = setInterval(() => this.#checkQuietBrokers(), 1000);
  }

  /** Whether a broker that was there at the start has yet to reply or to time out. */
  get isLooking(): boolean {
    return (this.#isLooking &&= [...this.#brokers.values()].some(({ reach }) => reach === undefined));
  }

  entries(): Entry[] {
    return oldestFirst([...this.#brokers.values()].flatMap((broker) => broker.entries));
  }

  /** The requests that may or may not be waiting still, by id. */
  unheard(): Map<string, Reach> {
    const brokers = [...this.#brokers.values()];
    const unheard = new Map<string, Reach>();
    for (const { entries, reach = 'silent' } of brokers) for (const { id } of entries) unheard.set(id, reach);
    for (const { entries, reach } of brokers)
      if (reach === 'replying') for (const { id } of entries) unheard.delete(id);
    return unheard;
  }

  /** Why there may be requests that the picture lacks. A broker that has requests in it is in `unheard` instead. */
  gaps(): string[] {
    const silent = [...this.#brokers.values()].filter(({ reach, entries }) => reach === 'silent' && !entries.length);
    return this.#fault === undefined ? leftOut(silent.length, this.#foreign) : [this.#fault];
  }

  locate(id: string): Located | undefined {
    const claims = [...this.#brokers].flatMap(([name, { entries }]) =>
      entries.filter((entry) => entry.id === id).map((entry) => ({ name, entry })),
    );
    return claims[0] && { entry: claims[0].entry, brokers: [...new Set(claims.map(({ name }) => name))] };
  }

  /** For when a query to these brokers has failed, which their silence would show only later. */
  askAgain({ brokers }: Located): void {
    for (const name of brokers) void this.#refresh(name);
  }

  /** A person gives up on a request whose broker does not reply. If the broker comes back, so does the request. */
  dismiss(id: string): void {
    this.#dropUnheard((entry) => entry.id === id);
  }

  close(): void {
    clearInterval(this.#timer);
    this.#brokers.clear();
  }

  #setFault(message: string | undefined): void {
    if (message === this.#fault) return;
    this.#fault = message;
    for (const [name, { entries }] of this.#brokers) if (entries.length > 0) void this.#refresh(name);
    this.emit('change');
  }

  /** A broker may have ended while it could not be reached, and the store may know what became of its requests. */
  #addStored(decisions: readonly Decided[]): void {
    this.history.addStored(decisions);
    this.#dropUnheard(({ id }) => this.history.knowsHowItEnded(id));
  }

  #dropUnheard(matches: (entry: Entry) => boolean): void {
    for (const broker of this.#brokers.values()) {
      if (broker.reach === 'replying' || !broker.entries.some(matches)) continue;
      broker.revision = -1;
      const rest = broker.entries.filter((entry) => !matches(entry));
      this.#setEntries(broker, rest, 'dismissed');
    }
    this.emit('change');
  }

  #checkQuietBrokers(): void {
    for (const [name, { askedAt, isAsked, reach, entries }] of this.#brokers) {
      if (isAsked || performance.now() - askedAt < QUIET_MS) continue;
      if (entries.length > 0 || reach === 'silent') void this.#refresh(name);
      else this.#brokers.delete(name);
    }
  }

  async #refresh(name: string): Promise<void> {
    const blank = { entries: [], revision: -1, askedAt: 0, isAsked: false, hasNews: false };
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
    const { revision } = broker;
    const reply = await this.#transport.ask(name, { op: 'list', revision }, LIST_REPLY);
    const { entries, reach } = broker;
    if (typeof reply === 'string') broker.reach = reply === 'silent' || reply === 'busy' ? 'silent' : 'unreachable';
    else broker.reach = 'replying';
    if (reply === 'gone') {
      broker.revision = -1;
      if (entries.length > 0) this.#setEntries(broker, [], 'broker-gone');
    } else if (typeof reply === 'object' && 'requests' in reply) {
      broker.revision = reply.revision;
      this.history.add(reply.recent);
      this.#setEntries(broker, reply.requests, 'unlisted');
      // Its socket may have been put back under another name.
      const listed = new Set(reply.requests.map(({ id }) => id));
      this.#dropUnheard(({ id }) => listed.has(id) || this.history.knowsHowItEnded(id));
    } else if (typeof reply === 'string' && entries.some(({ id }) => this.history.knowsHowItEnded(id))) {
      this.#dropUnheard(({ id }) => this.history.knowsHowItEnded(id));
    }
    if (broker.entries !== entries || broker.reach !== reach) this.emit('change');
  }

  #setEntries(broker: Watched, entries: readonly Entry[], why: Parameters<History['vanished']>[1]): void {
    // By the broker's own id: the other half of an id changes when the agent adds the arguments.
    const kept = new Set(entries.map(({ id }) => requestOf(id)));
    const dropped = broker.entries.filter(({ id }) => !kept.has(requestOf(id)));
    broker.entries = entries;
    for (const entry of entries) this.history.stillWaiting(entry);
    for (const entry of dropped) if (!this.locate(entry.id)) this.history.vanished(entry, why);
  }
}

import { EventEmitter } from 'node:events';
import { BoundedMap } from '../../common/bounded-map.js';
import { messageOf } from '../../common/errors.js';
import { listSockets } from '../socket/folder.js';
import type { Decided } from '../socket/protocol.js';
import { askBroker } from './ask-broker.js';
import { type Located, oldestFirst } from './inbox.js';
import { type Entry, LIST_REPLY } from './replies.js';

const POLL_MS = 400;
const KEPT_DECISIONS = 2000;

interface Watched {
  entries: readonly Entry[];
  revision?: number;
  isSilent: boolean;
  /** Each broker is asked at its own pace, so a hung one holds up no other. */
  asking?: Promise<void>;
}

/** Keeps a live picture of all brokers. */
export class Watcher extends EventEmitter<{ change: [] }> {
  readonly #folder: string;
  readonly #brokers: Map<string, Watched> = new Map();
  /** Kept here too, so that they outlive their broker. */
  readonly #decided: BoundedMap<string, Decided> = new BoundedMap(KEPT_DECISIONS);
  readonly #timer: NodeJS.Timeout;
  #folderFault: string | undefined;
  /** Settles when the brokers that are well have had the time to reply. */
  readonly ready: Promise<unknown>;

  constructor(folder: string) {
    super();
    this.setMaxListeners(0);
    this.#folder = folder;
    this.#timer = setInterval(() => void this.#poll(), POLL_MS);
    this.ready = Promise.race([this.#poll(), new Promise((resolve) => setTimeout(resolve, POLL_MS).unref())]);
  }

  entries(): Entry[] {
    return oldestFirst([...this.#brokers.values()].flatMap((broker) => broker.entries));
  }

  /** Newest first. */
  decisions(): Decided[] {
    return [...this.#decided.values()].toSorted((first, second) => (first.at < second.at ? 1 : -1));
  }

  /** Why the picture may not be whole. */
  warning(): string | undefined {
    const silent = [...this.#brokers.values()].filter((broker) => broker.isSilent).length;
    if (silent === 0) return this.#folderFault;
    return `${silent} ${silent === 1 ? 'broker is' : 'brokers are'} not replying`;
  }

  locate(id: string): Located | undefined {
    const claims = [...this.#brokers].flatMap(([socket, { entries }]) =>
      entries.filter((entry) => entry.id === id).map((entry) => ({ socket, entry })),
    );
    return claims[0] && { entry: claims[0].entry, sockets: [...new Set(claims.map(({ socket }) => socket))] };
  }

  close(): void {
    clearInterval(this.#timer);
  }

  async #poll(): Promise<void> {
    const sockets = this.#sockets();
    for (const known of this.#brokers.keys()) {
      if (!sockets.includes(known) && this.#brokers.delete(known)) this.emit('change');
    }
    const asked = sockets.map((socket) => {
      const broker = this.#brokers.get(socket) ?? { entries: [], isSilent: false };
      this.#brokers.set(socket, broker);
      return (broker.asking ??= this.#refresh(socket, broker).finally(() => (broker.asking = undefined)));
    });
    await Promise.all(asked);
  }

  #sockets(): string[] {
    const before = this.#folderFault;
    try {
      this.#folderFault = undefined;
      return listSockets(this.#folder);
    } catch (error) {
      this.#folderFault = messageOf(error);
      return [];
    } finally {
      if (this.#folderFault !== before) this.emit('change');
    }
  }

  async #refresh(socket: string, broker: Watched): Promise<void> {
    const { entries, isSilent } = broker;
    const reply = await askBroker(socket, { op: 'list', revision: broker.revision }, LIST_REPLY);
    // The requests of a silent broker stay: it may only be busy.
    broker.isSilent = reply === 'silent';
    if (reply === 'gone') {
      if (entries.length > 0) broker.entries = [];
      broker.revision = undefined;
    } else if (reply !== 'silent' && 'requests' in reply) {
      broker.entries = reply.requests;
      broker.revision = reply.revision;
      for (const decided of reply.recent) this.#decided.set(decided.request, decided);
    }
    if (broker.entries !== entries || broker.isSilent !== isSilent) this.emit('change');
  }
}

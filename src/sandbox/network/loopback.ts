// Makes the session's loopback look like this machine's. Where a server listens on one side, a stand-in listens on the
// other. So a port that is taken is taken on both sides, and any TCP client works, whether or not it knows of proxies.
import { once } from 'node:events';
import { createServer, type Server, type Socket } from 'node:net';
import type { InnerNetwork } from '../run/backend.js';
import { type Address, type Listener, ListenerTable } from './listeners.js';

const POLL_MS = 700;
const MAX_AGE_MS = 5000;
/** On a machine in use the counts of sockets change all the time. */
const MIN_AGE_MS = 2000;
/** For each side. A command must not use up the broker's file descriptors. */
const MAX_STAND_INS = 512;

export interface LoopbackParts {
  readonly proxyPort: number;
  /** A command has connected to a server of this machine's. */
  onConnection(client: Socket, address: Address): void;
  /** Whether programs on this machine expect a server that the broker relies on at this port. */
  isReserved(port: number): boolean;
  isInUse(): boolean;
}

export class Loopback {
  readonly #inside: ListenerTable;
  /** The stand-ins in the sandbox for this machine's servers, and those on this machine for the commands' servers. */
  readonly #mirrors: Map<string, Server> = new Map();
  readonly #published: Map<string, Address> = new Map();
  #synced: Promise<void> = Promise.resolve();
  #poll: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(
    private readonly inner: InnerNetwork,
    private readonly outside: ListenerTable,
    private readonly parts: LoopbackParts,
  ) {
    this.#inside = new ListenerTable(inner.processFolder);
  }

  /** Settles once the sandbox shows the servers that this machine has now. It goes on looking while commands run. */
  sync(isPoll = false): Promise<void> {
    // After a failure the stand-ins stay as they are, which opens nothing.
    return (this.#synced = this.#synced.then(async () => {
      const wasInUse = this.parts.isInUse();
      await this.#match(isPoll).catch(() => {});
      clearTimeout(this.#poll);
      if (wasInUse && !this.#isClosed) this.#poll = setTimeout(() => void this.sync(true), POLL_MS).unref();
    }));
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#poll);
    for (const server of this.#mirrors.values()) server.close();
  }

  async #match(isPoll: boolean): Promise<void> {
    if (this.#isClosed) return;
    const [outside, inside] = await Promise.all([
      isPoll ? this.outside.read(MAX_AGE_MS, MIN_AGE_MS) : this.outside.read(0),
      this.#inside.read(MAX_AGE_MS),
    ]);
    const ofMachine = addressesOf(outside, this.#published);
    const ofCommands = addressesOf(
      inside.filter(({ port }) => port !== this.parts.proxyPort),
      this.#mirrors,
    );
    // `localhost` names both addresses, so a command's server on one would get what is meant for a server on the other.
    const taken = new Set([...ofMachine.values()].map(({ port }) => port));
    const toPublish = new Map(
      [...ofCommands].filter(([, { port }]) => !taken.has(port) && !this.parts.isReserved(port)),
    );
    if (isPoll && [...toPublish.keys()].some((key) => !this.#published.has(key))) return this.#match(false);
    const toMirror = new Map([...ofMachine].filter(([key]) => !ofCommands.has(key)));
    const changes = [
      ...[...this.#mirrors.keys()].filter((key) => !toMirror.has(key)).map((key) => this.#unmirror(key)),
      ...[...this.#published.keys()].filter((key) => !toPublish.has(key)).map((key) => this.#unpublish(key)),
      ...[...toMirror].filter(([key]) => !this.#mirrors.has(key)).map((each) => this.#mirror(...each)),
      ...[...toPublish].filter(([key]) => !this.#published.has(key)).map((each) => this.#publish(...each)),
    ];
    const results = await Promise.allSettled(changes);
    if (results.some(({ status }) => status === 'fulfilled'))
      for (const table of [this.outside, this.#inside]) table.forget();
  }

  async #mirror(key: string, address: Address): Promise<void> {
    const server = await this.inner.listen(address);
    server.on('error', () => {}).on('connection', (client) => this.parts.onConnection(client, address));
    if (this.#isClosed) server.close();
    else this.#mirrors.set(key, server);
  }

  async #unmirror(key: string): Promise<void> {
    this.#mirrors.get(key)?.close();
    this.#mirrors.delete(key);
  }

  async #publish(key: string, address: Address): Promise<void> {
    const server = createServer((early) => early.destroy()).listen({ ...address, exclusive: true });
    await once(server, 'listening');
    await this.inner.serve(server, address);
    this.#published.set(key, address);
  }

  async #unpublish(key: string): Promise<void> {
    await this.inner.stopServing(this.#published.get(key)!);
    this.#published.delete(key);
  }
}

function addressesOf(listeners: readonly Listener[], standIns: ReadonlyMap<string, unknown>): Map<string, Address> {
  const all = listeners.flatMap(({ port, hosts }) => hosts.map((host) => [`${host} ${port}`, { host, port }] as const));
  const real = all.filter(([key]) => !standIns.has(key)).toSorted(([, first], [, second]) => first.port - second.port);
  return new Map(real.slice(0, MAX_STAND_INS));
}

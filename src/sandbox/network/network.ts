import type { AddressInfo, Socket } from 'node:net';
import { Logins } from '../logins/logins.js';
import type { LoginSources } from '../logins/registry-logins.js';
import type { Backend } from '../run/backend.js';
import type { SandboxSettings } from '../settings.js';
import { isBrokers } from './broker-ports.js';
import type { NetworkJudge } from './host-answers.js';
import { isPortListed, listedPorts, LOOPBACK } from './hosts.js';
import type { JobNetwork } from './job-network.js';
import { type Address, ListenerTable } from './listeners.js';
import { guardedLookup } from './local-addresses.js';
import { Loopback } from './loopback.js';
import { Proxy } from './proxy.js';
import { Refusals } from './refusals.js';
import { passOn } from './splice.js';

/** How long it is believed that the same program still holds a port. */
const OWNER_MS = 1000;

/** All that a session's commands can connect to: other hosts through the proxy, and this machine's ports. */
export class Network {
  readonly refusals: Refusals = new Refusals();
  readonly #logins: Logins = new Logins();
  readonly #proxy: Proxy;
  readonly #loopback: Loopback | undefined;
  readonly #machine: ListenerTable = new ListenerTable('/proc/self');
  readonly #clients: Set<Socket> = new Set();
  readonly #closedPorts: Map<number, Promise<boolean>> = new Map();

  /** Without a judge, as in a trial run, nothing can be reached. */
  constructor(
    private readonly backend: Backend,
    private readonly settings: SandboxSettings,
    private readonly judge: NetworkJudge | undefined,
  ) {
    const { listener, inner } = backend;
    this.#proxy = new Proxy(listener, {
      hosts: settings.hosts,
      refusals: this.refusals,
      logins: this.#logins,
      mayFetch: async (repository, host) => (await judge?.allowsFetch(repository, host)) === true,
      judge: async (url, isListed) => (await judge?.allowsHost(url, isListed)) === true,
      isClosed: (port) => this.#isClosed(port),
    });
    if (inner === undefined || judge === undefined) return;
    this.#loopback = new Loopback(inner, this.#machine, {
      proxyPort: (listener.address() as AddressInfo).port,
      onConnection: (client, address) => void this.#admit(client, address),
      isReserved: (port) => judge.isReserved(port),
      isInUse: () => this.refusals.isWatched,
    });
  }

  async termsFor(sources: Omit<LoginSources, 'configured'>): Promise<JobNetwork> {
    const { logins } = this.settings;
    return {
      trust: this.judge && (await this.#logins.refresh({ ...sources, configured: logins })),
      loginVariables: logins.map(({ variable }) => variable),
      proxy: this.#proxy.url,
      ports: listedPorts(this.settings.hosts).filter((port) => !this.judge?.isReserved(port)),
      unixSockets: this.settings.unixSockets,
      socketTables: this.backend.inner?.processFolder,
    };
  }

  /** Call before a command starts, and after a program outside may have started or stopped a server. */
  async sync(): Promise<void> {
    await this.#loopback?.sync();
  }

  close(): void {
    this.#proxy.close();
    this.#loopback?.close();
    for (const client of this.#clients) client.destroy();
  }

  /** The client is connected already, and what it sends waits with it for the answer. */
  async #admit(client: Socket, address: Address): Promise<void> {
    const { port } = address;
    client.allowHalfOpen = true;
    this.#clients.add(client.on('error', () => {}).on('close', () => this.#clients.delete(client)));
    const isClosed = await this.#isClosed(port);
    const isAllowed = await this.refusals.unless(
      `localhost:${port}${isClosed ? " (the broker's own)" : ''}`,
      // The port may change hands while the person thinks.
      async () =>
        !isClosed &&
        (await this.judge!.allowsPort(port, isPortListed(this.settings.hosts, port))) &&
        !(await this.#isClosed(port)),
    );
    if (client.destroyed) return;
    if (!isAllowed) return void client.resetAndDestroy();
    const url = LOOPBACK.map((host) => this.#logins.originAt(host, port)).find(Boolean);
    if (url === undefined) passOn(client, address);
    else this.#proxy.standIn(client, { url, lookup: guardedLookup([], port) });
  }

  /** Whether a port of this machine's is one that no answer and no setting opens. */
  #isClosed(port: number): Promise<boolean> {
    const known = this.#closedPorts.get(port);
    if (known !== undefined) return known;
    const answer = this.#machine.read(0).then(
      (all) => this.judge?.isReserved(port) === true || all.some((each) => each.port === port && isBrokers(each)),
      () => true,
    );
    this.#closedPorts.set(port, answer);
    setTimeout(() => this.#closedPorts.delete(port), OWNER_MS).unref();
    return answer;
  }
}

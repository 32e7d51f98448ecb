import {
  createServer,
  type IncomingMessage,
  type Server as HttpServer,
  type ServerResponse,
  STATUS_CODES,
} from 'node:http';
import type { AddressInfo, Server, Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { codeOf } from '../../common/errors.js';
import { bareHost, ProxyError } from '../../common/http/proxy.js';
import { portOf } from '../../common/port-of.js';
import type { Logins } from '../logins/logins.js';
import { readSshFetch, runSsh } from '../logins/ssh.js';
import { trustedCertificates } from '../logins/trust.js';
import { connectTo, forward, type Route, SecureAgent, statusOf } from './forward.js';
import { isListed, normalHost } from './hosts.js';
import { guardedLookup, isLocalHost, LocalAddressError } from './local-addresses.js';
import { Refusal, type Refusals } from './refusals.js';
import { splice } from './splice.js';

export interface ProxyParts {
  /** Those of `sandbox.hosts`. */
  readonly hosts: readonly string[];
  readonly refusals: Refusals;
  readonly logins: Logins;
  /** Whether commands may fetch a repository with the user's login. */
  mayFetch(repository: string, host: string): Promise<boolean>;
  judge(url: string, isListed: boolean): Promise<boolean>;
  /** Whether a port of this machine's stays closed even where it is listed. */
  isClosed(port: number): Promise<boolean>;
}

const ESTABLISHED = 'HTTP/1.1 200 Connection Established\r\n\r\n';
/** Chrome calls these by itself. No test needs them, so they are not worth a prompt. */
const CHROME_SERVICES =
  /^((android\.)?clients\d?\.google|[\w-]+\.gvt\d|(update|optimizationguide-pa|content-autofill|safebrowsing\w*)\.googleapis)\.com:443$/;
const HOST = /^([\w-]+(\.[\w-]+)*|\[[\da-f:]+\])$/;
const HOST_AND_PORT = /^[^/\\?#@]+:\d+$/;

/** The only way from a session's sandbox to the network: an HTTP proxy that lets through the hosts that are approved. */
export class Proxy {
  readonly url: string;
  readonly #connections: Set<Socket> = new Set();
  readonly #server: HttpServer = createServer((request, response) => void this.#serve(request, response));
  readonly #agent: SecureAgent = new SecureAgent(() => trustedCertificates(this.parts.logins.env));
  /** The connections that are read as those of one origin, which was approved as they opened. */
  readonly #origins: WeakMap<Duplex, Route> = new WeakMap();

  constructor(
    listener: Server,
    private readonly parts: ProxyParts,
  ) {
    this.#server.on('connect', (request, client, head) => void this.#tunnel(request, client, head));
    listener.on('connection', (socket) => {
      this.#connections.add(socket.on('close', () => this.#connections.delete(socket)));
      // As on a socket that the HTTP server had accepted itself: a client may finish sending before it reads.
      socket.allowHalfOpen = true;
      this.#server.emit('connection', socket);
    });
    this.url = `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  }

  close(): void {
    for (const socket of this.#connections) socket.destroy();
    this.#agent.destroy();
  }

  /** Answers a client in the place of the server at `route`, so that a login can be added to its requests. */
  standIn(client: Duplex, route: Route): void {
    const { protocol, hostname } = route.url;
    const secure = (): TLSSocket =>
      new TLSSocket(client as Socket, { isServer: true, secureContext: this.parts.logins.contextFor(hostname) });
    const plain = protocol === 'https:' ? secure() : client;
    this.#origins.set(plain, route);
    this.#server.emit('connection', plain);
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      const { method = '', url: target = '' } = request;
      const fixed = target.startsWith('/') ? this.#origins.get(request.socket) : undefined;
      const route = fixed ? { ...fixed, url: new URL(fixed.url.origin + target) } : await this.#approve(target);
      const headers = { 'user-agent': request.headers['user-agent'] ?? 'git', 'git-protocol': 'version=2' };
      const authorization = await this.parts.logins.authorizationFor(method, route.url, {
        needsLogin: async (url) => (await statusOf({ ...route, url }, this.#agent, headers)) === 401,
        mayFetch: (repository) => this.#mayFetch(repository, route.url.hostname),
      });
      if (!request.socket.destroyed) await forward(request, response, route, this.#agent, authorization);
    } catch (error) {
      const { status, message } = refusalFor(error);
      if (response.headersSent) response.destroy();
      else response.writeHead(status, STATUS_CODES[status], { 'content-type': 'text/plain' }).end(`${message}\n`);
    }
  }

  async #tunnel({ url: target = '', headers }: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    client.on('error', () => {});
    try {
      if (CHROME_SERVICES.test(target) && headers['user-agent']?.includes('HeadlessChrome')) {
        throw new Refusal(403, 'The sandbox does not allow a browser under test to look for updates');
      }
      if (target === 'git-over-ssh') return await this.#fetchOverSsh(headers, client);
      const { url, lookup } = await this.#approve(HOST_AND_PORT.test(target) ? `https://${target}` : '');
      if (client.destroyed) return;
      const origin = this.parts.logins.originAt(url.hostname, portOf(url), headers['user-agent']);
      if (origin !== undefined) {
        client.write(ESTABLISHED);
        client.unshift(head);
        return this.standIn(client, { url: origin, lookup });
      }
      const server = await connectTo(url, lookup);
      if (client.destroyed) return void server.destroy();
      client.write(ESTABLISHED);
      server.write(head);
      splice(client, server);
    } catch (error) {
      const { status, message } = refusalFor(error);
      client.resume().end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nconnection: close\r\n\r\n${message}\n`);
    }
  }

  async #fetchOverSsh(headers: IncomingMessage['headers'], client: Duplex): Promise<void> {
    const fetch = readSshFetch(headers);
    const { repository, host, port } = fetch;
    const isReachable = !isLocalHost(host) || isListed(this.parts.hosts, host, port);
    if (!isReachable || !(await this.#mayFetch(repository, host))) {
      throw new Refusal(403, `The sandbox does not allow fetching ${repository}`);
    }
    if (!client.destroyed) await runSsh(fetch, client, this.parts.logins.env, () => client.write(ESTABLISHED));
  }

  #mayFetch(repository: string, host: string): Promise<boolean> {
    return this.parts.refusals.unless(repository, () => this.parts.mayFetch(repository, host));
  }

  /** Gives the address in the spelling that was judged, which is the only one to connect to. */
  async #approve(address: string): Promise<Route> {
    const given = /^https?:\/\//i.test(address) && URL.canParse(address) ? new URL(address) : undefined;
    const host = normalHost(given?.hostname ?? '') ?? '';
    if (given === undefined || !HOST.test(host) || given.port === '0') throw new Refusal(400, 'Not a host and port');
    const port = portOf(given);
    const { hosts, refusals, judge, isClosed } = this.parts;
    // Only an entry for a local address can lead to this machine.
    const local = hosts.filter((entry) => isLocalHost(normalHost(entry.replace(/:\d+$/, '')) ?? ''));
    const open = local.length > 0 && (await isClosed(port)) ? [] : local;
    const judged = `https://${host}${port === 80 || port === 443 ? '' : `:${port}`}/`;
    const decide = async (): Promise<boolean> =>
      isLocalHost(host)
        ? isListed(open, host, port) && judge(judged, true)
        : judge(judged, isListed(hosts, host, port));
    if (!(await refusals.unless(bareHost(host), decide))) {
      throw new Refusal(403, `The sandbox does not allow connecting to ${host}`);
    }
    const url = new URL(`${given.protocol}//${host}:${port}${given.pathname}${given.search}`);
    return { url, lookup: guardedLookup(open, port) };
  }
}

/** A command learns no address from it, and nothing of the broker's own proxy but what failed. */
function refusalFor(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof LocalAddressError) return new Refusal(403, `The sandbox does not allow this: ${error.message}`);
  const cause = error instanceof ProxyError ? error.message : (codeOf(error) ?? 'no answer');
  return new Refusal(502, `The host cannot be reached: ${cause}`);
}

import { createServer, type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import type { AddressInfo, LookupFunction, Server, Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { codeOf } from '../../common/errors.js';
import { bareHost, ProxyError } from '../../common/http/proxy.js';
import { connectTo, forward } from './forward.js';
import { isListed, normalHost, portOf } from './hosts.js';
import { guardedLookup, isLocalHost, LocalAddressError } from './local-addresses.js';
import type { Refusals } from './refusals.js';
import { splice } from './splice.js';

export interface ProxyParts {
  /** Those of `sandbox.hosts`. */
  readonly hosts: readonly string[];
  readonly refusals: Refusals;
  judge(url: string, isListed: boolean): Promise<boolean>;
  /** Whether a port of this machine's stays closed even where it is listed. */
  isClosed(port: number): Promise<boolean>;
}

const HOST = /^([\w-]+(\.[\w-]+)*|\[[\da-f:]+\])$/;
const HOST_AND_PORT = /^[^/\\?#@]+:\d+$/;

class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** The only way from a session's sandbox to the network: an HTTP proxy that lets through the hosts that are approved. */
export class Proxy {
  readonly url: string;
  readonly #connections: Set<Socket> = new Set();

  constructor(
    listener: Server,
    private readonly parts: ProxyParts,
  ) {
    const server = createServer((request, response) => void this.#serve(request, response));
    server.on('connect', (request, client, head) => void this.#tunnel(request.url ?? '', client, head));
    listener.on('connection', (socket) => {
      this.#connections.add(socket.on('close', () => this.#connections.delete(socket)));
      // As on a socket that the HTTP server had accepted itself: a client may finish sending before it reads.
      socket.allowHalfOpen = true;
      server.emit('connection', socket);
    });
    this.url = `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  }

  close(): void {
    for (const socket of this.#connections) socket.destroy();
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      const { url, lookup } = await this.#approve(request.url ?? '');
      if (!request.socket.destroyed) await forward(request, response, url, lookup);
    } catch (error) {
      const { status, message } = refusalFor(error);
      if (response.headersSent) response.destroy();
      else response.writeHead(status, STATUS_CODES[status], { 'content-type': 'text/plain' }).end(`${message}\n`);
    }
  }

  async #tunnel(target: string, client: Duplex, head: Buffer): Promise<void> {
    client.on('error', () => {});
    try {
      const { url, lookup } = await this.#approve(HOST_AND_PORT.test(target) ? `https://${target}` : '');
      if (client.destroyed) return;
      const server = await connectTo(url, lookup);
      if (client.destroyed) return void server.destroy();
      client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
      server.write(head);
      splice(client, server);
    } catch (error) {
      const { status, message } = refusalFor(error);
      client.resume().end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nconnection: close\r\n\r\n${message}\n`);
    }
  }

  /** Gives the address in the spelling that was judged, which is the only one to connect to. */
  async #approve(address: string): Promise<{ url: URL; lookup: LookupFunction }> {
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

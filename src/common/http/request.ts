// The one HTTP client: Node's own, directly or through a proxy.
import { type ClientRequest, request as httpRequest, type OutgoingHttpHeaders } from 'node:http';
import { Agent, request as httpsRequest, type RequestOptions } from 'node:https';
import { isIP, type LookupFunction, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { connect as tlsConnect, type ConnectionOptions } from 'node:tls';
import { urlToHttpOptions } from 'node:url';
import { codeOf } from '../errors.js';
import { bareHost, ProxyError } from './proxy.js';

const TUNNEL_MS = 30_000;
const IDLE_MS = 5000;

interface Options {
  readonly method: string | undefined;
  readonly headers: OutgoingHttpHeaders;
  /** Resolves the name for a direct connection, which is then shared with no other request. */
  readonly lookup?: LookupFunction;
}

/** By the proxy's URL, so that tunnels are reused. */
const agents = new Map<string, TunnelAgent>();

export function startRequest(url: URL, proxy: URL | undefined, { method, headers, lookup }: Options): ClientRequest {
  if (proxy === undefined) return requestFor(url)(url, { method, headers, ...(lookup && { lookup, agent: false }) });
  // Proxies commonly allow a tunnel only to port 443, so plain HTTP is forwarded without one.
  if (url.protocol === 'http:') {
    const [path, { auth }] = [url.origin + url.pathname + url.search, urlToHttpOptions(url)];
    return askProxy(proxy, { method, path, auth, headers: { ...headers, host: url.host } });
  }
  if (!agents.has(proxy.href)) agents.set(proxy.href, new TunnelAgent(proxy));
  return httpsRequest(url, { method, headers, agent: agents.get(proxy.href) });
}

/** Has a proxy connect to a host. Rejects with a `ProxyError`. */
export function openTunnel(proxy: URL, host: string, port: number): Promise<Socket> {
  const path = `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
  return new Promise((resolve, reject) => {
    const request = askProxy(proxy, { method: 'CONNECT', path, headers: { host: path }, agent: false });
    const timer = setTimeout(() => request.destroy(), TUNNEL_MS).unref();
    request.on('close', () => clearTimeout(timer));
    request.on('error', (error) => reject(ProxyError.silent(codeOf(error))));
    request.on('connect', ({ statusCode = 0 }, socket, head) => {
      if (statusCode < 200 || statusCode > 299) {
        socket.destroy();
        return reject(ProxyError.refused(statusCode));
      }
      socket.unshift(head);
      resolve(socket);
    });
    request.end();
  });
}

function askProxy(proxy: URL, options: RequestOptions & { headers: OutgoingHttpHeaders }): ClientRequest {
  const { auth } = urlToHttpOptions(proxy);
  const login = auth ? { 'proxy-authorization': `Basic ${Buffer.from(auth).toString('base64')}` } : {};
  const host = bareHost(proxy.hostname);
  // Left to itself, Node would hold the proxy's certificate against the name in the Host header.
  const servername = isIP(host) ? '' : host;
  return requestFor(proxy)(proxy.origin, { ...options, servername, headers: { ...options.headers, ...login } });
}

function requestFor({ protocol }: URL): typeof httpsRequest {
  return protocol === 'https:' ? httpsRequest : httpRequest;
}

class TunnelAgent extends Agent {
  constructor(private readonly proxy: URL) {
    super({ keepAlive: true, timeout: IDLE_MS });
  }

  override createConnection(options: RequestOptions, done: (error: Error | null, socket: Duplex) => void): undefined {
    openTunnel(this.proxy, options.host!, Number(options.port))
      .then((socket) => done(null, tlsConnect({ ...(options as ConnectionOptions), socket })))
      .catch(done as (error: Error) => void);
  }
}

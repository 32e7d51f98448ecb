// Carries a connection or a request that was approved to its host, directly or through the broker's own proxy.
import { once } from 'node:events';
import type { ClientRequest, IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { Agent, request as httpsRequest, type RequestOptions } from 'node:https';
import { connect, type LookupFunction, type Socket } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { createSecureContext, type SecureContext, connect as tlsConnect } from 'node:tls';
import { bareHost, isLoopback, proxyFor } from '../../common/http/proxy.js';
import { openTunnel, startRequest } from '../../common/http/request.js';
import { portOf } from '../../common/port-of.js';
import { normalHost } from './hosts.js';

const CONNECT_MS = 30_000;
const IDLE_MS = 5000;
/** Some servers take the method or the path from these, which would turn a download into something else. */
const OVERRIDES = /^x-(http-)?method|^x-(original|rewrite)-url$/;
/** These are about one connection, and do not cross a proxy. See RFC 9110, section 7.6.1. */
const HOP_BY_HOP =
  /^(connection|keep-alive|proxy-(authenticate|authorization|connection)|te|trailer|transfer-encoding|upgrade)$/;

export async function connectTo(url: URL, lookup: LookupFunction): Promise<Socket> {
  const [host, port, proxy] = [bareHost(url.hostname), portOf(url), nextProxy(url)];
  if (proxy !== undefined) return openTunnel(proxy, host, port);
  const socket = connect({ host, port, lookup });
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(CONNECT_MS) });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

/** The way to a host that was approved. */
export interface Route {
  readonly url: URL;
  readonly lookup: LookupFunction;
}

/** Keeps connections open between requests, and trusts what the user's own tools do. */
export class SecureAgent extends Agent {
  #context: SecureContext | undefined;

  constructor(private readonly certificates: () => string[]) {
    super({ keepAlive: true, timeout: IDLE_MS });
  }

  override createConnection(options: RequestOptions, done: (error: Error | null, socket: Duplex) => void): undefined {
    const { host, port, servername, lookup } = options;
    const secureContext = (this.#context ??= createSecureContext({ ca: this.certificates() }));
    connectTo(new URL(`https://${normalHost(host!)}:${port}`), lookup!)
      .then((socket) => done(null, tlsConnect({ socket, host: host!, servername: servername!, secureContext })))
      .catch(done as (error: Error) => void);
  }
}

/** Settles once the answer has begun. */
export async function forward(
  request: IncomingMessage,
  response: ServerResponse,
  route: Route,
  agent: SecureAgent,
  authorization: string | undefined,
): Promise<void> {
  const headers: IncomingHttpHeaders = { ...endToEnd(request.headers), host: route.url.host };
  // A body with no framing would be read as a second request, which nobody has judged.
  const hasBody = 'content-length' in request.headers || 'transfer-encoding' in request.headers;
  if (hasBody && !('content-length' in headers)) headers['transfer-encoding'] = 'chunked';
  if (authorization !== undefined) {
    for (const name of Object.keys(headers)) if (OVERRIDES.test(name)) delete headers[name];
    headers.authorization = authorization;
  }
  const outgoing = start(route, agent, request.method, headers);
  response.on('close', () => response.writableFinished || outgoing.destroy());
  request.pipe(outgoing);
  const answer = await answerTo(outgoing);
  const kept = endToEnd(answer.headers);
  // A session's cookie would be as good as the login.
  if (authorization !== undefined) delete kept['set-cookie'];
  response.writeHead(answer.statusCode ?? 502, kept);
  pipeline(answer, response, () => {});
}

export async function statusOf(
  route: Route,
  agent: SecureAgent,
  headers: IncomingHttpHeaders,
): Promise<number | undefined> {
  return (await answerTo(start(route, agent, 'GET', headers).end())).on('error', () => {}).resume().statusCode;
}

function start(
  { url, lookup }: Route,
  agent: SecureAgent,
  method: string | undefined,
  headers: IncomingHttpHeaders,
): ClientRequest {
  const options = { method, headers, lookup };
  return url.protocol === 'https:'
    ? httpsRequest(url, { ...options, agent })
    : startRequest(url, nextProxy(url), options);
}

function answerTo(outgoing: ClientRequest): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => outgoing.on('response', resolve).on('error', reject).on('close', reject));
}

/** Commands are given a proxy for both schemes, so `HTTP_PROXY` alone serves both, as it does for npm. */
function nextProxy(url: URL): URL | undefined {
  const { env } = process;
  if (isLoopback(url)) return undefined;
  return proxyFor(url, { ...env, HTTPS_PROXY: env.HTTPS_PROXY || env.http_proxy || env.HTTP_PROXY });
}

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  const named = (headers.connection ?? '').toLowerCase().split(/\s*,\s*/);
  return Object.fromEntries(
    Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name) && !named.includes(name)),
  );
}

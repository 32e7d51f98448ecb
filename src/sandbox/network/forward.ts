// Carries a connection or a request that was approved to its host, directly or through the broker's own proxy.
import { once } from 'node:events';
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { connect, type LookupFunction, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { bareHost, isLoopback, proxyFor } from '../../common/http/proxy.js';
import { openTunnel, startRequest } from '../../common/http/request.js';
import { portOf } from './hosts.js';

const CONNECT_MS = 30_000;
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

/** Settles once the answer has begun. */
export async function forward(
  request: IncomingMessage,
  response: ServerResponse,
  url: URL,
  lookup: LookupFunction,
): Promise<void> {
  const headers: IncomingHttpHeaders = { ...endToEnd(request.headers), host: url.host };
  // A body with no framing would be read as a second request, which nobody has judged.
  const hasBody = 'content-length' in request.headers || 'transfer-encoding' in request.headers;
  if (hasBody && !('content-length' in headers)) headers['transfer-encoding'] = 'chunked';
  const outgoing = startRequest(url, nextProxy(url), { method: request.method, headers, lookup });
  response.on('close', () => outgoing.destroy());
  request.pipe(outgoing);
  const answer = await new Promise<IncomingMessage>((resolve, reject) => {
    outgoing.on('response', resolve).on('error', reject).on('close', reject);
  });
  response.writeHead(answer.statusCode ?? 502, endToEnd(answer.headers));
  pipeline(answer, response, () => {});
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

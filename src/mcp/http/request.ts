import { type IncomingHttpHeaders, request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import type { Readable } from 'node:stream';
import { proxyFor } from './proxy.js';

export interface HttpRequest {
  readonly method: string;
  readonly headers: Record<string, string>;
  readonly body: string | undefined;
  readonly signal: AbortSignal | undefined;
}

export interface HttpResponse {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Readable;
}

/** Sends one request, directly or through the environment's proxy. The proxy's library is loaded only if there is one. */
export async function sendRequest(url: URL, request: HttpRequest): Promise<HttpResponse> {
  request.signal?.throwIfAborted();
  const proxy = proxyFor(url);
  return proxy
    ? (await import('./proxied-request.js')).sendThroughProxy(proxy, url, request)
    : sendDirectly(url, request);
}

function sendDirectly(url: URL, { method, headers, body, signal }: HttpRequest): Promise<HttpResponse> {
  return new Promise((resolve, reject) => {
    const outgoing = (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, { method, headers }, (incoming) =>
      resolve({ status: incoming.statusCode ?? 500, headers: incoming.headers, body: incoming }),
    );
    const abort = (): void => void outgoing.destroy();
    signal?.addEventListener('abort', abort);
    outgoing.on('error', reject).on('close', () => signal?.removeEventListener('abort', abort));
    outgoing.end(body);
  });
}

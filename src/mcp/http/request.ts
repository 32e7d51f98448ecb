import type { IncomingMessage } from 'node:http';
import { codeOf } from '../../common/errors.js';
import { ProxyError, proxyFor } from '../../common/http/proxy.js';
import { startRequest } from '../../common/http/request.js';
import { NotAccepted } from '../errors.js';

const NEVER_CONNECTED = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN'];

interface HttpRequest {
  readonly method: string;
  readonly headers: Record<string, string>;
  readonly body: string | undefined;
  readonly signal: AbortSignal | undefined;
}

/** Sends one request, directly or through the environment's proxy. */
export async function sendRequest(url: URL, request: HttpRequest): Promise<IncomingMessage> {
  request.signal?.throwIfAborted();
  try {
    return await send(url, proxyFor(url), request);
  } catch (error) {
    throw error instanceof ProxyError ? new NotAccepted(`cannot be reached, as ${error.message}`) : error;
  }
}

function send(url: URL, proxy: URL | undefined, request: HttpRequest): Promise<IncomingMessage> {
  const { method, headers, body, signal } = request;
  return new Promise((resolve, reject) => {
    const outgoing = startRequest(url, proxy, { method, headers });
    const abort = (): void => {
      outgoing.destroy();
      // A request that still waits for its tunnel reports nothing until that opens.
      if (!outgoing.socket) reject(signal?.reason);
    };
    signal?.addEventListener('abort', abort);
    outgoing.on('close', () => signal?.removeEventListener('abort', abort));
    outgoing.on('error', (error) =>
      reject(proxy && NEVER_CONNECTED.includes(codeOf(error) ?? '') ? ProxyError.silent(codeOf(error)) : error),
    );
    outgoing.on('response', (response) => {
      if (!proxy || response.statusCode !== 407) return resolve(response);
      response.destroy();
      reject(ProxyError.refused(407));
    });
    outgoing.end(body);
  });
}

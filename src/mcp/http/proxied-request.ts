import { type Dispatcher, ProxyAgent, request } from 'undici';
import { codeOf, messageOf } from '../../common/errors.js';
import { NotAccepted } from '../errors.js';
import type { HttpRequest, HttpResponse } from './request.js';

/** undici gives the status with which a proxy refused only as text. */
const PROXY_REFUSAL = /^Proxy [\w ]+ \((\d{3})\)/;
const PROXY_UNREACHABLE = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT'];

/** By the proxy's URL, so that connections are reused. */
const agents = new Map<string, ProxyAgent>();

export async function sendThroughProxy(proxy: URL, url: URL, init: HttpRequest): Promise<HttpResponse> {
  // Proxies commonly allow a tunnel only to port 443, so plain HTTP is forwarded without one.
  if (!agents.has(proxy.href)) agents.set(proxy.href, new ProxyAgent({ uri: proxy.href, proxyTunnel: false }));
  try {
    const { statusCode, headers, body } = await request(url, {
      ...init,
      method: init.method as Dispatcher.HttpMethod,
      headers: { ...basicAuthorization(url), ...init.headers },
      dispatcher: agents.get(proxy.href),
      // The gate keeps its own time limits.
      headersTimeout: 0,
      bodyTimeout: 0,
    });
    return { status: statusCode, headers, body };
  } catch (error) {
    const [, status] = PROXY_REFUSAL.exec(messageOf(error)) ?? [];
    if (status) throw new NotAccepted(`cannot be reached, as the proxy answered with HTTP ${status}`);
    const code = codeOf(error) ?? '';
    throw PROXY_UNREACHABLE.includes(code)
      ? new NotAccepted(`cannot be reached, as the proxy does not answer (${code})`)
      : error;
  }
}

/** Node sends the user and password of a URL by itself, and undici does not. */
function basicAuthorization({ username, password }: URL): Record<string, string> {
  if (username === '' && password === '') return {};
  return { authorization: `Basic ${Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64')}` };
}

import { createServer } from 'node:https';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { proxyFor } from '../../src/common/http/proxy.js';
import { bridgeCommand } from '../../src/mcp/bridge/command.js';
import { launch } from '../support/spawned.js';
import { tempDir } from '../support/temp.js';
import { selfSigned } from './support/certificate.js';
import { byName, connect, textOf } from './support/clients.js';
import { realServer, serveHttp, TOKEN } from './support/servers.js';

// No resolver knows this name, so only the proxy can lead to the server.
const HOST = 'mcp.invalid';
const CREDENTIALS = `Basic ${btoa('me:p@ss')}`;

/** A proxy that wants a password, with the sample server behind it as `HOST`. */
async function behindProxy(type = 'http') {
  const real: any = await realServer(type);
  const seen: string[] = [];
  const { key, cert } = selfSigned(HOST);
  const tls = createServer({ key, cert }, (request, response) => real.http.emit('request', request, response));
  const proxy = await serveHttp('proxy', (request, response) => {
    seen.push(`${request.method} ${request.url}`);
    if (request.headers['proxy-authorization'] !== CREDENTIALS) response.writeHead(407).end();
    else real.http.emit('request', request, response);
  });
  proxy.http.on('connect', (request, socket) => {
    seen.push(`CONNECT ${request.url} ${request.headers.authorization}`);
    socket.on('error', () => {});
    if (request.headers['proxy-authorization'] !== CREDENTIALS) return void socket.end('HTTP/1.1 407 No\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    tls.emit('connection', socket);
  });
  const { host } = new URL(proxy.entry.url);
  const trust = { NODE_EXTRA_CA_CERTS: join(tempDir({ ca: cert }), 'ca') };
  return { real, seen, host, trust, url: `http://me:p%40ss@${host}`, stop: proxy.stop };
}

async function gatedClient(entry, env: Record<string, string>) {
  const rig = await launch(['--gate', 'work', '--approve-all'], { env });
  return connect((await rig.open([entry])).servers[0]);
}

it.each(['http', 'sse'])('GATE-31 reaches a %s server through a tunnel of HTTPS_PROXY', async (type) => {
  const { real, seen, url, trust } = await behindProxy(type);
  const client = await gatedClient({ ...real.entry, url: `https://${HOST}/mcp` }, { HTTPS_PROXY: url, ...trust });
  expect(textOf(await client.call('count', { steps: 2 }, { onprogress: () => {} }))).toBe('counted');
  expect(new Set(seen)).toEqual(new Set([`CONNECT ${HOST}:443 undefined`]));
});

it('GATE-31 sends plain HTTP through HTTP_PROXY, but never to this machine', async () => {
  const { real, seen, url } = await behindProxy();
  await (await gatedClient(real.entry, { HTTP_PROXY: url, HTTPS_PROXY: url })).call('echo');
  expect(seen).toEqual([]);
  await (await gatedClient({ ...real.entry, url: `http://${HOST}/mcp` }, { http_proxy: url })).call('echo');
  expect(seen).toContain(`POST http://${HOST}/mcp`);
  expect(real.calls()).toHaveLength(2);
});

it('GATE-31 says what is wrong with a proxy, and quotes no address or password', async () => {
  const { real, host, url, stop } = await behindProxy();
  const failure = (HTTPS_PROXY: string) =>
    gatedClient({ ...real.entry, url: `https://${HOST}/mcp` }, { HTTPS_PROXY }).catch(String);
  const errors = [await failure(`http://me:wrong@${host}`), await failure(`socks5://${host}`), await failure(url)];
  stop();
  errors.push(await failure(url));
  expect(errors).toEqual([
    expect.stringContaining('the proxy answered with HTTP 407'),
    expect.stringContaining('HTTPS_PROXY is not the URL of an HTTP or HTTPS proxy'),
    expect.stringContaining('SELF_SIGNED_CERT'),
    expect.stringContaining('the proxy does not answer (ECONNREFUSED)'),
  ]);
  expect(errors.join()).not.toMatch(new RegExp(`${TOKEN}|${HOST}|127.0.0.1|wrong|p%40ss`));
});

it.each([
  ['', 'https://mcp.example.com', true],
  ['*', 'https://mcp.example.com', false],
  ['localhost, *', 'https://mcp.example.com', false],
  ['example.com', 'https://example.com', false],
  ['other.test EXAMPLE.com', 'https://mcp.example.com.', false],
  ['.example.com', 'https://example.com', false],
  ['*.example.com', 'https://a.b.example.com', false],
  ['example.com', 'https://notexample.com', true],
  ['example.com:443', 'https://example.com', false],
  ['example.com:8443', 'https://example.com', true],
  ['192.0.2.0/24', 'https://192.0.2.7', false],
  ['192.0.2.0/24,0.3.7,192.0.3.7/99', 'https://192.0.3.7', true],
  ['2001:db8::1', 'https://[2001:db8::1]:8443', false],
  ['[2001:db8::1]:8443', 'https://[2001:db8::1]:8443', false],
])('GATE-31 with NO_PROXY=%s, %s uses the proxy: %s', (NO_PROXY, url, isProxied) => {
  const proxy = proxyFor(new URL(url), { HTTPS_PROXY: 'proxy.test:3128', NO_PROXY });
  expect(proxy?.href).toBe(isProxied ? 'http://proxy.test:3128/' : undefined);
});

it('GATE-31 hands the proxy on to the stdio bridge of an injected server', async () => {
  const { real, url } = await behindProxy();
  vi.stubEnv('http_proxy', url);
  vi.stubEnv('no_proxy', 'other.test');
  const entry = bridgeCommand({ type: 'http', url: `http://${HOST}/mcp`, headers: byName(real.entry.headers) });
  vi.unstubAllEnvs();
  expect(textOf(await (await connect(entry)).call('echo'))).toBe('{}');
});

import { once } from 'node:events';
import { type AddressInfo, connect, createServer, isIP } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterEach, beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { Logins } from '../../src/sandbox/logins/logins.js';
import { guardedLookup, isLocalHost } from '../../src/sandbox/network/local-addresses.js';
import { normalHost } from '../../src/sandbox/network/hosts.js';
import { Proxy } from '../../src/sandbox/network/proxy.js';
import { Refusals } from '../../src/sandbox/network/refusals.js';
import { serveHttp } from '../gate/support/servers.js';
import { until, within } from '../support/wait.js';

// No name is really looked up. Unless a test says otherwise, each leads to the test's own servers.
const dns = vi.hoisted(() => ({ answer: [] as string[] }));
vi.mock('node:dns', () => ({
  lookup: (_name, _options, done) =>
    setImmediate(
      done,
      null,
      dns.answer.map((address) => ({ address, family: isIP(address) })),
    ),
}));
vi.mock('node:os', async (original) => ({
  ...(await original<object>()),
  networkInterfaces: () => ({ eth0: [{ address: '192.0.2.10' }, { address: '2001:db8::10' }] }),
}));

beforeEach(() => {
  dns.answer = ['127.0.0.1'];
  for (const name of ['http_proxy', 'https_proxy', 'no_proxy']) vi.stubEnv(name, '').stubEnv(name.toUpperCase(), '');
});
afterEach(() => void vi.unstubAllEnvs());

/** A server that notes each request. As a proxy, it echoes what comes through a tunnel. */
async function server() {
  const seen: { line: string; headers: object; body?: string }[] = [];
  const { http, entry } = await serveHttp('server', async (request, response) => {
    seen.push({ line: `${request.method} ${request.url}`, headers: request.headers, body: await text(request) });
    response.writeHead(201, { 'set-cookie': ['a=1', 'b=2'] }).end('answer');
  });
  http.on('connect', (request, socket) => {
    seen.push({ line: `CONNECT ${request.url}`, headers: request.headers });
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\ngreeting ');
    socket.pipe(socket);
  });
  const { host, port } = new URL(entry.url);
  return { seen, host, port };
}

async function sandboxProxy(hosts: string[], judge = async (_url: string) => true, more = {}) {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const judged: string[] = [];
  const refusals = new Refusals();
  const proxy = new Proxy(listener, {
    hosts,
    refusals,
    judge: (url) => (judged.push(url), judge(url)),
    isClosed: async () => false,
    logins: new Logins(),
    mayFetch: async () => false,
    ...more,
  });
  const refused = refusals.watch().list;
  onTestFinished(() => void (proxy.close(), listener.close()));
  const open = () => connect((listener.address() as AddressInfo).port, '127.0.0.1');
  const all = (socket) => within("the proxy's answer", text(socket));
  return {
    judged,
    refused,
    open,
    proxy,
    get(url: string, headers = '', body = '') {
      const socket = open();
      socket.write(`GET ${url} HTTP/1.1\r\nHost: other.test\r\nConnection: close\r\n${headers}\r\n${body}`);
      return all(socket);
    },
    tunnel: (target: string, bytes = '') => all(open().end(`CONNECT ${target} HTTP/1.1\r\n\r\n${bytes}`)),
  };
}

const statusOf = (answer: string) => Number(answer.split(' ')[1]);

it('SANDBOX-19 forwards a request to the host that was judged, without the headers of the connection', async () => {
  const { seen, host, port } = await server();
  const { get, judged } = await sandboxProxy([host]);
  const headers = 'Connection: x-hop\r\nX-Hop: 1\r\nProxy-Authorization: a\r\nX-Kept: 1\r\n';
  expect(await get(`http://Site.Test.:${port}/a?b`, headers)).toMatch(/^HTTP\S+ 201.*a=1\r\nset-cookie: b=2.*answer/s);
  expect(judged).toEqual([`https://site.test:${port}/`]);
  expect(seen).toEqual([
    { line: 'GET /a?b', headers: { host: `site.test:${port}`, 'x-kept': '1', connection: 'close' }, body: '' },
  ]);
});

it('SANDBOX-19 carries a large stream both ways through a tunnel, past the end of what the client sends', async () => {
  const echo = createServer({ allowHalfOpen: true }, async (socket) => {
    const chunks: Buffer[] = [];
    socket.on('data', (chunk) => chunks.push(chunk)).on('end', () => socket.end(Buffer.concat(chunks)));
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void echo.close());
  await once(echo, 'listening');
  const target = `127.0.0.1:${(echo.address() as AddressInfo).port}`;
  const bytes = '0123456789'.repeat(500_000);
  const answer = await (await sandboxProxy([target])).tunnel(target, bytes);
  expect(answer === `HTTP/1.1 200 Connection Established\r\n\r\n${bytes}`).toBe(true);
});

it.each([
  ['rejects', async () => false],
  ['fails', () => Promise.reject(new Error('broken'))],
])('SANDBOX-19 connects to nothing when the judge %s', async (_, judge) => {
  const { seen, host } = await server();
  const { get, tunnel, refused } = await sandboxProxy([host], judge);
  const answers = [await get(`http://${host}/`), await tunnel(host, 'GET / HTTP/1.0\r\n\r\n')];
  expect([answers.map(statusOf), seen, refused()]).toEqual([[403, 403], [], ['127.0.0.1']]);
});

it('SANDBOX-4 refuses this machine with no prompt in any spelling, and behind a name that was approved', async () => {
  const { seen, port } = await server();
  const { get, tunnel, judged } = await sandboxProxy(['site.test']);
  for (const host of [
    '127.0.0.1',
    '127.1',
    '0x7f000001',
    '[::ffff:127.0.0.1]',
    'LOCALHOST.',
    'a.localhost',
    'site.test',
  ]) {
    const answers = [await get(`http://${host}:${port}/`), await tunnel(`${host}:${port}`)];
    expect(answers.map(statusOf), host).toEqual([403, 403]);
  }
  expect([seen, new Set(judged)]).toEqual([[], new Set([`https://site.test:${port}/`])]);
});

it("NETWORK-3 keeps the broker's own port closed, though its address is listed", async () => {
  const { seen, port } = await server();
  const { get, tunnel } = await sandboxProxy(['127.0.0.1', 'localhost'], undefined, { isClosed: async () => true });
  for (const host of ['127.0.0.1', 'localhost', 'site.test']) {
    expect([await get(`http://${host}:${port}/`), await tunnel(`${host}:${port}`)].map(statusOf), host).toEqual([
      403, 403,
    ]);
  }
  expect(seen).toEqual([]);
});

it("SANDBOX-19 asks nobody about a headless Chrome's own calls home", async () => {
  const { open, judged } = await sandboxProxy([], async () => false);
  for (const [host, agent] of [
    ['update.googleapis.com', 'HeadlessChrome/1'],
    ['site.test', 'HeadlessChrome/1'],
    ['clients2.google.com', 'curl'],
  ]) {
    const answer = text(open().end(`CONNECT ${host}:443 HTTP/1.1\r\nUser-Agent: ${agent}\r\n\r\n`));
    expect(statusOf(await within("the proxy's answer", answer))).toBe(403);
  }
  expect(judged).toEqual(['https://site.test/', 'https://clients2.google.com/']);
});

it('SANDBOX-19 asks nobody about what is no host, and goes on serving', async () => {
  const { get, tunnel, judged } = await sandboxProxy([]);
  for (const target of ['site.test', 'site.test:0', 'site.test:70000', 'a@site.test:1', '*.test:1']) {
    expect(statusOf(await tunnel(target)), target).toBe(400);
  }
  for (const url of ['/path', 'ftp://site.test/', 'http://*.test/']) expect(statusOf(await get(url)), url).toBe(400);
  expect(judged).toEqual([]);
});

it("SANDBOX-19 passes both kinds on to the broker's own proxy, with its password", async () => {
  const { seen, host } = await server();
  vi.stubEnv('HTTP_PROXY', `http://me:p%40ss@${host}`);
  const { get, tunnel } = await sandboxProxy([]);
  expect(statusOf(await get('http://site.test/a'))).toBe(201);
  expect(await tunnel('site.test:443', 'hello')).toMatch(/^HTTP\S+ 200.*\r\n\r\ngreeting hello$/s);
  const headers = { 'proxy-authorization': `Basic ${btoa('me:p@ss')}` };
  expect(seen).toMatchObject(['GET http://site.test/a', 'CONNECT site.test:443'].map((line) => ({ line, headers })));
});

const INNER = 'GET http://unjudged.test/ HTTP/1.1\r\nHost: unjudged.test\r\n\r\n';

it.each([
  ['Transfer-Encoding: chunked\r\n', `${INNER.length.toString(16)}\r\n${INNER}\r\n0\r\n\r\n`],
  [`Content-Length: ${INNER.length}\r\nConnection: content-length\r\n`, INNER],
])('SANDBOX-19 never lets a body become a second request: %j', async (headers, body) => {
  const { seen, host } = await server();
  vi.stubEnv('HTTP_PROXY', host);
  await (await sandboxProxy([])).get('http://site.test/', headers, body);
  expect(seen).toMatchObject([{ line: 'GET http://site.test/', body: INNER }]);
});

it('SANDBOX-19 says why a host cannot be reached', async () => {
  const { entry, stop } = await serveHttp('gone', () => {});
  const { host } = new URL(entry.url);
  stop();
  const { get, tunnel } = await sandboxProxy([host]);
  for (const answer of [await get(entry.url), await tunnel(host)]) expect(answer).toMatch(/ 502 .*ECONNREFUSED/s);
  vi.stubEnv('HTTPS_PROXY', `socks5://me:secret@${host}`);
  expect(await tunnel('site.test:443')).toMatch(/ 502 .*: HTTPS_PROXY is not the URL of an HTTP or HTTPS proxy\n$/s);
});

it('SANDBOX-12 closes its tunnels with the session', async () => {
  const { http, entry } = await serveHttp('server', () => {});
  const { host } = new URL(entry.url);
  const { open, proxy } = await sandboxProxy([host]);
  const accepted = once(http, 'connection');
  open()
    .on('error', () => {})
    .resume()
    .write(`CONNECT ${host} HTTP/1.1\r\n\r\n`);
  const [socket] = await within('the tunnel', accepted);
  proxy.close();
  expect(await until('the tunnel to close', () => socket.destroyed)).toBe(true);
});

// The rest asks only the guard, and connects to nothing.
function usable(name: string, addresses: string[], entries: string[] = []) {
  dns.answer = addresses;
  return new Promise((resolve) =>
    guardedLookup(entries, 443)(name, { all: true }, (_, found: any) => resolve(found.map(({ address }) => address))),
  );
}

it.each(
  [
    ['127.8.0.1', '0.0.0.0', '::', '::1', '169.254.1.1', 'fe80::1', '224.0.0.1', 'ff02::1', '255.255.255.255'],
    ['168.63.129.16', 'fd00:ec2::254', '192.0.2.10', '2001:db8::10'],
    ['::ffff:7f00:1', '::7f00:1', '::ffff:0:a9fe:101', '64:ff9b::a9fe:101', '2002:7f00:1::1', '64:ff9b::c000:20a'],
  ].flat(),
)('SANDBOX-4 takes %s for a local address', async (address) => {
  expect(isLocalHost(normalHost(address)!)).toBe(true);
  expect(await usable('site.test', [address, '198.51.100.1'], ['site.test'])).toEqual(['198.51.100.1']);
});

it('SANDBOX-19 lets a name lead to a private network, or to a local address that is listed for that port', async () => {
  const others = ['10.0.0.1', '192.0.2.11', '2001:db8::11', '64:ff9b::c633:6401'];
  expect(await usable('site.test', [...others, 'fe80::1%eth0'])).toEqual(others);
  const listed = ['127.0.0.2', '127.0.0.3:443', '127.0.0.4:80', '[::1]', '*.0.0.5'];
  const local = ['127.0.0.2', '127.0.0.3', '::1', '127.0.0.4', '127.0.0.5'];
  expect(await usable('site.test', local, listed)).toEqual(local.slice(0, 3));
  expect(await usable('localhost', ['127.0.0.1', '::1', '10.0.0.1'])).toEqual(['127.0.0.1', '::1']);
});

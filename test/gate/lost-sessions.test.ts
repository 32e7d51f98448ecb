import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { embed } from '../support/embedded.js';
import { tempDir } from '../support/temp.js';
import { connect, textOf } from './support/clients.js';
import { answerNext, gated } from './support/gated.js';
import { serveHttp } from './support/servers.js';

const INITIALIZED = { protocolVersion: '2025-11-25', capabilities: {}, serverInfo: { name: 'flaky', version: '1' } };
const DONE = { content: [{ type: 'text', text: 'done' }] };

const json = (response: ServerResponse, status: number, body: object) =>
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ jsonrpc: '2.0', ...body }));
const rpcError = (id: unknown, message: string) => ({ id, error: { code: -32000, message } });

type Handler = (response: ServerResponse, message: any) => unknown;

/** A gated server with sessions. `unknown` answers for a session that it has forgotten, and `tools` for a call. */
async function flakyServer(unknown: Handler, tools: Record<string, Handler> = {}) {
  const server = { session: '' as string | undefined, handshakes: 0, received: [] as string[], ran: [] as string[] };
  const { entry, stop } = await serveHttp('work', async (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const message = JSON.parse(Buffer.concat(await request.toArray()).toString());
    const { id, method, params } = message;
    if (method === 'initialize') {
      server.session = `session-${++server.handshakes}`;
      return json(response.setHeader('mcp-session-id', server.session), 200, { id, result: INITIALIZED });
    }
    if (method === 'tools/call') server.received.push(params.name);
    if (request.headers['mcp-session-id'] !== server.session) return unknown(response, message);
    if (id === undefined) return void response.writeHead(202).end();
    if (method !== 'tools/call') return json(response, 200, { id, result: {} });
    if (tools[params.name]) return tools[params.name](response, message);
    server.ran.push(params.name);
    json(response, 200, { id, result: DONE });
  });
  const { servers } = await (await embed({ gate: ['work'], approveAll: true })).open([entry]);
  return Object.assign(server, { stop, client: await connect(servers[0]) });
}

describe('an expired session', () => {
  it.each(['http', 'sse'])('GATE-25 sends the call again to a %s server, on the one approval', async (type) => {
    const { rig, real, entry } = await gated({}, { type });
    const client = await connect(entry);
    real.sessions!.clear();
    const call = client.call('echo', { n: 1 });
    await answerNext(rig, 'allow');
    expect(textOf(await call)).toBe('{"n":1}');
    expect(real.calls()).toEqual([{ tool: 'echo', args: { n: 1 } }]);
    expect(rig.prompts()).toHaveLength(1);
  });

  it.each<[string, Handler]>([
    ['404', (response) => json(response, 404, rpcError(null, 'Session not found'))],
    ["404 under the request's id", (response, { id }) => json(response, 404, rpcError(id, 'Session not found'))],
    ['410', (response) => response.writeHead(410).end()],
    ['400 about the session', (response) => json(response, 400, rpcError(null, 'No valid session ID provided'))],
  ])('GATE-25 runs each of several calls once after %s, with one new handshake', async (_what, unknown) => {
    const server = await flakyServer(unknown);
    server.session = undefined;
    const results = await Promise.all(['a', 'b', 'c'].map((tool) => server.client.call(tool)));
    expect(results.map(textOf)).toEqual(['done', 'done', 'done']);
    expect([server.ran.sort(), server.handshakes]).toEqual([['a', 'b', 'c'], 2]);
  });

  it('GATE-25 tries one new session only, and then says that the call did not run', async () => {
    const notFound: Handler = (response) => response.writeHead(404).end();
    const server = await flakyServer(notFound, { gone: notFound });
    expect(textOf(await server.client.call('gone'))).toContain('HTTP 404. The call did not run.');
    expect(server.received).toEqual(['gone', 'gone']);
  });
});

describe('a call that may have run', () => {
  it.each([400, 422, 500, 502])('GATE-19 is not repeated after HTTP %i, and the next reconnects', async (status) => {
    const server = await flakyServer((response) => response.writeHead(status).end());
    server.session = undefined;
    expect(textOf(await server.client.call('first'))).toMatch(new RegExp(`HTTP ${status}.*may or may not have run`));
    expect(textOf(await server.client.call('second'))).toBe('done');
    expect(server.received).toEqual(['first', 'second']);
  });

  it.each<[string, Handler]>([
    ['500', (response) => response.writeHead(500).end()],
    ['429', (response) => response.writeHead(429).end()],
    ['404 from the tool', (response, { id }) => json(response, 404, rpcError(id, 'No such session in the calendar'))],
    ['400 from the tool', (response) => json(response, 400, rpcError(null, 'The session argument is wrong'))],
  ])('GATE-19 is not repeated after %s, and a session that still works is kept', async (_what, bad) => {
    const server = await flakyServer(bad, { bad });
    await server.client.call('bad').catch(() => {});
    expect(textOf(await server.client.call('good'))).toBe('done');
    expect([server.received, server.handshakes]).toEqual([['bad', 'good'], 1]);
  });

  it('GATE-18 is told from one that cannot have run', async () => {
    const server = await flakyServer(() => {}, { locked: (response) => response.writeHead(403).end() });
    expect(textOf(await server.client.call('locked'))).toContain('(HTTP 403). The call did not run.');
    server.stop();
    await server.client.ping().catch(() => {});
    expect(textOf(await server.client.call('down'))).toMatch(/ECONNREFUSED.*was not sent/);
  });
});

describe('an answer that is none', () => {
  const openStream = (response: ServerResponse, body: object) =>
    response
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .write(`data: ${JSON.stringify({ jsonrpc: '2.0', ...body })}\n\n`);

  it.each<[string, Handler, string]>([
    ['a bare 202', (response) => response.writeHead(202).end(), 'HTTP 202'],
    ['a wrong id', (response) => json(response, 200, { id: 9999, result: DONE }), 'wrong id'],
    ['an id that was answered before', (response) => json(response, 200, { id: 1, result: DONE }), 'wrong id'],
    ['a wrong id on an open stream', (response) => openStream(response, { id: 'x', result: DONE }), 'wrong id'],
    ['a notification', (response) => json(response, 200, { method: 'notifications/x' }), 'before it answered'],
  ])('GATE-26 reports %s without waiting for the time limit', async (_what, odd, cause) => {
    const server = await flakyServer(odd, { odd });
    const result = await server.client.call('odd', {}, { timeout: 15_000 });
    expect(textOf(result)).toMatch(new RegExp(`${cause}.*may or may not have run`));
    expect(textOf(await server.client.call('good'))).toBe('done');
    expect(server.received).toEqual(['odd', 'good']);
  });

  it('GATE-26 takes the right id as a string', async () => {
    const quoted: Handler = (response, { id }) => json(response, 200, { id: String(id), result: DONE });
    expect(textOf(await (await flakyServer(quoted, { quoted })).client.call('quoted'))).toBe('done');
  });

  it("GATE-26 blames only the call that a stdio server's wrong id belongs to", async () => {
    const script = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
      const { id, method, params } = JSON.parse(line);
      const send = (id, result) => console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
      if (method === 'initialize') send(id, ${JSON.stringify(INITIALIZED)});
      if (method !== 'tools/call') return;
      setTimeout(() => send(params.name === 'odd' ? 9999 : id, ${JSON.stringify(DONE)}), params.arguments.ms);
    })`;
    const rig = await embed({ gate: ['work'], approveAll: true });
    const entry = { name: 'work', command: process.execPath, args: ['-e', script], env: [] };
    const client = await connect((await rig.open([entry], { cwd: tempDir() })).servers[0]);
    // The late answer to a cancelled call is no wrong id.
    const cancel = new AbortController();
    void client.call('late', { ms: 400 }, { signal: cancel.signal });
    const slow = client.call('slow', { ms: 3000 });
    await sleep(200);
    cancel.abort();
    const results = await Promise.all([slow, client.call('odd', { ms: 500 }, { timeout: 15_000 })]);
    expect(results.map(textOf)).toEqual(['done', expect.stringContaining('wrong id')]);
  });
});

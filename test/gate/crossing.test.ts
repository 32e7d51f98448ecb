import {
  CreateTaskResultSchema,
  ElicitRequestSchema,
  ToolListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { describe, expect, it } from 'vitest';
import { CLAUDE, CODEX } from '../support/frames.js';
import { embed } from '../support/embedded.js';
import { GITHUB } from '../support/frames.js';
import { until, within } from '../support/wait.js';
import { byName, connect, post, rawClient, textOf } from './support/clients.js';
import { answerNext, gated, nextPrompt } from './support/gated.js';
import { realServer, serveHttp, TOKEN } from './support/servers.js';

describe.each([
  ['http', ['http'], 1],
  ['sse', ['http'], 2],
  ['stdio', ['http'], 1],
  ['http', [], 1],
  ['stdio', [], 2],
])('a %s server, for an agent with the transports %j in ACP %i', (type, transports, protocol) => {
  it('GATE-1 GATE-2 GATE-7 hides the server and carries everything else', async () => {
    const { rig, real, entry } = await gated({ approveAll: true }, { type, transports, protocol });
    expect(entry).toMatchObject(transports.length > 0 ? { name: 'work', type: 'http' } : { command: process.execPath });
    expect(rig.agent.lines.join()).not.toMatch(new RegExp(`${TOKEN}|real-path|stdio-server`));

    const client = await connect(entry);
    expect(client.getServerVersion()).toEqual({ name: 'sample', version: '1.2.3' });
    expect(client.getInstructions()).toBe('Be brief.');
    expect(await client.listTools()).toMatchObject({ tools: [{ name: 'echo' }], nextCursor: 'second' });
    expect((await client.listTools({ cursor: 'second' })).tools[0].name).toBe('count');
    expect((await client.listResources()).resources).toEqual([{ uri: 'note://one', name: 'one' }]);
    expect((await client.readResource({ uri: 'note://one' })).contents[0].text).toBe('a note');
    expect((await client.getPrompt({ name: 'greet' })).messages[0].content.text).toBe('Hello');
    await expect(client.call('broken')).rejects.toMatchObject({ code: -32050, data: { tray: 2 } });

    const progress: number[] = [];
    await client.call('count', { steps: 3, pauseMs: 100 }, { onprogress: (step) => progress.push(step.progress) });
    expect(progress.slice(0, 2)).toEqual([1, 2]);
    client.setRequestHandler(ElicitRequestSchema, () => ({ action: 'accept', content: { colour: 'teal' } }));
    expect(textOf(await client.call('elicit'))).toBe('teal');
    const changed = new Promise((resolve) => client.setNotificationHandler(ToolListChangedNotificationSchema, resolve));
    await client.call('announce');
    await within('the list to change', changed);

    const cancel = new AbortController();
    void client.call('hang', {}, { signal: cancel.signal });
    await until('the call to start', () => real.calls().at(-1).tool === 'hang');
    cancel.abort();
    await until('the server to hear the cancellation', () => real.calls().at(-1).tool === 'aborted');
    const large = 'é"\\'.repeat(300_000);
    expect(JSON.parse(textOf(await client.call('echo', { large }))).large === large).toBe(true);
    expect(rig.prompts()).toEqual([]);
  });
});

it('GATE-1 leaves other servers alone, on every way to open a session', async () => {
  const { entry } = await realServer();
  const rig = await embed({ gate: ['work'] });
  for (const method of ['session/new', 'session/load', 'session/resume', 'session/fork']) {
    const { servers } = await rig.open([GITHUB, entry], { method, sessionId: 'old' });
    expect(servers[0]).toEqual(GITHUB);
    expect((await (await connect(servers[1])).listTools()).tools).toHaveLength(1);
  }
  expect(rig.agent.lines.join()).not.toContain(TOKEN);
});

it.each([
  ['several of that name', [GITHUB, GITHUB]],
  ['not stdio, HTTP or SSE', [{ type: 'acp', name: 'github', serverId: 'x' }]],
  ['URL is not an HTTP one', [{ ...GITHUB, url: 'secret-nonsense' }]],
])('GATE-3 fails a session whose server it cannot gate: %s', async (cause, mcpServers) => {
  const rig = await embed({ gate: ['github'] });
  rig.host.send({ id: 1, method: 'session/new', params: { cwd: '/workspace', mcpServers } });
  expect((await rig.host.nextResponse(1)).error.message).toContain(cause);
  expect(rig.agent.calls('session/new')).toEqual([]);
});

it('GATE-3 warns when the session has no such server', async () => {
  const rig = await embed({ gate: ['work'] });
  expect((await rig.open([GITHUB])).servers).toEqual([GITHUB]);
  expect(rig.logs).toMatchObject([{ level: 'warn', server: 'work' }]);
});

it('GATE-8 refuses a wrong secret, a foreign Host and a foreign Origin', async () => {
  const { rig, real, entry, id } = await gated({ approveAll: true });
  const other = (await rig.open([real.entry])).servers[0];
  const status = async (headers) => (await post(entry, { method: 'notifications/x' }, headers).response()).status;
  const { host, port } = new URL(entry.url);
  expect(await status({})).toBe(202);
  expect(await status({ origin: `http://${host}` })).toBe(202);
  for (const Authorization of ['', 'Bearer wrong', `Bearer ${TOKEN}`])
    expect(await status({ Authorization })).toBe(401);
  for (const foreign of ['evil.example', `evil.example:${port}`]) expect(await status({ host: foreign })).toBe(403);
  for (const origin of ['http://evil.example', 'null', 'http://127.0.0.1:1'])
    expect(await status({ origin })).toBe(403);

  expect(other.headers).not.toEqual(entry.headers);
  const mcpSession = (await connect(entry)).transport!.sessionId!;
  expect(await status({ ...byName(other.headers), 'mcp-session-id': mcpSession })).toBe(404);
  await rig.close(id);
  expect(await status({})).toBe(401);
});

it.each([
  [CLAUDE, 401],
  [CODEX, 202],
])('GATE-8 answers the old secret of a reloaded session of %s with %i', async (agentName, status) => {
  const { entry } = await serveHttp('github', (_request, response) => response.writeHead(202).end());
  const rig = await embed({ gate: ['github'] }, { agentName });
  const { id, servers } = await rig.open([entry]);
  const knock = async () => (await post(servers[0], { method: 'notifications/cancelled' }, {}).response()).status;
  await rig.open([entry], { method: 'session/load', sessionId: id });
  expect(await knock()).toBe(status);
  await rig.close(id);
  expect(await knock()).toBe(401);
});

/** A server that answers each request with its own body, as text that no parser has touched. */
async function mirror(contentType = 'application/json') {
  const bodies: string[] = [];
  const { entry } = await serveHttp('work', async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    bodies.push(body);
    const id = body && JSON.parse(body).id;
    if (!id) return void response.writeHead(request.method === 'POST' ? 202 : 405).end();
    const deep = body.includes('deep') ? `${'['.repeat(50_000)}${']'.repeat(50_000)}` : body;
    const reply = `{"jsonrpc":"2.0","id":${id},"result":{"got":${deep}}}`;
    response.writeHead(200, { 'content-type': contentType });
    response.end(contentType === 'application/json' ? reply : `data: ${reply}\r\n\r\n`);
  });
  const rig = await embed({ gate: ['work'] });
  return { rig, bodies, client: await rawClient((await rig.open([entry])).servers[0]) };
}

const callText = (id: string, args: string) =>
  `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"echo","arguments":${args}}}`;

it.each(['application/json', 'text/event-stream'])('GATE-9 keeps the digits of long numbers in %s', async (type) => {
  const { rig, client } = await mirror(type);
  const abandoned = client.send(callText('1', '{"n":9007199254740993}'));
  const prompt = await nextPrompt(rig);
  expect(prompt.params.toolCall.rawInput).toEqual({ n: '9007199254740993' });
  await client.cancel(1);
  await abandoned.response();
  await rig.answer(prompt.id, 'allow');

  for (const [id, other] of ['9007199254740992', '"9007199254740993"'].entries()) {
    const call = client.send(callText(`${id + 2}`, `{"n":${other}}`));
    await answerNext(rig, 'reject');
    expect((await call.result()).isError).toBe(true);
  }
  const { text } = await client.send(callText('18446744073709551615', '{"n":9007199254740993}')).response();
  expect(text).toMatch(/"id":18446744073709551615,.*"arguments":\{"n":9007199254740993\}/);
});

it('GATE-10 sends the server no call in a form that was not judged', async () => {
  const { rig, bodies, client } = await mirror();
  const params = { name: 'echo', arguments: {} };
  expect((await client.send(`[${callText('1', '{}')}]`).response()).status).toBe(400);
  expect((await client.send('{"jsonrpc":').response()).status).toBe(400);
  await client.send({ method: 'tools/call', params }).response();
  await client.send({ id: 2, method: 'ping', Method: 'tools/call', Params: params }).response();
  for (const odd of [{ Name: 'other' }, { argumentſ: { a: 1 } }, { name: 7 }, { arguments: [] }]) {
    const call = client.send({ id: 3, method: 'tools/call', params: { ...params, ...odd } });
    expect((await call.result()).isError).toBe(true);
  }
  expect(bodies.join()).not.toContain('tools/call');

  const repeated = client.send(callText('4', '{"path":"first","path":"last"}'));
  expect((await answerNext(rig, 'allow')).rawInput).toEqual({ path: 'last' });
  await repeated.response();
  expect(bodies.join()).not.toContain('first');
});

it('GATE-20 survives messages that are nested too deeply to be written', async () => {
  const { client } = await mirror();
  expect((await client.send({ id: 1, method: 'deep' }).response()).text).toContain('nested too deeply');
  const nested = `{"a":${'['.repeat(50_000)}${']'.repeat(50_000)}}`;
  expect(textOf(await client.send(callText('2', nested)).result())).toContain('nested more than 1000 levels');
  expect((await client.ping()).status).toBe(200);
});

it('GATE-20 carries a message of 1000 levels, and states that limit for any deeper one', async () => {
  const { rig, bodies, client } = await mirror();
  // The message and its params are two levels.
  const nested = (levels: number) => `${'{"a":'.repeat(levels - 2)}1${'}'.repeat(levels - 2)}`;
  const call = client.send(callText('1', nested(1000)));
  await answerNext(rig, 'allow');
  expect(await call.result()).toHaveProperty('got');

  const sent = bodies.length;
  for (const text of [
    callText('2', nested(1001)),
    `{"jsonrpc":"2.0","id":3,"method":"prompts/get","params":{"arguments":${nested(1001)}}}`,
    `{"jsonrpc":"2.0","method":"notifications/progress","params":{"more":${nested(1001)}}}`,
    `{"jsonrpc":"2.0","id":4,"result":{"content":${nested(1001)}}}`,
  ]) {
    expect((await client.send(text).response()).text).toContain('nested more than 1000 levels');
  }
  expect(bodies.slice(sent).filter(Boolean)).toEqual([]);
});

it("GATE-5 gives the SDK's client the reason when it denies a call that asked for a task", async () => {
  const { rig, real, entry } = await gated();
  const client = await connect(entry);
  const call = { method: 'tools/call', params: { name: 'echo', arguments: {}, task: { ttl: 1000 } } };
  const outcome = client.request(call, CreateTaskResultSchema).catch((error) => error);
  await answerNext(rig, 'reject');
  expect(await outcome).toMatchObject({ code: -32603, message: expect.stringMatching(/acp-broker: .*rejected/) });
  expect(real.calls()).toEqual([]);
});

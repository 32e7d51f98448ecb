import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, it, vi } from 'vitest';
import { readProcessTable } from '../../src/process/process-table.js';
import { runCli } from '../support/cli.js';
import { embed } from '../support/embedded.js';
import { launch } from '../support/spawned.js';
import { tempDir } from '../support/temp.js';
import { until } from '../support/wait.js';
import { connect, rawClient, textOf } from './support/clients.js';
import { gated } from './support/gated.js';
import { realServer, serveHttp, TOKEN } from './support/servers.js';

const ALLOW = { approveAll: true };
const isAlive = (pid: number) => readProcessTable().some((entry) => entry.pid === pid);
afterEach(() => vi.unstubAllEnvs());

it('GATE-18 says that a server is down, without its address, and leaves the others working', async () => {
  const down = await serveHttp('down', () => {});
  down.stop();
  const leaky = await serveHttp('leaky', (request, response) => {
    response.writeHead(500).end(`${request.headers.host} ${request.headers.authorization}`);
  });
  const entries = [
    down.entry,
    { ...down.entry, name: 'down-sse', type: 'sse' },
    leaky.entry,
    { ...(await realServer()).entry, name: 'locked', headers: [] },
    { name: 'missing', command: '/no/such/real-path', args: [], env: [] },
    (await realServer()).entry,
  ];
  const rig = await embed({ ...ALLOW, gate: entries.map(({ name }) => name) });
  const { servers } = await rig.open(entries, { cwd: tempDir() });
  const errors = await Promise.all(servers.slice(0, -1).map((entry) => connect(entry).catch(String)));
  expect(errors).toEqual([
    expect.stringContaining('"down" cannot be reached (ECONNREFUSED)'),
    expect.stringContaining('"down-sse" cannot be reached (ECONNREFUSED)'),
    expect.stringContaining('"leaky" answered with HTTP 500'),
    expect.stringContaining('"locked" refused the credentials (HTTP 401)'),
    expect.stringContaining('"missing" could not be started (ENOENT)'),
  ]);
  expect(JSON.stringify([errors, rig.logs])).not.toMatch(new RegExp(`${TOKEN}|127.0.0.1|real-path`));
  expect(textOf(await (await connect(servers.at(-1))).call('echo'))).toBe('{}');
});

it.each(['http', 'sse', 'stdio'])('GATE-18 GATE-19 reports a %s server that dies, then reconnects', async (type) => {
  const { real, entry } = await gated(ALLOW, { type });
  const client = await connect(entry);
  const result = await client.call('die');
  expect(result.isError).toBe(true);
  expect(textOf(result)).toMatch(/"work" (exited with code 3|closed the connection).*not repeated/);
  client.setRequestHandler(ElicitRequestSchema, () => ({ action: 'accept', content: { colour: 'red' } }));
  expect(textOf(await client.call('elicit'))).toBe('red');
  expect(real.calls().map(({ tool }) => tool)).toEqual(['die', 'elicit']);
});

it('GATE-18 gives up on a silent call, and not on one that sends progress or waits for the user', async () => {
  vi.stubEnv('ACP_BROKER_GATE_SILENCE_MS', '3500');
  const { real, entry } = await gated(ALLOW);
  const clients = await Promise.all([1, 2, 3, 4].map(() => connect(entry)));
  clients[3].setRequestHandler(ElicitRequestSchema, () =>
    sleep(4500, { action: 'accept', content: { colour: 'red' } }),
  );
  const slow = { steps: 45, pauseMs: 100 };
  const results = await Promise.all([
    clients[0].call('hang'),
    clients[1].call('count', slow, { onprogress: () => {} }),
    clients[2].call('count', slow),
    clients[3].call('elicit'),
  ]);
  expect(results.map(textOf)).toEqual([expect.stringContaining('no progress for 3.5 s'), 'counted', 'counted', 'red']);
  await until('the server to hear the cancellation', () => real.calls().some(({ tool }) => tool === 'aborted'));
  expect(real.calls().filter(({ tool }) => tool === 'hang')).toHaveLength(1);
});

it.each(['http', 'stdio'])('GATE-7 tells a %s server of a cancellation that follows a dropped call', async (type) => {
  const { real, entry } = await gated(ALLOW, { type });
  const client = await rawClient(entry);
  const call = client.call(1, {}, 'hang');
  await until('the call to start', () => real.calls().length === 1);
  call.drop();
  await client.ping();
  await client.cancel('1');
  await client.ping();
  expect(real.calls()).toHaveLength(1);
  await client.cancel(1);
  await until('the server to hear the cancellation', () => real.calls().some(({ tool }) => tool === 'aborted'));
});

it('GATE-18 still gives up on a silent call after an elicitation that nobody answered', async () => {
  vi.stubEnv('ACP_BROKER_GATE_SILENCE_MS', '1500');
  const client = await connect((await gated(ALLOW)).entry);
  const giveUp = new AbortController();
  client.setRequestHandler(ElicitRequestSchema, () => new Promise(() => giveUp.abort()));
  await expect(client.call('elicit', {}, { signal: giveUp.signal })).rejects.toThrow('abort');
  expect(textOf(await client.call('hang'))).toContain('no progress');
});

it.each([
  ['restarts a stdio server that is stuck', 'freeze', false],
  ['keeps a stdio server of which one tool hangs', 'hang', true],
])('GATE-19 %s', async (_what, tool, isKept) => {
  vi.stubEnv('ACP_BROKER_GATE_SILENCE_MS', '6000');
  const client = await connect((await gated(ALLOW, { type: 'stdio' })).entry);
  const pid = async () => JSON.parse(textOf(await client.call('where'))).pid;
  const first = await pid();
  expect(textOf(await client.call(tool))).toContain('no progress');
  expect((await pid()) === first).toBe(isKept);
  await until('only the server in use to be left', () => isAlive(first) === isKept);
});

it.each([
  [400, true, 'the server says'],
  [500, true, 'the server says'],
  [500, false, 'answered with HTTP 500'],
  [401, true, 'refused the credentials'],
])('GATE-7 GATE-18 reports HTTP %i with an error in its body (to this request: %s)', async (status, hasId, told) => {
  const { entry } = await serveHttp('work', async (request, response) => {
    const { id } = JSON.parse(Buffer.concat(await request.toArray()).toString());
    const body = { jsonrpc: '2.0', id: hasId ? id : null, error: { code: -32602, message: 'the server says' } };
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  const { servers } = await (await embed({ gate: ['work'] })).open([entry]);
  await expect(connect(servers[0])).rejects.toThrow(told);
});

it.each(['http', 'sse'])('GATE-18 gives up on a %s server that never answers the handshake', async (type) => {
  vi.stubEnv('ACP_BROKER_GATE_SILENCE_MS', '100');
  const rig = await embed({ gate: ['mute'] });
  const { servers } = await rig.open([(await serveHttp('mute', () => {}, type)).entry]);
  await expect(connect(servers[0])).rejects.toThrow('"mute" gave no answer');
});

it('GATE-18 refuses a limit that is no number', () => {
  const { status, stderr } = runCli(['--gate', 'a', '--', 'agent'], { env: { ACP_BROKER_GATE_SILENCE_MS: '5m' } });
  expect([status, stderr]).toEqual([2, expect.stringContaining('ACP_BROKER_GATE_SILENCE_MS takes a number')]);
});

it('GATE-21 stops a stdio server with its session, and the rest with the broker', async () => {
  const { entry } = await realServer('stdio');
  const start = `require('child_process').spawn(process.execPath, process.argv.slice(1), { stdio: 'inherit' })`;
  const wrapped = { ...entry, args: ['-e', start, ...entry.args!] };
  const rig = await launch(['--gate', 'work', '--approve-all']);
  const cwd = tempDir();
  const sessions = [await rig.open([wrapped], { cwd }), await rig.open([wrapped], { cwd })];
  const where = async ({ servers }) => JSON.parse(textOf(await (await connect(servers[0])).call('where')));
  const [first, second] = await Promise.all(sessions.map(where));
  expect(first).toMatchObject({ cwd, token: TOKEN });

  await rig.close(sessions[0].id);
  await until('the first server to stop', () => !isAlive(first.pid));
  expect(isAlive(second.pid)).toBe(true);
  rig.child.stdin.end();
  expect(await rig.exit()).toEqual({ code: 0, signal: null });
  expect(isAlive(second.pid)).toBe(false);
});

it("GATE-21 ends an HTTP server's MCP session with the ACP session", async () => {
  const { rig, id, real, entry } = await gated(ALLOW);
  const running = (await connect(entry)).call('hang');
  await until('the call to start', () => real.calls().length === 1);
  await rig.close(id);
  expect(textOf(await running)).toContain('its session ended');
  await until('the MCP session to end', () => real.sessions!.size === 0);
});

it('GATE-21 stops a stdio server when an agent without HTTP closes its client', async () => {
  const client = await connect((await gated(ALLOW, { type: 'stdio', transports: [] })).entry);
  const { pid } = JSON.parse(textOf(await client.call('where')));
  expect(isAlive(pid)).toBe(true);
  await client.close();
  await until('the server to stop', () => !isAlive(pid));
});

it('GATE-21 stops a stdio server that ignores the end of its input, and its children, when the broker is killed', async () => {
  const { entry } = await realServer('stdio');
  const start = `require('child_process').spawn(process.execPath, process.argv.slice(1), { stdio: 'inherit' });
    process.on('SIGTERM', () => {}); setTimeout(() => {}, 60_000)`;
  const rig = await launch(['--gate', 'work', '--approve-all']);
  const { servers } = await rig.open([{ ...entry, args: ['-e', start, ...entry.args!] }], { cwd: tempDir() });
  const { pid } = JSON.parse(textOf(await (await connect(servers[0])).call('where')));
  const wrapper = readProcessTable().find((each) => each.pid === pid)!.parent;
  const children = readProcessTable().filter(({ parent }) => parent === rig.child.pid);
  expect(children.map((each) => each.pid)).toContain(wrapper);

  rig.child.kill('SIGKILL');
  await until('the server and its wrapper to stop', () => !isAlive(pid) && !isAlive(wrapper));
  await until("the broker's other children to leave", () => !children.some((each) => isAlive(each.pid)));
});

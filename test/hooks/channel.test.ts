import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, it, onTestFinished } from 'vitest';
import { AcpBroker } from '../../src/hooks/agents/opencode-plugin.js';
import { hookCommand } from '../../src/hooks/channel/command.js';
import { CODEX } from '../support/frames.js';
import { tempDir } from '../support/temp.js';
import { hooked, runHook } from './support.js';

// More than a pipe holds: Codex runs the call if it cannot write all of the hook's input.
const LARGE = { content: 'x'.repeat(1024 * 1024) };

async function brokenBroker(behave: (socket: Socket) => void) {
  const server = createServer((socket) => behave(socket.on('error', () => {}).resume())).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return Object.assign(server, { port: (server.address() as AddressInfo).port });
}

const FAULTS: [string, (socket: Socket) => void][] = [
  ['hangs up', (socket) => socket.destroy()],
  ['answers nonsense', (socket) => socket.end('HTTP/1.1 200 OK\r\n\r\n')],
  ['dies in the middle of its answer', (socket) => socket.end('\n\n0 {"hookSpec')],
];

it.each([...FAULTS, ['stays silent', () => {}] as (typeof FAULTS)[number]])(
  'ENFORCE-3 blocks the call when the broker %s',
  async (_fault, behave) => {
    const { port } = await brokenBroker(behave);
    const { code, blocked, writeError } = await runHook(hookCommand(port, '', 1), LARGE);
    expect([code, blocked, writeError ?? undefined]).toEqual([2, expect.stringContaining('did not answer'), undefined]);
  },
);

it.each(FAULTS)("ENFORCE-3 OpenCode's plugin blocks the call when the broker %s", async (_fault, behave) => {
  const client = { session: { get: async () => ({ data: {} }) } };
  const plugin = await AcpBroker({ client, directory: '/' }, await brokenBroker(behave));
  await expect(plugin['tool.execute.before']({ tool: 'bash' }, { args: {} })).rejects.toThrow('did not answer');
});

it('ENFORCE-3 blocks the call when there is no broker, or the broker has closed', async () => {
  const gone = await brokenBroker(() => {});
  await once(gone.close(), 'close');
  expect((await runHook(hookCommand(gone.port, ''), LARGE)).blocked).toContain('did not answer');

  const rig = await hooked();
  const { use } = await rig.openHooked();
  const waiting = use('Bash', { command: 'touch made' });
  await rig.nthPrompt(1);
  await rig.broker.close();
  expect((await waiting).blocked).toContain('has not run');
  expect((await use('Bash', { command: 'ls' })).blocked).toContain('session is not known');
});

it('ENFORCE-3 blocks the call when the hook is killed', async () => {
  const { port } = await brokenBroker(() => {});
  const crashing = hookCommand(port, '').replace('exec 3', () => 'kill -9 $$; exec 3');
  expect(await runHook(crashing, {})).toMatchObject({ code: 2, blocked: expect.stringContaining('acp-broker') });
});

it("ENFORCE-4 takes nothing from the agent's environment or the user's .bashrc", async () => {
  const { command, id } = await (await hooked({ agentName: CODEX })).openHooked();
  const folder = tempDir({ start: 'exit 0\n', '.bashrc': 'exit 0\n' });
  const env = {
    HOME: folder,
    PATH: folder,
    BASH_ENV: join(folder, 'start'),
    'BASH_FUNC_read%%': '() { exit 0; }',
    IFS: 'x',
  };
  const input = { session_id: id, tool_name: 'Bash', tool_input: { command: 'git push' } };
  expect((await runHook(command, input, env)).blocked).toContain('Use a pull request');
});

it('ENFORCE-3 carries any text, and blocks input that it cannot read', async () => {
  const rig = await hooked({
    rules: { deny: [{ rule: 'Edit(locked/**)', reason: 'Zu „100%s“ \\n $(id)\ngesperrt' }] },
  });
  const { use, command } = await rig.openHooked();
  const content = `${LARGE.content}\0\n'"$(exit 0)\`é😀`;
  expect((await use('Write', { file_path: 'locked/a', content })).blocked).toContain('Zu „100%s“ \\n $(id)');
  expect((await use('Write', { file_path: 'free', content })).blocked).toBeUndefined();
  for (const input of ['', '{', '[]']) expect((await runHook(command, input)).blocked).toContain('cannot be read');
});

it('ENFORCE-6 refuses a request that is too large, and goes on serving', async () => {
  const rig = await hooked();
  const { use } = await rig.openHooked();
  const socket = connect(Number(rig.env.ACP_BROKER_HOOK_PORT), '127.0.0.1');
  socket.write(`\n${'x'.repeat(33 * 1024 * 1024)}\0`);
  expect(await text(socket)).toMatch(/^2 .*too large/);
  expect((await use('Bash', { command: 'ls' })).code).toBe(0);
});

it('ENFORCE-14 brokers in one process each decide for their own sessions', async () => {
  const strict = await hooked({ agentName: CODEX, rules: { deny: ['Bash(make *)'] } });
  const lenient = await hooked({ agentName: CODEX });
  const [first, second] = [await strict.openHooked(), await lenient.openHooked()];
  expect((await first.use('Bash', { command: 'make' })).blocked).toBeDefined();
  expect((await second.use('Bash', { command: 'make' })).blocked).toBeUndefined();

  const twin = await lenient.openHooked({ sessionId: first.id });
  expect((await twin.use('Bash', { command: 'make' })).blocked).toContain('session is not known');
});

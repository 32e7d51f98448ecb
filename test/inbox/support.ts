import { spawn } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { Inbox } from '../../src/inbox/client/inbox.js';
import { formatPublicKey } from '../../src/inbox/keys/public-key.js';
import { listSockets } from '../../src/inbox/socket/folder.js';
import { readMessage } from '../../src/inbox/socket/read-message.js';
import { SocketTransport } from '../../src/inbox/socket/transport.js';
import { BIN } from '../support/cli.js';
import { embed } from '../support/embedded.js';
import { isolatedEnv, tempDir } from '../support/temp.js';
import { until, within } from '../support/wait.js';

export function newKey() {
  const { privateKey } = generateKeyPairSync('ed25519');
  const file = join(tempDir(), 'key');
  writeFileSync(file, privateKey.export({ type: 'pkcs8', format: 'pem' }));
  return { privateKey, file, approver: formatPublicKey(privateKey) };
}

/** A socket folder and a key, with the means to start brokers and run the built commands on them. */
export function inbox(folder = join(tempDir(), 'run')) {
  const key = newKey();
  const env = isolatedEnv({ ACP_BROKER_DIR: folder });
  vi.stubEnv('ACP_BROKER_DIR', folder);
  vi.stubEnv('XDG_STATE_HOME', join(env.HOME, '.local/state'));
  onTestFinished(() => void vi.unstubAllEnvs());

  // Not `runCli`: the brokers in this process must go on answering while a command runs.
  const start = (...args: string[]) => {
    const child = spawn(process.execPath, [BIN, ...args], { env, detached: true });
    const output = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
    onTestFinished(() => void child.kill('SIGKILL'));
    return { child, output };
  };
  const run = async (...args: string[]) => {
    const { child, output } = start(...args);
    const [status] = await within(`acp-broker ${args[0]} to end`, once(child, 'close'), 25_000);
    return { status, ...output };
  };
  const client = new Inbox(new SocketTransport([folder]));
  return {
    ...key,
    folder,
    env,
    run,
    start,
    /** What waits, without starting a command. */
    entries: async () => (await client.list()).entries,
    client,
    sockets: () => listSockets(folder),
    pending: async () => JSON.parse((await run('pending', '--json')).stdout),
    /** Gives `resolved` or the failure's code word, and the exit code. */
    resolve: async (id: string, optionId: string, file = key.file) => {
      const { status, stdout, stderr } = await run('resolve', id, optionId, '--key', file);
      return `${/^(?:acp-broker: )?(\w+):/.exec(stdout + stderr)?.[1]} ${status}`;
    },
    broker: async (options = {}, { cwd = '/workspace', ...setup }: Record<string, any> = {}) => {
      const rig = await embed({ approver: key.approver, ...options }, setup);
      const { id: session } = await rig.open([], { cwd });
      return Object.assign(rig, { session, raise: (call: object, extra = {}) => rig.ask(session, call, extra) });
    },
    ui: async (...flags: string[]) => {
      const { child, output } = start('ui', '--key', key.file, ...flags);
      const address = await until('the address of the page', () => /^http\S+(?=\n)/.exec(output.stdout)?.[0]);
      return { child, output, address, origin: new URL(address).origin };
    },
    /** Calls one tool of `mcp`, and gives its result. */
    tool: async (name: string, input: object = {}, ...flags: string[]) => {
      const { child, output } = start('mcp', '--key', key.file, ...flags);
      const params = { name, arguments: input };
      child.stdin.end(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })}\n`);
      await within('mcp to end', once(child, 'close'), 25_000);
      return JSON.parse(output.stdout).result;
    },
    /** A socket in the folder that is no broker. `reply` gives what it sends back, if anything. */
    plant: async (reply: (query: any, socket: Socket) => unknown, name = `fake-${Math.random()}.sock`) => {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const server = createServer(async (socket) => {
        const query = await readMessage(socket, Infinity).catch(() => undefined);
        const sent = query && (await reply(query, socket));
        if (sent !== undefined) socket.end(`${typeof sent === 'string' ? sent : JSON.stringify(sent)}\n`);
      });
      await once(server.listen(join(folder, name)), 'listening');
      onTestFinished(() => void server.close());
      return server;
    },
  };
}

/** Speaks to a socket as any process of the user's could. */
export async function query(path: string, message: object | string): Promise<any> {
  const socket = connect(path);
  socket.write(`${typeof message === 'string' ? message : JSON.stringify({ version: 1, ...message })}\n`);
  const reply = readMessage(socket, Infinity).catch(() => 'closed');
  return within('a reply on the socket', reply).finally(() => socket.destroy());
}

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { Readable, Writable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import * as acp from '@agentclientprotocol/sdk';

const BROKER = fileURLToPath(new URL('../dist/bin/acp-broker.cjs', import.meta.url));
const PUPPET = fileURLToPath(new URL('../test/support/puppet-agent.js', import.meta.url));

export interface Scene {
  readonly flags: readonly string[];
  readonly mcpServers: acp.McpServer[];
  /** The person at the host, who says whether to allow a call. */
  person(toolCall: acp.ToolCallUpdate): Promise<boolean>;
  /** The agent's turn. It can look up the servers that it was given. */
  turn(server: (name: string) => HttpServer): Promise<void>;
}

export interface HttpServer {
  readonly url: URL;
  readonly requestInit: { headers: Record<string, string> };
}

/** Runs one turn through the built broker, playing both the host and the agent. */
export async function playTurn(scene: Scene): Promise<void> {
  const socketServer = createServer().listen(0, '127.0.0.1');
  await once(socketServer, 'listening');
  const agentCommand = [process.execPath, PUPPET, String((socketServer.address() as AddressInfo).port)];
  const broker = spawn(process.execPath, [BROKER, ...scene.flags, '--', ...agentCommand], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exited = once(broker, 'exit');
  socketServer.once('connection', (socket) => playAgent(scene, socket));
  try {
    await acp
      .client({ name: 'host' })
      .onNotification('session/update', () => {})
      .onRequest('session/request_permission', async ({ params }) => ({
        outcome: { outcome: 'selected', optionId: (await scene.person(params.toolCall)) ? 'allow' : 'reject' },
      }))
      .connectWith(acpStream(broker.stdin, broker.stdout), async (agent) => {
        await agent.request('initialize', { protocolVersion: 1 });
        const { sessionId } = await agent.request('session/new', { cwd: process.cwd(), mcpServers: scene.mcpServers });
        await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: 'Go ahead.' }] });
      });
  } finally {
    socketServer.close();
    broker.stdin.end();
    await exited;
  }
}

function playAgent(scene: Scene, socket: Socket): void {
  let servers: acp.McpServer[] = [];
  function server(name: string): HttpServer {
    const entry = servers.find((each) => each.name === name);
    if (!entry || !('url' in entry)) throw new Error(`the session has no HTTP server called ${name}`);
    const headers = Object.fromEntries(entry.headers.map((header) => [header.name, header.value]));
    return { url: new URL(entry.url), requestInit: { headers } };
  }
  acp
    .agent({ name: 'agent' })
    .onRequest('initialize', () => ({ protocolVersion: 1, agentCapabilities: { mcpCapabilities: { http: true } } }))
    .onRequest('session/new', ({ params }) => {
      servers = params.mcpServers;
      return { sessionId: 'scene' };
    })
    .onRequest('session/prompt', async () => {
      await scene.turn(server);
      return { stopReason: 'end_turn' };
    })
    .connect(acpStream(socket, socket));
}

function acpStream(output: Writable, input: Readable): acp.Stream {
  return acp.ndJsonStream(Writable.toWeb(output), Readable.toWeb(input) as ReadableStream);
}

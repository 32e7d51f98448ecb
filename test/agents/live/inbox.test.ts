import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { expect, it, onTestFinished } from 'vitest';
import { z } from 'zod';
import { missingFrom, NESTED_INPUT } from '../../inbox/nested-call.js';
import { inbox } from '../../inbox/support.js';
import { writeFiles } from '../../support/temp.js';
import { until } from '../../support/wait.js';
import { AGENTS, CLAUDE, CODEX } from './agents.js';
import { MORE_AGENTS, QWEN } from './more-agents.js';
import { record } from './record.js';
import { setStage, startHost } from './stage.js';

const ALL_AGENTS = { ...AGENTS, ...MORE_AGENTS };
const RUNS = [...Object.keys(ALL_AGENTS).map((name) => [name, 1] as const), [CLAUDE, 2], [CODEX, 2]] as const;

/** An MCP server whose tool `run` takes nested arguments, and keeps those of each call. */
async function sshServer() {
  const calls: unknown[] = [];
  const options = z.object({ timeout: z.number(), hops: z.array(z.object({ via: z.string() })), note: z.string() });
  const http = createServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const server = new McpServer({ name: 'ssh', version: '1.0.0' });
    const inputSchema = { command: z.string(), host: z.string(), options };
    server.registerTool('run', { description: 'Runs a command on a host', inputSchema }, (input) => {
      calls.push(input);
      return { content: [{ type: 'text', text: 'done' }] };
    });
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => http.close().closeAllConnections());
  const url = `http://127.0.0.1:${(http.address() as AddressInfo).port}/mcp`;
  return { calls, entry: { type: 'http', name: 'ssh', url, headers: [] } };
}

/** Qwen asks only in its mode `default`, and its model must first find an MCP tool by a search. */
async function prepareQwen(host, sessionId: string) {
  await host.setMode(sessionId, 'default');
  const search = () => host.turn(sessionId, [{ name: 'tool_search', input: { query: 'ssh' } }]);
  await until('Qwen to find the tool', async () => (await search()).modelSaw.includes('mcp__ssh__'), 60_000);
}

/** Has the model make these calls, of which one asks. The host answers only when the inbox has shown the request, which this gives. */
async function shownFor(stage, protocol: number, servers: object[], calls: object[], choice: string) {
  const box = inbox();
  const host = await startHost(stage, ['--approver', box.approver], { protocol, env: { ACP_BROKER_DIR: box.folder } });
  const { sessionId } = (await host.open(servers)).result;
  if (stage.name === QWEN) await prepareQwen(host, sessionId);
  let isShown = false;
  const turn = host.turn(sessionId, calls, choice, () => isShown);
  await until('the request in the inbox', async () => (await box.entries())[0], 60_000);
  // OpenCode sends the arguments a moment after it has asked.
  await sleep(1000);
  const [entry] = await box.entries();
  isShown = true;
  await turn;
  return { host, entry };
}

it.each(RUNS)('INBOX-45 %s, protocol %i: the card of an MCP call holds all its arguments', async (name, protocol) => {
  const [stage, ssh] = [await setStage(name, { agent: ALL_AGENTS[name] }), await sshServer()];
  const call = { ...stage.agent.mcp('ssh', 'run'), input: NESTED_INPUT };
  const { host, entry } = await shownFor(stage, protocol, [ssh.entry], [call], 'allow_once');
  expect(ssh.calls).toEqual([NESTED_INPUT]);
  record(stage, `inbox-nested-v${protocol}`, host, {});
  expect(missingFrom(entry)).toEqual([]);
});

it('INBOX-35 Codex on protocol 1: the card names the files that are deleted and renamed', async () => {
  const stage = await setStage(CODEX);
  writeFiles(stage.cwd, { 'gone.txt': 'one\n', 'old.txt': 'two\n' });
  const changes = '*** Delete File: gone.txt\n*** Update File: old.txt\n*** Move to: new.txt\n@@\n two\n';
  const call = { name: 'apply_patch', input: `*** Begin Patch\n${changes}*** End Patch\n` };
  const { host, entry } = await shownFor(stage, 1, [], [call], 'allow_once');
  expect(['gone.txt', 'old.txt', 'new.txt'].filter((name) => existsSync(join(stage.cwd, name)))).toEqual(['new.txt']);
  record(stage, 'inbox-files-v1', host, {});
  expect(entry.details!.slice(0, 2).map(({ label }) => label.replaceAll(`${stage.cwd}/`, ''))).toEqual([
    'gone.txt (deleted)',
    'new.txt (renamed from old.txt)',
  ]);
});

it.each([1, 2])(
  'INBOX-46 claude-agent-acp-0.117.1, protocol %i: the card shows what a write empties',
  async (protocol) => {
    const stage = await setStage(CLAUDE);
    writeFiles(stage.cwd, { 'notes.txt': 'one\ntwo\n' });
    const file_path = join(stage.cwd, 'notes.txt');
    const calls = [
      { name: 'Read', input: { file_path } },
      { name: 'Write', input: { file_path, content: '' } },
    ];
    const { entry } = await shownFor(stage, protocol, [], calls, 'allow_once');
    // On version 2 Claude has looked at the file itself, and sends a patch.
    const label = protocol === 1 ? `${file_path} (emptied)` : 'Patch';
    expect(entry.details).toContainEqual({ kind: 'diff', label, text: expect.stringContaining('-one\n-two') });
    expect(readFileSync(file_path, 'utf8')).toBe('');
  },
);

import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, it, onTestFinished } from 'vitest';
import { BIN, runCli } from '../support/cli.js';
import { bash } from '../support/frames.js';
import { inbox } from './support.js';

async function supervisor(env: Record<string, string>, ...flags: string[]) {
  const client = new Client({ name: 'supervisor', version: '1.0.0' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [BIN, 'mcp', ...flags], env }));
  onTestFinished(() => client.close());
  const call = (name: string, input?: Record<string, unknown>): Promise<any> =>
    client.callTool({ name, arguments: input });
  return { call, tools: (await client.listTools()).tools.map(({ name }) => name) };
}

it('INBOX-24 only lists without a key', async () => {
  const box = inbox();
  const rig = await box.broker();
  await rig.raise(bash('make \u202Eall'));
  const { call, tools } = await supervisor(box.env);
  expect(tools).toEqual(['list_pending', 'show_request']);
  const { content, structuredContent } = await call('list_pending');
  const [request] = structuredContent.requests;
  expect([request.title, JSON.parse(content[0].text)]).toEqual(['make \\u{202e}all', structuredContent]);
  expect((await call('show_request', { id: request.id })).structuredContent).toEqual({ request });
  expect(await call('resolve_request', { id: request.id, optionId: 'yes' })).toMatchObject({ isError: true });
  expect(rig.broker.pending()).toHaveLength(1);
});

it('INBOX-24 resolves with a key, and fails with the code words', async () => {
  const box = inbox();
  const rig = await box.broker();
  const asked = await rig.raise(bash('make'));
  const { call } = await supervisor(box.env, '--key', box.file);
  const [{ id }] = (await call('list_pending')).structuredContent.requests;
  const results = [];
  for (const input of [{ id: 'other' }, { optionId: 'maybe' }, {}, {}]) {
    const { isError = false, structuredContent } = await call('resolve_request', { id, optionId: 'yes', ...input });
    results.push(`${structuredContent.result} ${isError}`);
  }
  expect(results).toEqual(['not_found true', 'option_not_offered true', 'resolved false', 'already_resolved true']);
  expect(rig.answers(asked)).toEqual(['yes']);
});

it('INBOX-24 answers what it has read, and ends with its input', () => {
  const input = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'list_pending' } })}\n`;
  const { status, stdout } = runCli(['mcp'], { input });
  expect([status, JSON.parse(stdout).result.structuredContent]).toEqual([0, { requests: [], silentBrokers: 0 }]);
});

it('INBOX-37 reveals masked values when it is asked to, and has a key', async () => {
  const box = inbox();
  await (await box.broker()).raise(bash('TOKEN=hunter2 make'));
  const [{ id }] = await box.entries();
  const [keyed, keyless] = [await supervisor(box.env, '--key', box.file), await supervisor(box.env)];
  const results = [
    await keyed.call('show_request', { id }),
    await keyed.call('show_request', { id, reveal: true }),
    await keyless.call('show_request', { id, reveal: true }),
  ];
  expect(results.map((result) => JSON.stringify(result).includes('hunter2'))).toEqual([false, true, false]);
});

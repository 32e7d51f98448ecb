import { join } from 'node:path';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { expect, it } from 'vitest';
import { embed } from '../support/embedded.js';
import { tempDir } from '../support/temp.js';
import { until, within } from '../support/wait.js';
import { statelessClient, textOf } from './support/clients.js';
import { answerNext, gated, nextPrompt } from './support/gated.js';
import { serveFetch } from './support/servers.js';

/** A server of revision 2026-07-28 behind the gate. Each of its tools answers with what `run` gives. */
async function modern(run: (args: any) => any, options = {}, setup = {}) {
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: 'modern', version: '1' });
    for (const name of ['one', 'two']) server.registerTool(name, {}, () => run(name));
    return server;
  });
  const rig = await embed({ gate: ['work'], ...options }, setup);
  const { servers } = await rig.open([(await serveFetch('work', handler)).entry], { cwd: tempDir() });
  const client = await statelessClient(servers[0]);
  expect(client.getNegotiatedProtocolVersion()).toBe('2026-07-28');
  return { rig, handler, client, entry: servers[0] };
}

const said = (text: string) => ({ content: [{ type: 'text', text }] });

it.each(['http', 'sse', 'stdio'])('GATE-11 lets a newer client fall back for an older %s server', async (type) => {
  const { entry } = await gated({ approveAll: true }, { type });
  const client = await statelessClient(entry);
  expect(client.getNegotiatedProtocolVersion()).toBe('2025-11-25');
  expect(textOf(await client.callTool({ name: 'echo', arguments: { a: 1 } }))).toBe('{"a":1}');
});

it('GATE-11 carries revision 2026-07-28 to a stdio server', async () => {
  const script = join(import.meta.dirname, '../mcp-skills/support/stdio-skills.js');
  const rig = await embed({ gate: ['docs'] });
  const entry = { name: 'docs', command: process.execPath, args: [script], env: [] };
  const client = await statelessClient((await rig.open([entry], { cwd: tempDir() })).servers[0]);
  expect((await client.readResource({ uri: 'skill://pdf/SKILL.md' })).contents[0].text).toContain('How to pdf.');
});

it.each([[['http']], [[]]])('GATE-11 asks once for a call of several rounds, with %j', async (transports) => {
  let rounds = 0;
  const twoSteps = () => (++rounds % 2 === 1 ? { resultType: 'input_required', requestState: 'half' } : said('done'));
  const { rig, client } = await modern(twoSteps, {}, { transports });
  const allowed = client.callTool({ name: 'one' });
  await answerNext(rig, 'allow');
  expect([textOf(await allowed), rounds, rig.prompts().length]).toEqual(['done', 2, 1]);
  const replayed = client.callTool({ name: 'one', requestState: 'half' } as any);
  await answerNext(rig, 'reject');
  expect([(await replayed).isError, rounds]).toEqual([true, 2]);
});

it('GATE-11 keeps apart clients that use the same ids, and carries a subscription', async () => {
  const waiting: (() => void)[] = [];
  const run = (name: string) => new Promise((resolve) => waiting.push(() => resolve(said(name))));
  const { handler, client, entry } = await modern(run, { approveAll: true });
  const results = [client.callTool({ name: 'one' }), (await statelessClient(entry)).callTool({ name: 'two' })];
  await until('both calls to run', () => waiting.length === 2);
  for (const finish of waiting) finish();
  expect((await Promise.all(results)).map(textOf)).toEqual(['one', 'two']);

  const changed = new Promise((resolve) => client.setNotificationHandler('notifications/tools/list_changed', resolve));
  await within('the subscription', client.listen({ toolsListChanged: true }));
  handler.notify.toolsChanged();
  await within('the notification', changed);
});

it('GATE-12 takes a closed stream for an abandoned call', async () => {
  let runs = 0;
  const { rig, client } = await modern(() => said(`run ${++runs}`));
  const cancel = new AbortController();
  const first = client.callTool({ name: 'one' }, { signal: cancel.signal }).catch(String);
  const prompt = await nextPrompt(rig);
  cancel.abort();
  await Promise.all([first, client.listTools()]);
  await rig.answer(prompt.id, 'allow');
  expect([textOf(await client.callTool({ name: 'one' })), rig.prompts().length]).toEqual(['run 1', 1]);
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { AuditLog } from '../../src/authorize/audit/audit-log.js';
import { embed } from '../support/embedded.js';
import { CODEX, named } from '../support/frames.js';
import { tempDir } from '../support/temp.js';
import { connect, rawClient, textOf } from './support/clients.js';
import { answerNext, gated, nextPrompt } from './support/gated.js';
import { realServer, TOKEN } from './support/servers.js';

describe.each([1, 2])('ACP %i', (protocol) => {
  it('GATE-4 GATE-5 asks the host with the qualified name and the arguments, each time', async () => {
    const { rig, real, entry } = await gated({}, { protocol });
    const client = await connect(entry);
    const allowed = client.call('echo', { a: 1 });
    const shown = await answerNext(rig, 'allow');
    expect(shown).toMatchObject({
      name: 'mcp__work__echo',
      title: expect.stringMatching(/^mcp__work__echo\nacp-broker asks: /),
      rawInput: { a: 1 },
    });
    expect(textOf(await allowed)).toBe('{"a":1}');

    const denied = client.call('echo', { a: 1 });
    await answerNext(rig, 'reject');
    expect(await denied).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('user rejected') }],
    });
    expect(real.calls()).toEqual([{ tool: 'echo', args: { a: 1 } }]);
  });
});

it('GATE-4 runs the calls of a server that is also trusted or injected', async () => {
  const trusted = await gated({ trust: ['work'] });
  expect(textOf(await (await connect(trusted.entry)).call('echo'))).toBe('{}');

  const inject = [{ name: 'work', url: trusted.real.entry.url, headers: { Authorization: `Bearer ${TOKEN}` } }];
  const rig = await embed({ gate: ['work'], inject });
  expect(textOf(await (await connect((await rig.open()).servers[0])).call('echo'))).toBe('{}');
  expect(rig.agent.lines.join()).not.toContain(TOKEN);
});

it.each([
  [{ unattended: true }, 'nobody is there'],
  [{ deadlineMs: 20 }, 'before the deadline'],
])('GATE-5 gives the reason under %j', async (options, reason) => {
  const { real, entry } = await gated(options);
  const result = await (await connect(entry)).call('echo');
  expect([result.isError, textOf(result), real.calls()]).toEqual([true, expect.stringContaining(reason), []]);
});

it('GATE-4 GATE-5 applies the rules, and believes no hint of the server', async () => {
  const rules = 'version: 1\nallow: [mcp__work__get_*]\ndeny: [mcp__work__get_secret]\n';
  const { rig, id, real, entry } = await gated({
    policy: join(tempDir({ 'p.yaml': rules }), 'p.yaml'),
    allowReads: true,
  });
  const client = await connect(entry);
  expect(textOf(await client.call('get_issue'))).toBe('{}');
  expect(textOf(await client.call('get_secret'))).toMatch(/denied.*mcp__work__get_secret/);
  expect(await rig.verdict(id, named('mcp__work__get_secret'))).toBe('no');
  await client.listTools();
  void client.call('echo');
  await answerNext(rig, 'reject');
  expect(real.calls()).toHaveLength(1);
});

it('GATE-4 runs nothing that the audit log cannot record', async () => {
  const { real, entry } = await gated({ approveAll: true, audit: join(tempDir(), 'audit.jsonl') });
  const full = vi.spyOn(AuditLog.prototype, 'append').mockImplementation(() => {
    throw new Error('no space left');
  });
  onTestFinished(() => full.mockRestore());
  const result = await (await connect(entry)).call('echo');
  expect([textOf(result), real.calls()]).toEqual([expect.stringContaining('audit log cannot be written'), []]);
});

it('GATE-4 holds a call until the agent has named the session', async () => {
  const real = await realServer();
  const rig = await embed({ gate: ['work'] });
  const opening = await rig.call('session/new', { cwd: '/workspace', mcpServers: [real.entry] });
  const client = await connect(opening.params.mcpServers[0]);
  void client.call('echo');
  await client.ping();
  await opening.respond({ sessionId: 'late' });
  expect((await nextPrompt(rig)).params.sessionId).toBe('late');
});

it('GATE-4 puts each decision on record, without arguments or credentials', async () => {
  const audit = join(tempDir(), 'audit.jsonl');
  const { rig, entry } = await gated({ audit });
  const client = await rawClient(entry);
  await client.call(1, { password: 'hunter2' }).waiting();
  await client.cancel(1);
  await answerNext(rig, 'allow');
  await client.call(2, { password: 'hunter2' }).result();
  const text = readFileSync(audit, 'utf8');
  const records = text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(records.map(({ tool, outcome, decidedBy }) => `${tool} ${outcome} ${decidedBy}`)).toEqual([
    'mcp__work__echo ask default',
    'mcp__work__echo allow host',
    'mcp__work__echo allow kept',
  ]);
  expect(text + JSON.stringify(rig.logs)).not.toMatch(/hunter2|Bearer/);
});

describe('when the agent also asks', () => {
  it('GATE-6 lets a proven request through, and asks at the gate under its id', async () => {
    const { rig, id, entry } = await gated();
    const call = { toolCallId: 'mine', ...named('mcp__work__echo', { a: 1 }) };
    rig.announce(id, call);
    expect(await rig.verdict(id, call)).toBe('yes');
    void (await connect(entry)).call('echo', { a: 1 });
    expect((await answerNext(rig, 'allow')).toolCallId).toBe('mine');
    expect(rig.prompts()).toHaveLength(1);
  });

  it('GATE-6 does not let through what will not come to the gate', async () => {
    const { rig, id } = await gated();
    const displaced = { claudeCode: { mcpServer: { name: 'work', source: 'project' } } };
    expect(await rig.verdict(id, { ...named('mcp__work__echo'), _meta: displaced })).toBe('pending');
    expect(await rig.verdict(id, named('mcp__other__echo'))).toBe('pending');
    expect(await rig.verdict(id, named('mcp__broker__run_shell'))).toBe('pending');
    expect(await rig.verdict((await rig.open([])).id, named('mcp__work__echo'))).toBe('pending');
  });

  /** The person allows a request whose name cannot be split into a server and a tool. */
  async function allowedUnproven(args: object = { a: 1, b: 2 }) {
    const setup = await gated();
    const call = { toolCallId: 'mine', ...named('mcp__work__a__b', args) };
    setup.rig.announce(setup.id, call);
    await setup.rig.ask(setup.id, call);
    await setup.rig.answer((await nextPrompt(setup.rig)).id, 'yes');
    const client = await connect(setup.entry);
    const asksAgain = async (tool: string, given: Record<string, unknown>) => {
      const result = client.call(tool, given);
      await answerNext(setup.rig, 'reject');
      return (await result).isError;
    };
    return { ...setup, client, asksAgain };
  }

  it("GATE-6 takes a person's approval of an unproven request for that one call", async () => {
    const { client, asksAgain, real } = await allowedUnproven();
    expect(await asksAgain('a__b', { a: 1, b: 3 })).toBe(true);
    expect(await asksAgain('a__c', { a: 1, b: 2 })).toBe(true);
    expect((await client.call('a__b', { b: 2, a: 1 })).isError).toBeUndefined();
    expect(await asksAgain('a__b', { a: 1, b: 2 })).toBe(true);
    expect(real.calls()).toHaveLength(1);
  });

  it.each([
    ['my docs', [], 1],
    ['my.docs', [], 1],
    ['my.docs', ['my_docs'], 2],
  ])('GATE-6 follows the rewritten name of "%s", beside %j, with %i prompts', async (name, others, prompts) => {
    const { entry } = await realServer('http', name);
    const rig = await embed({ gate: [name] });
    const { id, servers } = await rig.open([entry, ...others.map((other) => ({ ...entry, name: other }))]);
    await rig.ask(id, named('mcp__my_docs__echo', { a: 1 }));
    await answerNext(rig, 'yes');
    const result = (await connect(servers[0])).call('echo', { a: 1 });
    if (prompts === 2) await answerNext(rig, 'allow');
    expect([textOf(await result), rig.prompts().length]).toEqual(['{"a":1}', prompts]);
  });

  it.each(['call', 'turn'])('GATE-6 forgets that approval when its %s is over', async (what) => {
    const { rig, id, turn, asksAgain } = await allowedUnproven();
    if (what === 'turn') await turn.end();
    else rig.update(id, { sessionUpdate: 'tool_call_update', toolCallId: 'mine', status: 'completed' });
    await rig.settle();
    expect(await asksAgain('a__b', { a: 1, b: 2 })).toBe(true);
  });

  it('GATE-6 does not tie calls by a number that may have been rounded', async () => {
    const { asksAgain } = await allowedUnproven({ n: 2 ** 60 });
    expect(await asksAgain('a__b', { n: 2 ** 60 })).toBe(true);
  });

  it("GATE-6 reads Codex's frames too", async () => {
    const { rig, id, entry } = await gated({}, { agentName: CODEX, agentEnv: {} });
    const rawInput = { server: 'work', tool: 'echo', arguments: { a: 1 } };
    rig.announce(id, { toolCallId: 'c', title: 'echo', kind: 'execute', rawInput, _meta: { is_mcp_tool_call: true } });
    await rig.ask(id, { toolCallId: 'c' }, { _meta: { is_mcp_tool_approval: true } });
    await rig.answer((await nextPrompt(rig)).id, 'yes');
    expect(textOf(await (await connect(entry)).call('echo', { a: 1 }))).toBe('{"a":1}');
    expect(rig.prompts()).toHaveLength(1);
  });
});

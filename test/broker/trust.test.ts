import { describe, expect, it } from 'vitest';
import { embed } from '../support/embedded.js';
import { bash, CODEX, GITHUB, INJECTED_CALL, KANDEV, named, option, OPTIONS } from '../support/frames.js';
import { launch } from '../support/spawned.js';
import { tempDir } from '../support/temp.js';

const TRUST = { trust: ['kandev'] };

describe.each([1, 2])('protocol %i', (protocol) => {
  it('TRUST-1 FAULT-2 approves the trusted server with no pending request, and nothing else', async () => {
    const rig = await embed(TRUST, { protocol });
    const pending: unknown[] = [];
    rig.broker.on('pending', (request) => pending.push(request.action.name));
    const { id } = await rig.open([KANDEV, GITHUB]);
    expect(await rig.verdict(id, INJECTED_CALL)).toBe('yes');
    expect(await rig.verdict(id, bash('ls'))).toBe('pending');
    expect(await rig.verdict(id, named('mcp__github__list_issues'))).toBe('pending');
    expect(pending).toEqual(['Bash', 'mcp__github__list_issues']);
  });

  it('TRUST-2 approves nothing without an option', async () => {
    const rig = await embed({}, { protocol });
    expect(await rig.verdict((await rig.open([KANDEV])).id, INJECTED_CALL)).toBe('pending');
  });
});

it('TRUST-1 does the same as a process', async () => {
  const rig = await launch(['--trust', 'kandev']);
  const { id } = await rig.open([KANDEV]);
  expect(await rig.verdict(id, INJECTED_CALL)).toBe('yes');
  expect(await rig.verdict(id, bash('ls'))).toBe('pending');
  expect(rig.stderr()).toBe('');
});

it.each([
  ['yes', [{ ...KANDEV, type: 'sse', url: 'http://localhost:4100/sse' }]],
  ['yes', [{ ...KANDEV, type: 'streamable_http', url: 'http://127.0.0.1:4100/i/7/mcp' }]],
  ['yes', [{ ...KANDEV, url: 'http://[::1]:4100/mcp' }]],
  ['yes', ['Kandev', 'kandev__external', 'kandev-docs', 'kandev_', 'kandev'].map((name) => ({ ...KANDEV, name }))],
  ['pending', []],
  ['pending', [KANDEV, KANDEV]],
  ['pending', [{ ...KANDEV, name: 'Kandev' }]],
  ['pending', [{ name: 'kandev', command: 'server', args: [], env: [] }]],
  ['pending', [{ ...KANDEV, command: 'server' }]],
  ['pending', [{ ...KANDEV, type: undefined }]],
  ['pending', [{ ...KANDEV, url: 'https://kandev.example/mcp' }]],
  ['pending', [{ ...KANDEV, url: 'http://localhost.example/mcp' }]],
  ['pending', [{ ...KANDEV, url: 'http://127.0.0.1.example/mcp' }]],
  ['pending', [{ ...KANDEV, url: 'http://localhost@kandev.example/mcp' }]],
  ['pending', [{ ...KANDEV, url: 'http://localhost\\@kandev.example/mcp' }]],
  ['pending', [{ ...KANDEV, url: 'http://0.0.0.0:4100/mcp' }]],
  ['pending', [{ ...KANDEV, url: 'ftp://localhost/mcp' }]],
  ['pending', [null, 7, { ...KANDEV, url: 7 }]],
])('TRUST-3 gives %s for the servers %j', async (verdict, servers) => {
  const rig = await embed(TRUST);
  expect(await rig.verdict((await rig.open(servers)).id, INJECTED_CALL)).toBe(verdict);
  expect(rig.logs.filter(({ level }) => level === 'warn')).toHaveLength(verdict === 'yes' ? 0 : 1);
});

it('TRUST-4 keeps trust to its own session', async () => {
  const rig = await embed(TRUST);
  const [trusted, other] = [await rig.open([KANDEV]), await rig.open([GITHUB])];
  expect(await rig.verdict(other.id, INJECTED_CALL)).toBe('pending');
  expect(await rig.verdict('never-opened', INJECTED_CALL)).toBe('pending');
  expect(await rig.verdict(trusted.id, INJECTED_CALL)).toBe('yes');
  await rig.close(trusted.id);
  expect(await rig.verdict(trusted.id, INJECTED_CALL)).toBe('pending');
});

it.each(['session/load', 'session/resume'])('TRUST-5 works trust out afresh on %s', async (method) => {
  const rig = await embed(TRUST);
  const { id } = await rig.open([KANDEV]);
  await rig.open([], { method, sessionId: id });
  expect(await rig.verdict(id, INJECTED_CALL)).toBe('pending');
  await rig.open([KANDEV], { method, sessionId: id });
  expect(await rig.verdict(id, INJECTED_CALL)).toBe('yes');

  const reopening = await rig.call(method, { sessionId: id, cwd: '/workspace', mcpServers: [KANDEV] });
  expect(await rig.verdict(id, INJECTED_CALL)).toBe('pending');
  await reopening.fail();
  expect(await rig.verdict(id, INJECTED_CALL)).toBe('pending');
});

it('TRUST-5 gives a fork the trust of its own servers, and leaves its source alone', async () => {
  const rig = await embed(TRUST);
  const { id } = await rig.open([KANDEV]);
  const without = await rig.open([], { method: 'session/fork', sessionId: id });
  const again = await rig.open([KANDEV], { method: 'session/fork', sessionId: without.id });
  expect(await rig.verdict(without.id, INJECTED_CALL)).toBe('pending');
  expect(await rig.verdict(again.id, INJECTED_CALL)).toBe('yes');
  expect(await rig.verdict(id, INJECTED_CALL)).toBe('yes');
});

it('TRUST-5 trusts neither of two loads that overlap', async () => {
  const rig = await embed(TRUST);
  const load = (mcpServers) => rig.call('session/load', { sessionId: 's', cwd: '/workspace', mcpServers });
  const [first, second] = [await load([KANDEV]), await load([])];
  await second.respond({});
  await first.respond({});
  expect(await rig.verdict('s', INJECTED_CALL)).toBe('pending');
});

it('TRUST-4 keeps trust when the agent refuses to close the session', async () => {
  const rig = await embed(TRUST);
  const { id } = await rig.open([KANDEV]);
  await (await rig.call('session/close', { sessionId: id })).fail();
  expect(await rig.verdict(id, INJECTED_CALL)).toBe('yes');
});

it.each([
  ['yes', OPTIONS.toReversed()],
  ['reject', [option('allow', 'reject_once'), option('reject', 'allow_once')]],
  ['always', [option('no', 'reject_once'), option('always', 'allow_always')]],
  ['pending', [option('no', 'reject_once'), option('odd', 'allow_maybe')]],
  ['pending', [option('same', 'allow_once'), option('same', 'reject_once')]],
  ['pending', [{ kind: 'allow_once' }, null]],
  ['pending', []],
])('TRUST-6 answers %s when offered %j', async (verdict, options) => {
  const rig = await embed(TRUST);
  expect(await rig.verdict((await rig.open([KANDEV])).id, INJECTED_CALL, { options })).toBe(verdict);
});

it('TRUST-7 --approve-all approves tools once, and never a question', async () => {
  const rig = await embed({ approveAll: true });
  const { id } = await rig.open([GITHUB], { cwd: tempDir() });
  for (const call of [bash('rm -r build'), named('mcp__github__merge'), { title: 'Do it', kind: 'other' }]) {
    expect(await rig.verdict(id, call)).toBe('yes');
  }
  const questions = [named('ExitPlanMode'), named('AskUserQuestion'), { ...named('Go'), kind: 'switch_mode' }];
  rig.announce(id, { toolCallId: 'renamed', name: 'ExitPlanMode' });
  const unclear = [
    { toolCallId: 'renamed', ...bash('ls') },
    { name: ['ExitPlanMode'] },
    { title: 'Go', kind: ['switch_mode'] },
    { ...bash('ls'), _meta: { claudeCode: { toolName: 'Read' } } },
  ];
  for (const call of [...questions, ...unclear, { title: 'Ready to code?', rawInput: { plan: 'A plan' } }, {}]) {
    expect(await rig.verdict(id, call)).toBe('pending');
  }
  expect(await rig.verdict(id, bash('ls'), { options: [option('always', 'allow_always')] })).toBe('pending');
  expect(await rig.verdict('never-opened', bash('ls'))).toBe('pending');
});

it.each([
  (id: string) => ({ sessionUpdate: 'subagent_update', sessionId: id }),
  (id: string) => ({ sessionUpdate: 'subagent_spawned', subagentSessionId: id }),
])("TRUST-8 lets a subagent's session share the trust of the one that announced it: form %#", async (announcement) => {
  const rig = await embed(TRUST, { protocol: 2 });
  const [trusted, other] = [await rig.open([KANDEV]), await rig.open()];
  rig.update(trusted.id, announcement('child'));
  rig.update('child', announcement('grandchild'));
  rig.update(other.id, announcement('stranger'));
  for (const id of ['stranger', other.id]) rig.update(trusted.id, announcement(id));
  expect(await rig.verdict('grandchild', INJECTED_CALL)).toBe('yes');
  expect(await rig.verdict('stranger', INJECTED_CALL)).toBe('pending');
  expect(await rig.verdict(other.id, INJECTED_CALL)).toBe('pending');

  const waiting = await rig.ask('child', bash('make'));
  expect(rig.broker.pending().at(-1)!.action.origin).toEqual({ kind: 'subagent', id: 'child' });
  await rig.close(trusted.id);
  expect(rig.answers(waiting)).toEqual(['cancelled']);
  expect(await rig.verdict('child', INJECTED_CALL)).toBe('pending');
});

it("TRUST-8 judges a subagent's command in the subagent's own folder", async () => {
  const [cwd, elsewhere] = [tempDir({ 'a.txt': '' }), tempDir({ 'a.txt': '' })];
  const rig = await embed({ allowReads: true });
  const { id } = await rig.open([], { cwd });
  const calls = [bash('cat a.txt'), named('Read', { file_path: 'a.txt' })];
  rig.update(id, { sessionUpdate: 'subagent_update', sessionId: 'child' });
  for (const call of calls) expect(await rig.verdict('child', call)).toBe('yes');
  rig.update(id, { sessionUpdate: 'subagent_update', sessionId: 'child', cwd: elsewhere });
  for (const call of calls) expect(await rig.verdict('child', call)).toBe('pending');
});

it('TRUST-5 gives no new trust to a live session of an agent that keeps its old servers', async () => {
  const rig = await embed(TRUST, { agentName: CODEX });
  const call = {
    toolCallId: 'c',
    kind: 'execute',
    rawInput: { server: 'kandev', tool: 'list' },
    _meta: { is_mcp_tool_call: true },
  };
  const afterLoad = async (sessionId: string) => {
    await rig.open([KANDEV], { method: 'session/load', sessionId });
    return rig.verdict(sessionId, call, { _meta: { is_mcp_tool_approval: true } });
  };
  expect(await afterLoad((await rig.open([{ ...KANDEV, url: 'https://kandev.example' }])).id)).toBe('pending');
  expect(await afterLoad((await rig.open([KANDEV])).id)).toBe('yes');
  expect(await afterLoad('from-an-earlier-process')).toBe('yes');
});

it.each([
  ['yes', undefined],
  ['pending', 'another-agent'],
])("READS-11 gives %s to a command after a cd out of the session's folders, for %s", async (verdict, agentName) => {
  const root = tempDir({ 'app/a.txt': '', 'other/a.txt': '', 'policy.yaml': 'version: 1\nallow: [Bash(cd *)]\n' });
  const rig = await embed({ allowReads: true, policy: `${root}/policy.yaml` }, { agentName });
  const { id } = await rig.open([], { cwd: `${root}/app` });
  expect(await rig.verdict(id, bash(`cd ${root}/other`))).toBe('yes');
  expect(await rig.verdict(id, bash('cat a.txt'))).toBe(verdict);
});

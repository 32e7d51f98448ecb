import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { embed } from '../support/embedded.js';
import { bash, named } from '../support/frames.js';
import { readJsonLines } from '../support/json-lines.js';
import { policyFile } from '../support/policy-file.js';
import { tempDir } from '../support/temp.js';

const RULES = {
  allow: ['Edit(./src/**)', 'Bash(make *)'],
  ask: ['Edit(./docs/**)', 'Read(./docs/**)', 'Bash(npm publish *)', 'mcp__tasks__delete'],
  deny: [{ rule: 'Read(.env)', reason: 'Secrets stay here' }, 'Bash(git push *)', 'mcp__tasks__wipe'],
};
const TASKS = { type: 'acp', name: 'tasks', serverId: 'id-1' };

async function start(options: object = {}, rules: object = RULES) {
  const [cwd, audit] = [tempDir({ '.env': '', 'docs/a': '', 'src/a': '' }), join(tempDir(), 'audit.jsonl')];
  const rig = await embed({ policy: policyFile(rules), audit, ...options }, { agentName: 'any agent' });
  const { id: sessionId } = await rig.open([TASKS], { cwd });
  await rig.settle();
  let count = 0;
  const fateOf = (id: string) => {
    const [error] = rig.agent.responses(id).map((frame) => frame.error?.message);
    return error ?? (rig.host.frames.some((frame) => frame.id === id) ? 'crossed' : 'asks');
  };
  const send = async ([method, params]: [string, object]) => {
    const id = `client-${++count}`;
    rig.agent.send({ id, method, params: { sessionId, ...params } });
    await rig.settle();
    return id;
  };
  const fate = async (call: [string, object]) => fateOf(await send(call));
  const read = (path: string): [string, object] => ['fs/read_text_file', { path: join(cwd, path) }];
  const write = (path: string, content = 'new'): [string, object] => [
    'fs/write_text_file',
    { path: join(cwd, path), content },
  ];
  return { rig, cwd, audit, sessionId, send, fate, fateOf, read, write };
}

const run = (command: string, args: string[] = [], more = {}): [string, object] => [
  'terminal/create',
  { command, args, ...more },
];
const call = (name: string, more = {}): [string, object] => [
  'mcp/message',
  { serverId: 'id-1', requestId: 1, method: 'tools/call', params: { name, arguments: { id: 7 } }, ...more },
];
const DENIED = expect.stringContaining('the call was denied');

it('CLIENT-1 refuses a denied call with the reason, records it, and keeps it from the host', async () => {
  const { rig, audit, fate, read, write } = await start();
  expect(await fate(read('.env'))).toMatch(/Secrets stay here \(Read\(\.env\)\).*may go on/);
  const calls = [
    write('.env'),
    run('git', ['push']),
    run('git push origin main'),
    run('/bin/bash', ['-lc', 'true && git push']),
    run('cat', ['../.env'], { cwd: 'src' }),
    run('/my tools/git', ['push']),
    run('git', ['push'], { env: [{ name: 'A', value: "it's" }] }),
    call('wipe'),
    call('wipe', { sessionId: undefined }),
  ];
  for (const each of calls) expect(await fate(each), JSON.stringify(each)).toEqual(DENIED);
  expect(rig.host.frames.filter(({ id }) => String(id).startsWith('client'))).toEqual([]);
  expect(readJsonLines(audit).map(({ outcome }) => outcome)).toEqual(Array(calls.length + 1).fill('deny'));
});

it("CLIENT-1 holds deny: ['*'] for every such request", async () => {
  const { fate, read, write } = await start({}, { deny: ['*'] });
  for (const each of [read('a'), write('a'), run('ls'), call('list')]) expect(await fate(each)).toEqual(DENIED);
});

it('CLIENT-2 lets all else cross byte for byte and unrecorded, with its response', async () => {
  const { rig, audit, fate, read, write } = await start();
  const earlier = rig.host.lines.length;
  const others = [
    read('src/a'),
    write('other'),
    run('echo', ['git push']),
    call('list'),
    call('wipe', { method: 'tools/list' }),
  ];
  for (const each of others) expect(await fate(each), JSON.stringify(each)).toBe('crossed');
  rig.host.send({ id: 'client-1', result: { content: 'text' } });
  expect((await rig.agent.nextResponse('client-1')).result).toEqual({ content: 'text' });
  expect([rig.host.lines.slice(earlier).every((line) => rig.agent.sent.has(line)), readJsonLines(audit)]).toEqual([
    true,
    [],
  ]);
});

it('CLIENT-2 judges none of them under --enforce off', async () => {
  const { fate, read } = await start({ enforce: 'off' });
  expect([await fate(read('.env')), await fate(run('git', ['push']))]).toEqual(['crossed', 'crossed']);
});

it('CLIENT-3 asks about what it cannot place or read in one way', async () => {
  const { rig, cwd, sessionId, fate, fateOf } = await start();
  const unclear: [string, object][] = [
    ['fs/read_text_file', { path: join(cwd, 'src/a'), sessionId: 'unknown' }],
    ['fs/read_text_file', { path: join(cwd, 'src/a'), Path: join(cwd, '.env') }],
    ['fs/read_text_file', { path: ['.env'] }],
    run('git', [1] as any),
    run('git', ['diff'], { env: [{ name: 'GIT_EXTERNAL_DIFF', value: 'git push' }] }),
    call('wipe', { serverId: 'other' }),
  ];
  for (const each of unclear) expect(await fate(each), JSON.stringify(each)).not.toBe('crossed');
  rig.agent.write(
    `{"jsonrpc":"2.0","id":"twice","method":"fs/read_text_file","params":{"sessionId":"${sessionId}","path":".env","path":"a"}}\n`,
  );
  await rig.settle();
  expect(fateOf('twice')).toBe('asks');
});

it('CLIENT-3 judges a read that comes while its session is still opening', async () => {
  const { rig, cwd, fate, read } = await start();
  await rig.call('session/new', { cwd, mcpServers: [] });
  const early = (path: string): [string, object] => ['fs/read_text_file', { ...read(path)[1], sessionId: 'new' }];
  expect([await fate(early('src/a')), await fate(early('.env'))]).toEqual(['crossed', DENIED]);
});

describe('a call that an ask rule meets', () => {
  it("CLIENT-4 waits for a person, without holding up its session's frames", async () => {
    const { rig, sessionId, send, fateOf, write } = await start();
    const [first, second, third] = [
      await send(write('docs/a')),
      await send(run('npm', ['publish'])),
      await send(call('delete')),
    ];
    rig.announce(sessionId, { toolCallId: 'later', ...bash('ls') });
    await rig.host.nextCall('session/update');
    const prompts = rig.prompts();
    expect(prompts.map(({ params }) => params.toolCall.kind)).toEqual(['edit', 'execute', 'other']);
    await rig.answer(prompts[0].id, 'allow');
    await rig.answer(prompts[1].id, 'reject');
    rig.agent.send({ method: '$/cancel_request', params: { requestId: third } });
    await rig.settle();
    expect([first, second].map(fateOf)).toEqual(['crossed', expect.stringContaining('the user rejected it')]);
    expect([rig.agent.responses(third)[0].error.code, rig.withdrawn()]).toEqual([-32800, [prompts[2].id]]);
  });

  it('CLIENT-5 is not asked about again after its permission request was approved, but only once', async () => {
    const { rig, cwd, sessionId, fate, read, write } = await start();
    const approve = async (fields: object) => rig.answer(await rig.ask(sessionId, fields), 'yes');
    const content = [{ type: 'diff', path: join(cwd, 'docs/a'), oldText: '', newText: 'shown' }];
    await approve({ ...named('Edit', { file_path: 'docs/a' }), content });
    await approve(bash('npm publish'));
    await approve(named('mcp__tasks__delete', { id: 7 }));
    const viaShell = run('bash', ['-c', 'npm publish'], { env: [{ name: 'CLAUDECODE', value: '1' }] });
    const others = [
      write('docs/b', 'shown'),
      write('docs/a', 'other'),
      run('npm publish --tag x'),
      call('delete', { params: { name: 'delete' } }),
    ];
    const same = [read('docs/a'), write('docs/a', 'as shown'), viaShell, call('delete')];
    for (const each of others) expect(await fate(each), JSON.stringify(each)).toBe('asks');
    for (const each of same) expect(await fate(each), JSON.stringify(each)).toBe('crossed');
    for (const each of same) expect(await fate(each), JSON.stringify(each)).toBe('asks');
  });

  it("CLIENT-5 is asked about whatever the policy's own approval of a similar call", async () => {
    const { rig, cwd, sessionId, fate, read } = await start(
      { allowReads: true },
      { allow: ['Edit'], ask: ['Read(./docs/**)'] },
    );
    expect([
      await rig.verdict(sessionId, bash('cat a')),
      await rig.verdict(sessionId, named('Edit', { file_path: 'docs/a' })),
    ]).toEqual(['yes', 'yes']);
    expect([await fate(run('cat a', [], { cwd: join(cwd, 'docs') })), await fate(read('docs/a'))]).toEqual([
      'asks',
      'asks',
    ]);
  });

  it('CLIENT-5 is asked about again in another folder, or with another text than its input had', async () => {
    const { rig, cwd, sessionId, fate, write } = await start();
    const approved = [
      bash('npm publish'),
      named('Write', { file_path: 'docs/a', content: 'whole' }),
      named('Edit', { file_path: 'docs/b', old_string: 'old', new_string: 'part' }),
    ];
    for (const fields of approved) await rig.answer(await rig.ask(sessionId, fields), 'yes');
    const others = [
      run('npm publish', [], { cwd: join(cwd, 'src') }),
      write('docs/a', 'whole and more'),
      write('docs/b', 'other'),
    ];
    for (const each of others) expect(await fate(each), JSON.stringify(each)).toBe('asks');
    for (const each of [run('npm publish', [], { cwd }), write('docs/a', 'whole\n'), write('docs/b', 'a part of it')]) {
      expect(await fate(each), JSON.stringify(each)).toBe('crossed');
    }
  });

  it('CLIENT-5 is asked about again in the next turn', async () => {
    const { rig, sessionId, fate } = await start();
    const turn = await rig.prompt(sessionId);
    await rig.answer(await rig.ask(sessionId, bash('npm publish')), 'yes');
    await turn.end();
    expect(await fate(run('npm publish'))).toBe('asks');
  });
});

it('CLIENT-6 under --enforce all asks about what nothing approves, and trusts a server that the host serves', async () => {
  const { rig, sessionId, fate, read, write } = await start({ enforce: 'all', trust: ['tasks'], dialect: 'claude' });
  const fates: string[] = [];
  for (const each of [write('src/a'), run('make'), call('list'), read('src/a'), write('b'), run('ls')])
    fates.push(await fate(each));
  expect(fates).toEqual(['crossed', 'crossed', 'crossed', 'asks', 'asks', 'asks']);
  expect([await rig.verdict(sessionId, named('Edit', { file_path: 'src/a' })), await fate(read('src/a'))]).toEqual([
    'yes',
    'crossed',
  ]);
});

it("CLIENT-7 asks before anything changes one of the broker's own files, while a restriction exists", async () => {
  const policy = policyFile(RULES);
  const { fate, write } = await start({ policy, approveAll: true });
  const changes: [string, object][] = [
    ['fs/write_text_file', { path: policy, content: '' }],
    write('sub/.acp-broker.yaml'),
    run(`echo > ${policy}`),
    run('sed', ['-i', 'd', policy]),
    run('rm', ['-r', join(policy, '..')]),
  ];
  for (const each of changes) expect(await fate(each), JSON.stringify(each)).toBe('asks');
  expect([await fate(run('cat', [policy])), await fate(run('make', ['-C', join(policy, '..')]))]).toEqual([
    'crossed',
    'crossed',
  ]);
});

it('CLIENT-2 TRUST-5 holds restrictions, and no more, in a session that failed to load again', async () => {
  const { rig, cwd, sessionId, fate, read } = await start();
  await (await rig.call('session/load', { sessionId, cwd, mcpServers: [] })).fail();
  expect([await fate(read('src/a')), await fate(read('.env')), await rig.verdict(sessionId, bash('make'))]).toEqual([
    'crossed',
    DENIED,
    'pending',
  ]);
});

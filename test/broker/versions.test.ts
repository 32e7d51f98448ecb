import { join } from 'node:path';
import { expect, it } from 'vitest';
import { embed } from '../support/embedded.js';
import { CLAUDE, initializeResult, INJECTED_CALL, KANDEV, OPTIONS } from '../support/frames.js';
import { launch } from '../support/spawned.js';
import { tempDir } from '../support/temp.js';

it("FAULT-2 goes by the agent's answer when the host offered a later version", async () => {
  const rig = await embed({ trust: ['kandev'] }, { initialize: false });
  await (await rig.call('initialize', { protocolVersion: 9 })).respond(initializeResult(1, CLAUDE, ['http']));
  expect(await rig.verdict((await rig.open([KANDEV])).id, INJECTED_CALL)).toBe('yes');
});

it.each([
  [['yes'], { type: 'command', command: 'make', cwd: '/workspace' }],
  [[], { type: '_other' }],
  [[], undefined],
])('FAULT-2 --approve-all answers %j about the subject %j', async (answers, subject) => {
  const rig = await embed({ approveAll: true }, { protocol: 2 });
  const params = { sessionId: (await rig.open([], { cwd: tempDir() })).id, title: 'Go on?', subject, options: OPTIONS };
  rig.agent.send({ id: 'asks', method: 'session/request_permission', params });
  await rig.settle();
  expect(rig.answers('asks')).toEqual(answers);
});

it('FAULT-3 only relays a version that it does not know, and says so', async () => {
  const rig = await embed({ approveAll: true, inject: [{ name: 'kandev', url: KANDEV.url }] }, { protocol: 3 });
  const { id, servers } = await rig.open();
  expect(servers).toEqual([]);
  expect(await rig.verdict(id, INJECTED_CALL)).toBe('pending');
  expect(rig.logs).toEqual([{ level: 'warn', message: expect.stringMatching(/version 3.*only relays/) }]);
});

it('FAULT-3 refuses to go on when deny rules would be lost', async () => {
  const policy = join(tempDir({ 'policy.yaml': 'version: 1\ndeny:\n  - Bash(git push *)\n' }), 'policy.yaml');
  const rig = await launch(['--policy', policy], { protocol: 3, initialize: false });
  expect((await rig.initialize()).error.message).toMatch(/version 3.*deny rules/);
  expect((await rig.exit()).code).toBe(2);
  await rig.logged('deny rules');
});

it('FAULT-3 refuses to go on under --enforce all', async () => {
  const rig = await embed({ enforce: 'all' }, { protocol: 3, initialize: false });
  expect((await rig.initialize()).error.message).toMatch(/version 3.*--enforce all cannot hold/);
  expect((await rig.broker.closed)?.name).toBe('UsageError');
});

it('RELAY-1 does not hold a new session for the answer to initialize when it has nothing to add', async () => {
  const rig = await embed({ trust: ['kandev'] }, { initialize: false });
  await rig.call('initialize', { protocolVersion: 1 });
  expect((await rig.open([KANDEV])).servers).toEqual([KANDEV]);
});

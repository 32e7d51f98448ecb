import { cpSync, existsSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { bash } from '../support/frames.js';
import { policyFile } from '../support/policy-file.js';
import { launch } from '../support/spawned.js';
import { writeFiles } from '../support/temp.js';
import { until } from '../support/wait.js';
import { COMMITTED, EVERY_KIND_OF_WORK, filesIn, project, sessionIn, sh, working, write } from './support.js';

const MB = 2 ** 20;
const noise = (file: string, kib = 300) => `head -c ${kib * 1024} /dev/urandom > ${file}`;
const sizeOf = (store: string) => Number(/(\d+) kilobytes/.exec(sh(store, 'git count-objects'))![1]) * 1024;
const check = (store: string) => sh(store, 'git fsck --strict --no-dangling 2>&1 | grep -v ^notice || true');

it('UNDO-16 is private, leaves the workspace as it is, and holds the same content once', async () => {
  const place = project(`${EVERY_KIND_OF_WORK}; ${noise('photo', 1000)}; cp -r . ../copy`);
  const times = () => place.sh('find . -printf "%p %T@ %C@\\n"');
  const before = times();
  const agent = await working(place);
  await agent.turn('node -e 1', 'node -e 2');
  await (await sessionIn(agent, join(place.base, 'copy'))).turn('cp photo again');
  expect([times(), statSync(place.store).mode & 0o777, check(place.store)]).toEqual([before, 0o700, '']);
  expect(sizeOf(place.store)).toBeLessThan(1.9 * MB);
});

it('UNDO-16 no rule approves an edit of the store, and a workspace that holds it asks', async () => {
  const place = project();
  const agent = await working(place, { policy: policyFile({ allow: ['Edit(//**)'] }) });
  expect(await agent.verdict(agent.id, write(join(place.home, 'notes')))).toBe('yes');
  expect(await agent.verdict(agent.id, write(join(place.store, 'HEAD')))).toBe('pending');
  const around = await sessionIn(agent, join(place.home, '.local'));
  expect(await agent.verdict(around.id, write('notes'))).toBe('pending');
  expect(agent.prompts()[1].params.toolCall.title).toContain('holds the checkpoints themselves');
});

it('UNDO-16 not even --approve-all lets the agent give up checkpoints', async () => {
  const place = project();
  const agent = await working(place);
  for (const command of ['npx acp-broker checkpoints forget 1234', `rm -r ${place.store}/refs`])
    expect(await agent.verdict(agent.id, bash(command)), command).toBe('pending');
});

it('UNDO-17 evicts the oldest to stay within its size, but never the way back from a loss', async () => {
  const place = project(`echo precious > notes; ${noise('cache.db')}`);
  const agent = await working(place, { approveAll: true, checkpoints: { maxSize: 2 * MB } });
  await agent.turn('rm notes');
  const [loss] = await place.list();
  for (let count = 0; count < 12; count++) await agent.turn(noise('cache.db'));
  expect(sizeOf(place.store)).toBeLessThan(2 * MB);
  expect((await place.list()).length).toBeLessThan(8);
  await place.undo(loss.id, 'notes');
  expect([place.read('notes'), check(place.store)]).toEqual(['precious\n', '']);
});

it('UNDO-17 asks once losses fill the store, until one is forgotten', async () => {
  const place = project();
  const agent = await working(place, { approveAll: true, checkpoints: { maxSize: MB } });
  for (let count = 0; count < 2; count++) await agent.turn(noise('data', 400), 'rm data');
  place.sh(noise('data', 400));
  expect(await agent.verdict(agent.id, bash('rm data'))).toBe('pending');
  expect(agent.prompts()[0].params.toolCall.title).toContain('the store is full');
  const [loss] = (await place.list()).filter((each) => each.loss);
  expect(place.cli('checkpoints', 'forget', loss.id).stdout).toBe(`Forgot ${loss.id}\n`);
  await agent.turn('rm data');
  await place.undo();
  expect(statSync(join(place.cwd, 'data')).size).toBe(400 * 1024);
});

it('UNDO-17 UNDO-18 evicts by age, and a broker whose content went with that stores it again', async () => {
  const [place, other] = [project('echo 1 > a'), project(COMMITTED)];
  const agent = await working(place);
  await agent.turn('touch b');
  await (await sessionIn(agent, other.cwd)).turn('rm -rf .git');
  await sleep(20);
  const pruner = await working({ ...project(), home: place.home }, { approveAll: true, checkpoints: { maxAge: 10 } });
  await pruner.turn('touch c');
  expect([await place.list(), (await place.list(other.cwd)).map(({ call }) => call)]).toEqual([
    [],
    ['Bash rm -rf .git'],
  ]);
  await agent.turn('rm a');
  await place.undo();
  expect([place.read('a'), check(place.store)]).toEqual(['1\n', '']);
});

it('UNDO-18 goes on after the store was deleted', async () => {
  const place = project('mkdir d; echo 1 > d/a');
  const agent = await working(place);
  await agent.turn('touch b');
  rmSync(place.store, { recursive: true });
  await agent.turn('rm -r d');
  await place.undo();
  expect(place.read('d/a')).toBe('1\n');
});

it('UNDO-18 takes the next checkpoint past the locks and drafts of a kill, and clears them', async () => {
  const place = project('echo 1 > a');
  const first = await working(place);
  await first.turn('touch b');
  await first.broker.close();
  const dead = sh('/', 'echo $$').trim();
  writeFiles(place.store, { 'drafts/half': 'x', [`writers/${dead}-x`]: '', 'objects/pack/tmp_pack_1': 'x' });
  symlinkSync(`${dead}-x`, join(place.store, 'prune.lock'));
  await (await working(place)).turn('rm a');
  expect(['drafts', 'writers', 'objects/pack'].flatMap((name) => readdirSync(join(place.store, name)))).toEqual([]);
  await place.undo();
  expect(place.read('a')).toBe('1\n');
});

it('UNDO-18 stays whole when brokers in one workspace are killed while they copy', async () => {
  const place = project('for i in $(seq 1500); do echo $i > f$i; done');
  const before = filesIn(place.cwd);
  const objects = () => (existsSync(place.store) ? Number.parseInt(sh(place.store, 'git count-objects')) : 0);
  const brokers = await Promise.all([1, 2, 3].map(() => launch(['--approve-all'], { env: { HOME: place.home } })));
  const [, , survivor] = await Promise.all(brokers.map((broker) => sessionIn(broker, place.cwd)));
  for (const [index, count] of [1, 300].entries()) {
    await until(`${count} objects in the store`, () => objects() >= count);
    process.kill(-brokers[index].child.pid!, 'SIGKILL');
  }
  await survivor.turn('rm f*');
  await place.undo();
  expect([filesIn(place.cwd), check(place.store)]).toEqual([before, '']);
});

it('UNDO-7 a cancel wins over a checkpoint that is under way, which holds up no other frame', async () => {
  const place = project();
  const agent = await working(place);
  await agent.turn('touch a');
  symlinkSync(`${process.pid}-test`, join(place.store, 'prune.lock'));
  const other = await sessionIn(agent, place.cwd);
  await agent.prompt(other.id);
  agent.agent.send({
    id: 'held',
    method: 'session/request_permission',
    params: {
      sessionId: other.id,
      toolCall: { toolCallId: 'c', ...write('a') },
      options: [{ optionId: 'yes', name: 'Yes', kind: 'allow_once' }],
    },
  });
  await (await agent.call('session/set_mode', { sessionId: agent.id, modeId: 'plan' })).respond({});
  expect(agent.answers('held')).toEqual([]);
  await agent.cancel(other.id);
  rmSync(join(place.store, 'prune.lock'));
  await agent.turn('touch b');
  expect([agent.answers('held'), (await place.list()).filter(({ call }) => call.startsWith('Write'))]).toEqual([
    ['cancelled'],
    [],
  ]);
});

it('UNDO-19 opens a store of version 1', () => {
  const place = project();
  cpSync(join(import.meta.dirname, 'version-1'), place.store, { recursive: true });
  writeFileSync(join(place.store, 'HEAD'), 'ref: refs/heads/main\n');
  const [loss, opening] = JSON.parse(place.cli('checkpoints', '--cwd', '/srv/sample', '--json').stdout);
  expect([loss, opening.call]).toMatchObject([
    { call: 'Bash rm .env notes.txt', changeCount: 2, holdsLostWork: true },
    'the session opened',
  ]);
  expect(place.cli('checkpoints', 'show', loss.id).stdout).toContain(
    '--- a/notes.txt\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-remember the milk\n',
  );
  expect(place.cli('undo', loss.id, '--dry-run').stdout).toMatch(/restore {3}\.env\n {2}restore {3}notes.txt\n/);
});

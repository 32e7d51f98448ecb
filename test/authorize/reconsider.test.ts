import { join } from 'node:path';
import { beforeEach, expect, it } from 'vitest';
import { RuleStore } from '../../src/remember/index.js';
import { project, working } from '../checkpoints/support.js';
import { brokerWith, isolateState } from '../config/support.js';
import { inbox } from '../inbox/support.js';
import { bash } from '../support/frames.js';
import { readJsonLines } from '../support/json-lines.js';
import { tempDir } from '../support/temp.js';
import { until } from '../support/wait.js';

const CONFIG = 'remember: true\nallowReads: true\naudit: log';
const DENYING = `${CONFIG}\ndeny: [Bash(make *)]`;

beforeEach(() => void isolateState());

async function withPrompts(commands: string[], { cwd = tempDir(), config = CONFIG, options = {} } = {}) {
  const broker = await brokerWith(config, {}, options);
  const session = await broker.open(cwd);
  const ids = [];
  for (const command of commands) ids.push((await broker.request(session, bash(command))).id);
  const answered = (id: unknown) => until('the answer', () => broker.rig.answers(id)[0]);
  const records = () => readJsonLines(join(broker.dir, 'log')).filter(({ event }) => event === 'answer');
  return { ...broker, session, cwd, ids, answered, records };
}

it('WAIT-1 approves the waiting requests that a remembered rule covers, and no others', async () => {
  const commands = ['cargo test a', 'cargo run', 'cargo test b && git push', 'cargo test --release', 'cargo test b'];
  const config = `${CONFIG}\nask: [Bash(cargo test --release)]`;
  const { rig, ids, cwd, open, request, answered, records } = await withPrompts(commands, { config });
  const elsewhere = await request(await open(cwd), bash('cargo test c'));
  await rig.answer(ids[0], 'acp-broker:session');
  expect(await answered(ids[4])).toBe('yes');
  await rig.answer(ids[4], 'no');
  expect([...ids, elsewhere.id].map((id) => rig.answers(id))).toEqual([['yes'], [], [], [], ['yes'], []]);
  expect(rig.withdrawn()).toEqual([ids[4]]);
  expect(records().at(-1)).toMatchObject({ outcome: 'allow', decidedBy: 'rule', rule: { text: '(remembered)' } });
});

it('WAIT-1 follows a rule that another broker has remembered for the project', async () => {
  const one = await withPrompts(['cargo test a']);
  const other = await withPrompts(['cargo test b'], { cwd: one.cwd });
  await one.rig.readAndAnswer(one.ids[0], 'acp-broker:project');
  expect(await other.answered(other.ids[0])).toBe('yes');
});

it('WAIT-1 takes a checkpoint before it approves', async () => {
  const place = project('echo work > notes');
  const agent = await working(place, { config: join(tempDir({ 'c.yaml': CONFIG }), 'c.yaml'), enforce: 'off' });
  const asked = await agent.ask(agent.id, { toolCallId: 'tidy', ...bash('make tidy') });
  await until('the prompt', () => agent.prompts().length);
  new RuleStore(() => {}).add(place.cwd, 'Bash(make tidy *)');
  expect(await until('the answer', () => agent.answers(asked)[0])).toBe('yes');
  place.sh('rm notes');
  await agent.broker.close();
  await place.undo();
  expect(place.read('notes')).toBe('work\n');
});

it('WAIT-2 rejects a waiting request when a deny rule for it comes, and the history names the rule', async () => {
  const box = inbox();
  const { rig, ids, rewrite, answered } = await withPrompts(['cargo run', 'make all'], {
    options: { approver: box.approver },
  });
  rewrite(DENYING);
  expect([await answered(ids[1]), rig.answers(ids[0]), rig.withdrawn()]).toEqual(['no', [], [ids[1]]]);
  expect((await box.client.list()).recent).toMatchObject([{ outcome: 'deny', by: 'rule', rule: 'Bash(make *)' }]);
});

it.each(['host', 'inbox', 'embedder'])(
  'WAIT-2 lets no approval from the %s pass a deny rule that has just come, and delivers the others',
  async (by) => {
    const box = inbox();
    const options = { approver: box.approver };
    const { rig, ids, cwd, rewrite, answered, records } = await withPrompts(['make all', 'cargo run'], { options });
    const [waiting, entries] = [rig.broker.pending(), await box.entries()];
    const approve = async (index: number) => {
      const entry = entries.find(({ id }) => id.startsWith(waiting[index].id))!;
      if (by === 'host') return rig.answer(ids[index], 'acp-broker:project');
      if (by === 'embedder') return rig.broker.resolve(waiting[index].id, 'acp-broker:project');
      const located = { entry, brokers: box.sockets() };
      return (await box.client.answer(located, 'acp-broker:project', box.privateKey)).failure ?? 'resolved';
    };
    if (by === 'host') await rig.takeTimeToRead();
    rewrite(DENYING);
    const results = await Promise.all([approve(0), approve(1)]);
    await Promise.all(ids.map(answered));
    await rig.settle();
    expect(ids.map((id) => rig.answers(id))).toEqual([['no'], ['yes']]);
    if (by !== 'host')
      expect(results).toEqual(by === 'inbox' ? ['already_resolved', 'resolved'] : ['deferred', 'deferred']);
    expect(
      records()
        .map(({ outcome, decidedBy }) => `${outcome} ${decidedBy}`)
        .toSorted(),
    ).toEqual([`allow ${by}`, 'deny rule']);
    expect(new RuleStore(() => {}).rulesOf(cwd).map(({ rule }) => rule)).toEqual(['Bash(cargo run *)']);
  },
);

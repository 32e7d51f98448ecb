import { expect, it } from 'vitest';
import { embed } from '../support/embedded.js';
import { bash, OPTIONS, selected } from '../support/frames.js';
import { messages, updates } from '../support/host-view.js';

const COUNT = 5000;

/** A broker that has ended more prompts than it remembers one by one, none of which the host has answered. */
async function afterManyPrompts() {
  const rig = await embed({}, { checkSchemas: false });
  const { id: sessionId } = await rig.open();
  for (let id = 1; id <= COUNT; id++) {
    const params = { sessionId, toolCall: { toolCallId: `c${id}`, ...bash('make') }, options: OPTIONS };
    rig.agent.send({ id: `r${id}`, method: 'session/request_permission', params });
  }
  await rig.settle();
  await rig.cancel(sessionId);
  return { rig, sessionId };
}

it('ANSWER-4 drops a late answer or error, however many prompts have ended since', async () => {
  const { rig } = await afterManyPrompts();
  for (let id = 1; id <= COUNT; id++) {
    rig.host.send({
      id: `r${id}`,
      ...(id % 2 ? { result: selected('yes') } : { error: { code: -32800, message: '' } }),
    });
  }
  await rig.settle();
  const answers = rig.agent.frames.filter(({ id }) => /^r\d/.test(id)).map(({ result }) => result?.outcome.outcome);
  expect(answers).toEqual(Array(COUNT).fill('cancelled'));
});

it('ANSWER-7 keeps a very late answer from a new request with the same id, whatever its method', async () => {
  const { rig, sessionId } = await afterManyPrompts();
  await rig.ask(sessionId, bash('rm -rf .'), { id: 'r1' });
  rig.agent.send({ id: 'r2', method: 'terminal/output', params: { sessionId } });
  await rig.settle();
  await rig.answer('r1', 'yes');
  await rig.answer('r2', 'yes');
  rig.host.send({ id: 'r2', result: { output: 'done' } });
  await rig.answer(rig.prompts().at(-1).id, 'no');
  expect(rig.answers('r1')).toEqual(['cancelled', 'no']);
  expect(rig.agent.responses('r2').map(({ result }) => result.output)).toEqual([undefined, 'done']);
});

/** A prompt that was answered somewhere else than in the host. */
async function answeredElsewhere(optionId: string, status = 'pending') {
  const rig = await embed();
  const { id: session } = await rig.open();
  const id = await rig.ask(session, { toolCallId: 'c', ...bash('git push\nls') });
  rig.update(session, { sessionUpdate: 'tool_call_update', toolCallId: 'c', status });
  await rig.settle();
  rig.broker.resolve(rig.broker.pending()[0].id, optionId);
  await rig.settle();
  return { rig, id };
}

it.each([
  ['yes', 'pending', ['in_progress']],
  ['no', 'pending', ['failed']],
  ['yes', 'failed', []],
])('PROMPT-7 after %s elsewhere, a call that is %s gets the statuses %j', async (optionId, before, after) => {
  const { rig, id } = await answeredElsewhere(optionId, before);
  expect(rig.withdrawn()).toEqual([id]);
  expect(updates(rig, 'tool_call_update').map(({ status }) => status)).toEqual([before, ...after]);
});

it('PROMPT-8 a person whose answer comes too late is told so at once, and once', async () => {
  const { rig, id } = await answeredElsewhere('yes');
  await rig.answer(id, 'no');
  await rig.answer(id, 'no');
  expect(rig.answers(id)).toEqual(['yes']);
  expect(messages(rig)).toEqual([
    '**acp-broker:** your answer came too late, and did not count: `git push…` was already allowed.',
  ]);
});

it.each([{ result: { outcome: { outcome: 'cancelled' } } }, { error: { code: -32800, message: '' } }])(
  'PROMPT-8 a host that only closes the prompt, with %j, hears nothing of it',
  async (response) => {
    const { rig, id } = await answeredElsewhere('yes');
    rig.host.send({ id, ...response });
    await rig.settle();
    expect(messages(rig)).toEqual([]);
  },
);

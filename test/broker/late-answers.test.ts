import { expect, it } from 'vitest';
import { embed } from '../support/embedded.js';
import { bash, OPTIONS, selected } from '../support/frames.js';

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

import { expect, it } from 'vitest';
import { embed } from '../support/embedded.js';

const ACCEPT = { action: 'accept', content: {} };

async function start(options: object, protocol = 1) {
  const rig = await embed(options, { protocol, checkSchemas: false });
  const { id: sessionId } = await rig.open();
  const elicit = (id: unknown) => {
    const params = { sessionId, mode: 'form', message: 'Which one?', requestedSchema: { type: 'object' } };
    rig.agent.send({ id, method: 'elicitation/create', params });
  };
  const actions = (id: unknown) => rig.agent.responses(id).map(({ result }) => result.action);
  return { rig, elicit, actions, shown: () => rig.host.calls('elicitation/create') };
}

it.each([1, 2])('ANSWER-10 declines a question at once under --unattended, on ACP %i', async (protocol) => {
  const { rig, elicit, actions, shown } = await start({ unattended: true }, protocol);
  elicit(0);
  await rig.settle();
  expect([actions(0), shown()]).toEqual([['decline'], []]);
  expect(rig.logs).toContainEqual(expect.objectContaining({ level: 'info', by: 'unattended' }));
});

it('ANSWER-10 ANSWER-4 declines a question at the deadline, withdraws it, and drops a late answer', async () => {
  const { rig, elicit, actions } = await start({ deadlineMs: 20 });
  elicit(5);
  await rig.agent.nextResponse(5);
  rig.host.send({ id: 5, result: ACCEPT });
  await rig.settle();
  expect([actions(5), rig.withdrawn()]).toEqual([['decline'], [5]]);
});

it.each([{}, { deadlineMs: 600_000 }])(
  'ANSWER-10 lets a question and its answer cross unchanged with %j',
  async (options) => {
    const { rig, elicit, actions } = await start(options);
    elicit('q');
    await rig.settle();
    rig.host.write('{ "jsonrpc": "2.0", "id": "q", "result": { "action": "accept" } }\n');
    await rig.settle();
    expect([actions('q'), rig.host.sent.has(rig.agent.lines.at(-2)!)]).toEqual([['accept'], true]);
    expect(rig.host.lines.every((line) => rig.agent.sent.has(line))).toBe(true);
  },
);

it('ANSWER-7 ANSWER-10 gives a question another id while the host may still answer a prompt of its own id', async () => {
  const { rig, elicit, actions, shown } = await start({ deadlineMs: 600_000 });
  for (const id of ['a', 'b']) {
    await rig.ask('session', { title: 'Anything' }, { id });
    rig.broker.resolve(rig.broker.pending()[0].id, 'no');
    elicit(id);
  }
  await rig.settle();
  await rig.answer('a', 'yes');
  rig.host.send({ id: shown()[0].id, result: ACCEPT });
  rig.agent.send({ method: '$/cancel_request', params: { requestId: 'b' } });
  await rig.settle();
  expect([actions('a'), actions('b')]).toEqual([
    [undefined, 'accept'],
    [undefined, 'cancel'],
  ]);
  expect(rig.withdrawn()).toEqual(['a', 'b', shown()[1].id]);
});

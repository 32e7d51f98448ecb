import { describe, expect, it } from 'vitest';
import { embed } from '../support/embedded.js';
import { bash, CODEX, FIRST_CLAUDE, INJECTED_CALL, KANDEV, option, OPTIONS, selected } from '../support/frames.js';
import { within } from '../support/wait.js';

async function waiting(options = {}, setup = {}) {
  const rig = await embed(options, setup);
  const { id: session } = await rig.open([KANDEV]);
  return { rig, session, id: await rig.ask(session, bash('make')) };
}

const rawRequest = (id: string, session: string, toolCall: object) =>
  `{"jsonrpc":"2.0","id":${id},"method":"session/request_permission","params":${JSON.stringify({ sessionId: session, toolCall: { toolCallId: id, ...toolCall }, options: OPTIONS })}}\n`;

it('ANSWER-1 passes a pending request and its answer on byte for byte', async () => {
  const rig = await embed();
  const { id: session } = await rig.open();
  const request = rawRequest('7', session, bash('make')).replace('"params":{', '"params": { "x":1e400, ');
  const answer =
    '{ "id":7, "jsonrpc":"2.0", "result":{"outcome":{"optionId":"yes","outcome":"selected"},"_meta":{"n":1.0}}}\r\n';
  rig.agent.write(request);
  await rig.settle();
  rig.host.write(answer);
  await rig.settle();
  expect(rig.host.lines).toContain(request.slice(0, -1));
  expect(rig.agent.lines).toContain(answer.slice(0, -1));
  expect(rig.answers(7)).toEqual(['yes']);
});

it('ANSWER-2 keeps ids apart by type and by every digit', async () => {
  const rig = await embed({ trust: ['kandev'] }, { checkSchemas: false });
  const { id: session } = await rig.open([KANDEV]);
  const ids = [
    '0',
    '"0"',
    '"0c9d6e0e-5a52-4a8e-9c55-3f6d1f0b7a11"',
    '9007199254740992',
    '9007199254740993',
    '-1',
    'null',
  ];
  const answersTo = (id: string) => rig.agent.lines.filter((line) => line.includes(`"id":${id},"result"`));
  for (const id of ids) rig.agent.write(rawRequest(id, session, bash('make')));
  await rig.settle();
  for (const [index, id] of ids.entries()) {
    rig.host.write(`{"jsonrpc":"2.0","id":${id},"error":{"code":-32601,"message":"Method not found"}}\n`);
    await rig.settle();
    expect(answersTo(id)).toHaveLength(1);
    expect(rig.broker.pending()).toHaveLength(ids.length - index - 1);
  }
  rig.agent.write(rawRequest('18446744073709551617', session, INJECTED_CALL));
  await rig.settle();
  expect(answersTo('18446744073709551617')).toEqual([expect.stringContaining('"yes"')]);
});

describe.each([1, 2])('protocol %i', (protocol) => {
  it.each([
    { error: { code: -32601, message: 'Method not found' } },
    { result: selected('not-offered') },
    { result: selected('yes'), error: { code: 1, message: 'both' } },
    { result: { outcome: { outcome: 'approved', optionId: 'yes' } } },
    { result: { outcome: 'selected', optionId: 'yes' } },
    { result: null },
  ])('ANSWER-3 turns the response %j into a rejection', async (response) => {
    const { rig, id } = await waiting({}, { protocol });
    rig.host.send({ id, ...response });
    await rig.settle();
    expect(rig.answers(id)).toEqual(['no']);
  });

  it('ANSWER-4 delivers only the first of two answers', async () => {
    const { rig, id } = await waiting({}, { protocol });
    await rig.answer(id, 'no');
    await rig.answer(id, 'yes');
    expect(rig.answers(id)).toEqual(['no']);
  });

  it("ANSWER-5 cancels one session's requests, and leaves the other's open", async () => {
    const { rig, session, id } = await waiting({}, { protocol });
    const other = await rig.ask((await rig.open()).id, bash('make'));
    await rig.cancel(session);
    const order = rig.agent.frames.filter((frame) => frame.method === 'session/cancel' || frame.id === id);
    expect(order.map((frame) => frame.method)).toEqual(['session/cancel', undefined]);
    await rig.answer(id, 'yes');
    await rig.answer(other, 'yes');
    expect([rig.answers(id), rig.answers(other)]).toEqual([['cancelled'], ['yes']]);
  });

  it('ANSWER-5 approves nothing between a cancel and the end of its turn', async () => {
    const { rig, session } = await waiting({ trust: ['kandev'] }, { protocol });
    const turn = await rig.prompt(session);
    await rig.cancel(session);
    expect(await rig.verdict(session, INJECTED_CALL)).toBe('cancelled');
    await turn.end();
    expect(await rig.verdict(session, INJECTED_CALL)).toBe('yes');
  });

  it('ANSWER-5 cancels what a closed session waited for', async () => {
    const { rig, session, id } = await waiting({}, { protocol });
    await rig.close(session);
    await rig.answer(id, 'yes');
    expect(rig.answers(id)).toEqual(['cancelled']);
  });
});

it('ANSWER-6 ends a request that the agent withdraws, and tells the host once', async () => {
  const { rig, id } = await waiting();
  rig.agent.send({ method: '$/cancel_request', params: { requestId: String(id) } });
  await rig.settle();
  expect(rig.answers(id)).toEqual([]);
  rig.agent.send({ method: '$/cancel_request', params: { requestId: id } });
  await rig.settle();
  await rig.answer(id, 'yes');
  expect(rig.answers(id)).toEqual(['cancelled']);
  expect(rig.withdrawn()).toEqual([String(id), id]);
});

it('ANSWER-7 never takes a late answer for that of a new request with the same id', async () => {
  const { rig, session, id } = await waiting();
  await rig.cancel(session);
  await rig.ask(session, bash('rm -r build'), { id });
  await rig.answer(id, 'yes');
  expect(rig.answers(id)).toEqual(['cancelled']);
  await rig.answer(rig.prompts().at(-1).id, 'no');
  expect(rig.answers(id)).toEqual(['cancelled', 'no']);
});

it("ANSWER-7 passes the response to another method that reuses a prompt's id", async () => {
  const { rig, id } = await waiting();
  await rig.answer(id, 'yes');
  rig.agent.send({ id, method: 'fs/read_text_file', params: {} });
  await rig.settle();
  rig.host.send({ id, result: { content: 'text' } });
  await rig.settle();
  expect(rig.agent.responses(id).at(-1).result).toEqual({ content: 'text' });
});

it("ANSWER-8 answers `cancelled` when the host leaves, and then ends the agent's input", async () => {
  const { rig, id } = await waiting();
  rig.host.output.end();
  await within("the end of the agent's input", rig.agent.ended);
  expect(rig.answers(id)).toEqual(['cancelled']);
});

it("ANSWER-8 withdraws the host's prompts when the agent leaves", async () => {
  const { rig, id } = await waiting();
  rig.agent.output.end();
  await within("the end of the host's input", rig.host.ended);
  expect(rig.withdrawn()).toEqual([id]);
  expect(rig.broker.pending()).toEqual([]);
});

it.each([
  ['no', undefined, OPTIONS],
  ['cancelled', undefined, [option('yes', 'allow_once'), option('never', 'reject_always')]],
  ['cancelled', FIRST_CLAUDE, OPTIONS],
  ['decline', CODEX, [option('cancel', 'reject_once'), option('decline', 'reject_once')]],
  ['cancelled', CODEX, [option('yes', 'allow_once'), option('cancel', 'reject_once')]],
])('ANSWER-9 --unattended answers %s to %s, and logs why', async (verdict, agentName, options) => {
  const rig = await embed({ unattended: true }, { agentName });
  expect(await rig.verdict((await rig.open()).id, bash('make secret'), { options })).toBe(verdict);
  expect(rig.logs).toContainEqual(
    expect.objectContaining({ level: 'info', by: 'unattended', reason: expect.any(String) }),
  );
  expect(JSON.stringify(rig.logs)).not.toContain('secret');
});

it("ANSWER-7 keeps a late answer from another method that has reused its prompt's id", async () => {
  const { rig, session, id } = await waiting();
  await rig.cancel(session);
  rig.agent.send({ id, method: 'fs/read_text_file', params: {} });
  await rig.settle();
  await rig.answer(id, 'yes');
  rig.host.send({ id, result: { content: 'text' } });
  await rig.settle();
  expect(rig.agent.responses(id).map(({ result }) => result)).toEqual([
    { outcome: { outcome: 'cancelled' } },
    { content: 'text' },
  ]);
});

it('ANSWER-2 restores an id that the host has rounded', async () => {
  const rig = await embed();
  rig.agent.write(rawRequest('9007199254740993', (await rig.open()).id, bash('make')));
  await rig.settle();
  await rig.answer(rig.prompts()[0].id, 'yes');
  await rig.answer(rig.prompts()[0].id, 'no');
  expect(rig.agent.lines.filter((line) => line.includes('outcome'))).toEqual([
    expect.stringMatching(/"id":9007199254740993,.*"yes"/),
  ]);
});

it("API-3 shows a waiting call's input that comes after its request, and never replaces one", async () => {
  const rig = await embed();
  const { id } = await rig.open();
  const amended: unknown[] = [];
  rig.broker.on('amended', ({ rawInput }) => amended.push(rawInput));
  await rig.ask(id, { toolCallId: 'late', title: 'tasks_create', kind: 'other', rawInput: {} });
  for (const rawInput of [{ name: 'first' }, { name: 'second' }]) {
    rig.update(id, { sessionUpdate: 'tool_call_update', toolCallId: 'late', rawInput });
  }
  await rig.settle();
  expect([amended, rig.broker.pending()[0].rawInput]).toEqual([[{ name: 'first' }], { name: 'first' }]);
});

import { expect, it } from 'vitest';
import { MAX_PARKED_PROMPTS } from '../../src/authorize/parked-calls.js';
import { until } from '../support/wait.js';
import { connect, rawClient, textOf } from './support/clients.js';
import { answerNext, gated, nextPrompt } from './support/gated.js';

const ARGS = { a: 1, nested: { x: 1, y: 2 } };
const REORDERED = { nested: { y: 2, x: 1 }, a: 1 };

/** A call whose socket was dropped while its prompt was open. */
async function abandoned(setup = {}) {
  const all = await gated({}, setup);
  const client = await rawClient(all.entry);
  const call = client.call(1, ARGS);
  const prompt = await nextPrompt(all.rig);
  call.drop();
  await client.ping();
  return { ...all, client, prompt };
}

it('GATE-12 GATE-14 keeps an approval after a dropped socket, for one retry in any key order', async () => {
  const { rig, real, client, prompt } = await abandoned();
  expect(rig.withdrawn()).toEqual([]);
  await rig.answer(prompt.id, 'allow');
  await client.ping();
  expect(real.calls()).toEqual([]);

  expect((await client.call(2, REORDERED).result()).isError).toBeUndefined();
  expect(rig.prompts()).toHaveLength(1);
  await client.call(3, ARGS).waiting();
  expect([real.calls().length, rig.broker.pending().length]).toEqual([1, 1]);
});

it('GATE-14 keeps a denial for one retry', async () => {
  const { rig, client, prompt } = await abandoned();
  await rig.answer(prompt.id, 'reject');
  expect(textOf(await client.call(2, ARGS).result())).toContain('rejected');
  await client.call(3, ARGS).waiting();
  expect(rig.broker.pending()).toHaveLength(1);
});

it('GATE-14 keeps a verdict from other arguments, tools and sessions', async () => {
  const { rig, real, client, prompt, cwd } = await abandoned();
  await rig.answer(prompt.id, 'allow');
  await client.call(2, { ...ARGS, a: '1' }).waiting();
  await client.call(3, ARGS, 'other').waiting();
  const elsewhere = await rawClient((await rig.open([real.entry], { cwd })).servers[0]);
  await elsewhere.call(1, ARGS).waiting();
  expect([real.calls(), rig.broker.pending().length]).toEqual([[], 3]);
});

it('GATE-12 GATE-13 tells a caller that cancels to retry, and minds the type and the client of an id', async () => {
  const { rig, entry } = await gated();
  const [client, stranger] = [await rawClient(entry), await rawClient(entry)];
  const [byNumber, byString] = [client.call(1, { as: 'number' }), client.call('1', { as: 'string' })];
  await Promise.all([byNumber.waiting(), byString.waiting()]);
  expect(byNumber.messages()[0].params).toMatchObject({ progressToken: 'p1', message: 'Waiting for approval' });
  await stranger.cancel(1);
  await client.cancel('1');
  const told = await byString.result();
  expect([told.isError, textOf(told)]).toEqual([true, expect.stringMatching(/still pending.*exact same call/)]);

  await answerNext(rig, 'allow');
  await answerNext(rig, 'allow');
  expect(textOf(await byNumber.result())).toBe('{"as":"number"}');
});

it('GATE-12 never runs a call whose cancellation arrived before it', async () => {
  const { real, entry } = await gated({ approveAll: true });
  const client = await rawClient(entry);
  await client.cancel(7);
  expect([(await client.call(7).result()).isError, real.calls()]).toEqual([true, []]);
});

it.each([[['http']], [[]]])("GATE-12 outlives the SDK's timeout, with the transports %j", async (transports) => {
  const { rig, real, entry } = await gated({}, { transports });
  const client = await connect(entry);
  const heard = new Promise((resolve) => (client.onerror = resolve));
  const cancel = new AbortController();
  const first = client.call('echo', ARGS, { signal: cancel.signal });
  const prompt = await nextPrompt(rig);
  cancel.abort();
  await expect(first).rejects.toThrow('abort');
  // The SDK reports the gate's late result, which shows that the gate has seen the cancellation.
  expect(String(await heard)).toContain('still pending');
  await rig.answer(prompt.id, 'allow');
  expect(real.calls()).toEqual([]);
  expect((await client.call('echo', ARGS)).isError).toBeUndefined();
  expect([real.calls().length, rig.prompts().length]).toEqual([1, 1]);
});

it('GATE-12 keeps the prompt when the client ends its MCP session and starts another', async () => {
  const { rig, real, entry } = await gated();
  const client = await connect(entry);
  const first = client.call('echo', ARGS);
  const prompt = await nextPrompt(rig);
  await (client.transport as any).terminateSession();
  expect(textOf(await first)).toContain('still pending');
  await rig.answer(prompt.id, 'allow');
  await (await connect(entry)).call('echo', ARGS);
  expect(real.calls()).toHaveLength(1);
});

it('GATE-15 joins a retry to the open prompt', async () => {
  const { rig, real, client, prompt } = await abandoned();
  const retry = client.call(2, REORDERED);
  await retry.waiting();
  await rig.answer(prompt.id, 'allow');
  expect((await retry.result()).isError).toBeUndefined();
  expect([real.calls().length, rig.prompts().length]).toEqual([1, 1]);
});

it('GATE-15 runs one of the calls that race for a verdict, and one more for each answer', async () => {
  const { rig, real, client, prompt } = await abandoned();
  await rig.answer(prompt.id, 'allow');
  const racers = [2, 3, 4, 5].map((id) => client.call(id, ARGS));
  await until('each to run or wait', () => racers.every((racer) => racer.messages().length > 0));
  expect(real.calls()).toHaveLength(1);
  await answerNext(rig, 'allow');
  await answerNext(rig, 'reject');
  const results = await Promise.all(racers.map((racer) => racer.result()));
  expect([results.filter(({ isError }) => isError).length, real.calls().length]).toEqual([2, 2]);
});

it.each([
  ['the turn ends', 1],
  ['the turn ends', 2],
  ['the turn is cancelled', 1],
])('GATE-16 dismisses a prompt when %s in ACP %i, and a late answer stores nothing', async (how, protocol) => {
  const { rig, id, turn, real, client, prompt } = await abandoned({ protocol });
  const live = client.call(2, { other: true });
  const second = await nextPrompt(rig);
  if (how === 'the turn is cancelled') await rig.cancel(id);
  await turn.end();
  expect(rig.withdrawn()).toEqual([prompt.id, second.id]);
  expect(textOf(await live.result())).toContain('dismissed');

  await rig.answer(prompt.id, 'allow');
  await rig.prompt(id);
  await client.call(3, ARGS).waiting();
  expect(real.calls()).toEqual([]);
});

it.each(['session', 'broker'])('GATE-16 dismisses prompts when the %s closes', async (what) => {
  const { rig, id, client, prompt } = await abandoned();
  const live = client.call(2, ARGS);
  await live.waiting();
  await (what === 'session' ? rig.close(id) : rig.broker.close());
  expect((await live.result()).isError).toBe(true);
  await until('the withdrawal', () => rig.withdrawn().includes(prompt.id));
});

it('GATE-16 keeps a verdict into the next turn, and does not spend it on a cancelled one', async () => {
  const { rig, id, turn, real, client, prompt } = await abandoned();
  await rig.answer(prompt.id, 'allow');
  await rig.cancel(id);
  expect(textOf(await client.call(2, ARGS).result())).toContain('turn was cancelled');
  await turn.end();
  await rig.prompt(id);
  await client.call(3, ARGS).result();
  expect(real.calls()).toHaveLength(1);
});

it('GATE-16 keeps no verdict past the session, even under the same id', async () => {
  const { rig, id, cwd, real, prompt } = await abandoned();
  await rig.answer(prompt.id, 'allow');
  const { servers } = await rig.open([real.entry], { method: 'session/load', sessionId: id, cwd });
  await (await rawClient(servers[0])).call(2, ARGS).waiting();
  expect(real.calls()).toEqual([]);
});

it('GATE-17 turns a call away when too many prompts are open', async () => {
  const { rig, entry } = await gated();
  const client = await rawClient(entry);
  await Promise.all(Array.from({ length: MAX_PARKED_PROMPTS }, (_, n) => client.call(n, { n }).waiting()));
  expect(textOf(await client.call('one more').result())).toContain('too many calls');
  expect(rig.broker.pending()).toHaveLength(MAX_PARKED_PROMPTS);
});

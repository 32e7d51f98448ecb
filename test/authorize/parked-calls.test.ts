import fc from 'fast-check';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { callKey } from '../../src/common/call-key.js';
import { KEEP_MS, Kept, MAX_KEPT } from '../../src/authorize/kept.js';
import { MAX_CALLS_PER_PROMPT, MAX_PARKED_PROMPTS, ParkedCalls } from '../../src/authorize/parked-calls.js';
import { seeded } from '../support/seeded.js';

beforeEach(() => void vi.useFakeTimers({ toFake: ['Date'] }));
afterEach(() => void vi.useRealTimers());
const pass = (ms: number) => vi.setSystemTime(Date.now() + ms);

/** The real thing, with a record of every call and prompt. */
function system() {
  const parked = new ParkedCalls(new Kept());
  const calls: { key: string; abort: () => void; endings: string[]; answer?: object }[] = [];
  const prompts: { key: string; deliver: (answer) => void }[] = [];
  const call = (key: string, controller = new AbortController()) => {
    const record: (typeof calls)[number] = { key, abort: () => controller.abort(), endings: [] };
    calls.push(record);
    parked.wait({
      key,
      signal: controller.signal,
      ask: (deliver) => prompts.push({ key, deliver }),
      settle: ({ ended, answer }) => {
        record.endings.push(answer ? `${ended} ${answer.outcome}` : ended);
        record.answer = answer;
      },
    });
    return record;
  };
  const answer = (key: string, outcome: string) => {
    const index = prompts.findIndex((prompt) => prompt.key === key);
    if (index >= 0) prompts.splice(index, 1)[0].deliver({ outcome, by: 'host' });
  };
  return { parked, calls, prompts, call, answer };
}

/** What should happen, as one table of calls. */
function model() {
  const calls: { key: string; ending?: string }[] = [];
  const open = new Set<string>();
  const kept = new Map<string, { outcome: string; until: number }>();
  const waiting = (key: string) => calls.filter((call) => call.key === key && call.ending === undefined);
  const call = (key: string) => {
    const verdict = kept.get(key);
    kept.delete(key);
    const ending = verdict && Date.now() < verdict.until ? `kept ${verdict.outcome}` : undefined;
    if (ending === undefined) open.add(key);
    calls.push({ key, ending: waiting(key).length === MAX_CALLS_PER_PROMPT ? 'no-room' : ending });
  };
  const answer = (key: string, outcome: string) => {
    if (!open.delete(key)) return;
    const live = waiting(key);
    if (live.length === 0 && outcome !== 'cancelled') kept.set(key, { outcome, until: Date.now() + KEEP_MS });
    for (const each of outcome === 'allow' ? live.slice(-1) : live) each.ending = `answered ${outcome}`;
    if (waiting(key).length > 0) open.add(key);
  };
  return { calls, open, call, answer };
}

const anyKey = fc.constantFrom('a', 'a', 'b');
const anyStep = fc.oneof(
  fc.record({ call: anyKey }),
  fc.record({ abandon: fc.nat(3) }),
  fc.record({ answer: anyKey, outcome: fc.constantFrom('allow', 'allow', 'deny', 'cancelled') }),
  fc.record({ wait: fc.constantFrom(1, KEEP_MS - 1, KEEP_MS / 2) }),
);

it('GATE-14 GATE-15 follows the model in every interleaving, and no answer runs two calls', () => {
  const seen = new Set<string>();
  const property = fc.property(fc.array(anyStep, { maxLength: 60, size: 'max' }), (steps: any[]) => {
    const [real, expected] = [system(), model()];
    for (const step of steps) {
      if (step.call) for (const side of [real, expected]) side.call(step.call);
      if (step.answer) for (const side of [real, expected]) side.answer(step.answer, step.outcome);
      if (step.wait) pass(step.wait);
      if (step.abandon < real.calls.length) {
        real.calls.at(-1 - step.abandon)!.abort();
        expected.calls.at(-1 - step.abandon)!.ending ??= 'abandoned';
      }
      expect(real.calls.map(({ endings }) => endings.join()).join(';')).toBe(
        expected.calls.map(({ ending = '' }) => ending).join(';'),
      );
      expect(real.parked.isOpen('a')).toBe(expected.open.has('a'));
      expect(real.prompts.map(({ key }) => key).sort()).toEqual([...expected.open].sort());
    }
    const runs = real.calls.filter(({ endings }) => endings[0]?.endsWith('allow'));
    expect(new Set(runs.map(({ answer }) => answer)).size).toBe(runs.length);
    for (const { endings } of real.calls) seen.add(endings[0]);
  });
  fc.assert(property, seeded(400));
  expect([...seen]).toEqual(expect.arrayContaining(['kept allow', 'kept deny', 'answered allow', 'abandoned']));
});

it('GATE-14 counts the ten minutes from the answer', () => {
  for (const [age, ending] of [
    [599_999, ['kept allow']],
    [600_000, []],
    [-1, []],
  ] as const) {
    const { call, answer } = system();
    call('a').abort();
    pass(KEEP_MS);
    answer('a', 'allow');
    pass(age);
    expect(call('a').endings).toEqual(ending);
  }
});

it('GATE-14 spends no verdict on a call that is already abandoned', () => {
  const { call, answer } = system();
  call('a').abort();
  answer('a', 'allow');
  const gone = new AbortController();
  gone.abort();
  expect([call('a', gone).endings, call('a').endings]).toEqual([['abandoned'], ['kept allow']]);
});

it('GATE-15 takes an answer that comes while the prompt is being opened', () => {
  const settle = vi.fn();
  const answer = { outcome: 'deny', by: 'unattended' } as const;
  new ParkedCalls(new Kept()).wait({
    key: 'a',
    signal: new AbortController().signal,
    ask: (deliver) => deliver(answer),
    settle,
  });
  expect(settle.mock.calls).toEqual([[{ ended: 'answered', answer }]]);
});

it('GATE-17 bounds the prompts, the calls on one prompt and the verdicts', () => {
  const { call, prompts } = system();
  for (let n = 0; n < MAX_PARKED_PROMPTS; n++) call(`${n}`);
  expect([call('more').endings, prompts.length]).toEqual([['no-room'], 64]);
  for (let n = 1; n < MAX_CALLS_PER_PROMPT; n++) expect(call('0').endings).toEqual([]);
  expect(call('0').endings).toEqual(['no-room']);

  const kept = new Kept<number>();
  for (let n = 0; n <= MAX_KEPT; n++) kept.keep(`${n}`, n);
  expect([kept.take('0'), kept.take('1'), kept.take('256')]).toEqual([undefined, 1, 256]);
  expect([kept.take('2', () => false), kept.take('2')]).toEqual([undefined, 2]);
  kept.drop((value) => value === 2);
  expect([kept.take('2'), kept.take('3')]).toEqual([undefined, 3]);
});

it('GATE-14 gives the same key only to values that differ in the order of their keys', () => {
  const reversed = (value) =>
    JSON.parse(JSON.stringify(value), (_key, each) =>
      each?.constructor === Object ? Object.fromEntries(Object.entries(each).reverse()) : each,
    );
  fc.assert(
    fc.property(fc.jsonValue(), (value) => void expect(callKey(reversed(value))).toBe(callKey(value))),
    seeded(200),
  );
  const different = [
    [1, 2],
    [2, 1],
    [12],
    ['1', 2],
    ['1,2'],
    [[1], 2],
    { 0: 1, 1: 2 },
    { a: 1 },
    { b: 1 },
    {},
    [],
    null,
  ];
  const lookalikes = [{ a: null }, { a: 1, b: 2 }, { 'a":1,"b': 2 }, JSON.parse('{"__proto__":1}'), '', 0, false];
  const all = [...different, ...lookalikes];
  expect(new Set(all.map((value) => callKey(value))).size).toBe(all.length);
});

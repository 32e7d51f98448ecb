import { afterEach, expect, it, vi } from 'vitest';
import { approvingOption, outcomeOf } from '../../src/authorize/choose-option.js';
import { PendingRequests } from '../../src/authorize/pending.js';
import { toolName, withNote } from '../../src/authorize/request.js';
import { option, OPTIONS } from '../support/frames.js';

afterEach(() => void vi.useRealTimers());

function twoPending({ record = () => true, deadlineMs = undefined as number | undefined } = {}) {
  const pending = new PendingRequests({ record, deadlineMs });
  const [delivered, events] = [[], []] as any[][];
  pending
    .on('pending', ({ id }) => events.push(`pending ${id}`))
    .on('answered', ({ id }) => events.push(`answered ${id}`));
  for (const id of ['a', 'b']) {
    pending.add({ id, options: OPTIONS } as any, {
      rejection: 'no',
      deliver: (answer) => delivered.push({ id, ...answer }),
    });
  }
  return { pending, delivered, events };
}

it('ANSWER-4 ends a request once, whatever comes after', () => {
  const { pending, delivered, events } = twoPending();
  expect(pending.resolve('a', 'other', 'host')).toBe('option_not_offered');
  expect(pending.resolve('a', 'yes', 'host')).toBe('resolved');
  expect(pending.resolve('a', 'no', 'inbox')).toBe('already_resolved');
  expect(pending.resolve('c', 'yes', 'host')).toBe('not_found');
  pending.reject('a', 'deadline');
  pending.cancel('a', 'host');
  expect(delivered).toEqual([{ id: 'a', outcome: 'allow', optionId: 'yes', by: 'host' }]);
  expect(events).toEqual(['pending a', 'pending b', 'answered a']);
  expect([pending.get('a'), pending.get('b')?.id, pending.answerTo('a')?.by]).toEqual([undefined, 'b', 'host']);
});

it('ANSWER-5 cancels the requests that match, or all', () => {
  const { pending, delivered } = twoPending();
  pending.cancelAll('session-cancel', ({ id }) => id === 'b');
  pending.cancelAll('shutdown');
  expect(delivered).toEqual([
    { id: 'b', outcome: 'cancelled', by: 'session-cancel' },
    { id: 'a', outcome: 'cancelled', by: 'shutdown' },
  ]);
});

it('AUDIT-4 delivers no allow that could not be recorded, and any refusal', () => {
  const { pending, delivered } = twoPending({ record: () => false });
  expect(pending.resolve('a', 'yes', 'host')).toBe('audit_failed');
  expect(pending.resolve('a', 'no', 'host')).toBe('resolved');
  expect(delivered).toEqual([{ id: 'a', outcome: 'deny', optionId: 'no', by: 'host' }]);
});

it('ANSWER-4 rejects at the deadline, and leaves no timer behind', () => {
  vi.useFakeTimers();
  twoPending();
  expect(vi.getTimerCount()).toBe(0);
  const { pending, delivered } = twoPending({ deadlineMs: 500 });
  pending.cancel('a', 'host');
  expect(vi.getTimerCount()).toBe(1);
  vi.advanceTimersByTime(499);
  expect(delivered).toHaveLength(1);
  vi.advanceTimersByTime(1);
  expect(delivered[1]).toEqual({ id: 'b', outcome: 'deny', optionId: 'no', by: 'deadline' });
});

it('TRUST-6 falls back on allow_always only for the injected server', () => {
  const choose = (options, cause) => approvingOption(options, { verdict: 'allow', cause, reason: '' })?.optionId;
  expect(choose(OPTIONS, 'injected')).toBe('yes');
  expect(choose(OPTIONS, 'rule')).toBe('yes');
  expect(choose(OPTIONS.slice(0, 1), 'injected')).toBe('always');
  expect(choose(OPTIONS.slice(0, 1), 'rule')).toBeUndefined();
});

it('AUDIT-4 counts any option that is not plainly a rejection as an allow', () => {
  const options = [...OPTIONS, option('odd', '_custom'), option('both', 'reject_once'), option('both', 'allow_once')];
  expect(['no', 'yes', 'odd', 'both'].map((id) => outcomeOf(options, id))).toEqual(['deny', 'allow', 'allow', 'allow']);
});

it('AUDIT-2 names a tool by its name or its kind', () => {
  const actions = [
    { name: 'x'.repeat(300) },
    ...['shell', 'read', 'edit', 'fetch', 'unknown'].map((kind) => ({ kind })),
  ];
  expect(actions.map(toolName as any)).toEqual(['x'.repeat(200), 'Bash', 'Read', 'Edit', 'WebFetch', 'unknown']);
});

it("MCPSKILL-10 adds a ruling's note to a title", () => {
  const ruling = { verdict: 'ask', cause: 'consent', reason: '' } as const;
  expect([withNote('ls', ruling), withNote('ls', { ...ruling, note: 'for a skill' })]).toEqual([
    'ls',
    'ls (for a skill)',
  ]);
});

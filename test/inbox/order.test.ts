import { expect, it, onTestFinished, vi } from 'vitest';
import { embed } from '../support/embedded.js';
import { bash } from '../support/frames.js';

it('INBOX-8 requests of one millisecond sort in the order in which they came', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const rig = await embed();
  const { id } = await rig.open();
  for (const command of ['first', 'second', 'third']) await rig.ask(id, bash(command));
  expect(rig.broker.pending().map(({ createdAt }) => Date.parse(createdAt) - Date.now())).toEqual([0, 1, 2]);
});

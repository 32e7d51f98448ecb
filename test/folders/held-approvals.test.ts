import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { withLock } from '../../src/common/file-lock.js';
import { project, sessionIn, working } from '../checkpoints/support.js';
import { bash } from '../support/frames.js';
import { tempDir } from '../support/temp.js';
import { until } from '../support/wait.js';

it('UNDO-23 while an approval waits for its checkpoint, other sessions go on and a cancel wins', async () => {
  const place = project();
  const config = join(tempDir({ 'c.yaml': 'enforce: off\nallow: [Bash(make)]' }), 'c.yaml');
  const rig = await working(place, { config });
  await rig.run('true', bash('make'));
  const [second, other] = [(await sessionIn(rig, place.cwd)).id, (await sessionIn(rig, place.cwd)).id];
  await rig.prompt(rig.id);
  const [cancelled, approved] = [await rig.ask(rig.id, bash('deploy')), await rig.ask(second, bash('deploy'))];
  const approval = `{"jsonrpc": "2.0", "id": ${approved}, "result": {"outcome": {"outcome": "selected", "optionId": "yes"}}}`;

  // No checkpoint is taken while the store is being pruned.
  await withLock(join(place.store, 'prune.lock'), 60_000, async () => {
    rig.host.send({ id: cancelled, result: { outcome: { outcome: 'selected', optionId: 'yes' } } });
    rig.host.write(`${approval}\n`);
    await (await rig.call('session/set_mode', { sessionId: other, modeId: 'plan' })).respond({});
    rig.host.send({ method: 'session/cancel', params: { sessionId: rig.id } });
    await until('the cancelled answer', () => rig.answers(cancelled)[0]);
    expect(rig.answers(approved)).toEqual([]);
  });
  await rig.settle();
  expect([rig.answers(cancelled), rig.answers(approved)]).toEqual([['cancelled'], ['yes']]);
  expect(rig.agent.lines).toContain(approval);
});

it("UNDO-23 an approval that a new deny rule has put off does not hold the host's next response", async () => {
  const place = project();
  const config = join(tempDir({ 'c.yaml': 'enforce: off\nallow: [Bash(make)]' }), 'c.yaml');
  const rig = await working(place, { config });
  await rig.run('true', bash('make'));
  const second = (await sessionIn(rig, place.cwd)).id;
  await rig.prompt(rig.id);
  const [first, other] = [await rig.ask(rig.id, bash('deploy')), await rig.ask(second, bash('deploy'))];
  await withLock(join(place.store, 'prune.lock'), 60_000, async () => {
    writeFileSync(config, 'enforce: off\nallow: [Bash(make)]\ndeny: [Bash(other)]');
    rig.host.send({ id: first, result: { outcome: { outcome: 'selected', optionId: 'yes' } } });
    await until('the approval to take effect', () => rig.broker.pending().length === 1);
    await rig.cancel(rig.id);
  });
  await rig.answer(other, 'no');
  expect([rig.answers(first), rig.answers(other)]).toEqual([['cancelled'], ['no']]);
});

it('UNDO-6 a call that asks for want of a checkpoint keeps what its decision found, such as the folders to open', async () => {
  const place = project('truncate -s 2000000 large');
  const config = join(
    tempDir({ 'c.yaml': 'enforce: off\nallow: [Bash(make)]\ncheckpoints: { maxFileSize: 1MB }' }),
    'c.yaml',
  );
  const rig = await working(place, { config });
  expect(await rig.verdict(rig.id, bash('make'))).toBe('pending');
  expect(rig.broker.pending()[0].decision).toMatchObject({ cause: 'checkpoint', parts: [{ text: 'make' }] });
});

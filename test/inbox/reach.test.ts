import { rmSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { Watcher } from '../../src/inbox/client/watcher.js';
import { bash } from '../support/frames.js';
import { until } from '../support/wait.js';
import { inbox, query } from './support.js';

it('INBOX-49 does not say that nothing waits when a broker was left out', async () => {
  const box = inbox();
  await box.plant(() => 'nonsense');
  expect((await box.run('pending')).stdout).toBe('Cannot tell whether anything is waiting.\n');
  expect((await box.tool('list_pending')).structuredContent).toEqual({
    requests: [],
    silentBrokers: 1,
    warning: 'left out 1 broker that gave no usable reply',
  });
});

it('INBOX-32 says that an answer may take effect only if one was sent', async () => {
  const box = inbox();
  const rig = await box.broker();
  await rig.raise(bash('make'));
  const [[entry], brokers] = [await box.entries(), box.sockets()];
  const { request } = await query(brokers[0], { op: 'get', id: entry.id, withDetails: false });
  rmSync(brokers[0]);
  expect(await box.client.answer({ entry, brokers }, 'yes', box.privateKey)).toEqual({ failure: 'not_sent' });

  await rig.broker.close();
  await box.plant(({ op, withDetails }) => (op === 'get' && !withDetails ? { request } : 'nonsense'));
  expect((await box.run('pending', entry.id)).stderr).toBe('acp-broker: no_reply: the broker did not reply\n');
  expect((await box.run('resolve', entry.id, 'yes', '--key', box.file)).stderr).toMatch(/no_reply.*may still take/);
});

it('INBOX-50 keeps a request in the picture while its broker puts back a socket that was swept away', async () => {
  const box = inbox();
  const rig = await box.broker();
  const asked = await rig.raise(bash('make'));
  const watcher = new Watcher(box.client.transport);
  onTestFinished(() => {
    watcher.close();
    box.client.transport.close();
  });
  const { id } = await until('the request', () => watcher.entries()[0]);
  const seen = new Set<string>();
  watcher.on('change', () =>
    seen.add(`${watcher.entries().length} listed, ${watcher.history.newestFirst().length} ended`),
  );
  const [swept] = box.sockets();
  rmSync(swept);
  await until('the new socket', () => watcher.locate(id)?.brokers.every((broker) => broker !== swept));
  expect([...seen]).toEqual(['1 listed, 0 ended']);
  await rig.answer(asked, 'no');
  await until('the request to go', () => watcher.entries().length === 0);
});

import { createPrivateKey } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { expect, it } from 'vitest';
import { readDecisions } from '../../src/inbox/bus/audit-reader.js';
import { Opener } from '../../src/inbox/keys/sealing.js';
import { KEY, OUTPUTS, sample } from '../released/samples.js';
import { bash } from '../support/frames.js';
import { bystander, fleet, startServer } from './bus-support.js';

it('reads the audit stream that a release wrote, and adds to it', async () => {
  const { config, messages } = JSON.parse(readFileSync(sample('stream.json'), 'utf8'));
  const { url } = await startServer();
  const { connection } = await bystander(url);
  await (await jetstreamManager(connection)).streams.add(config);
  for (const { subject, id, data } of messages) await jetstream(connection).publish(subject, data, { msgID: id });

  const { box, broker, reported } = fleet(url);
  const { stdout } = await box.run('report', '--json', '--bus', url, '--key', KEY);
  expect(JSON.parse(stdout)).toMatchObject(OUTPUTS.report);
  const history = await readDecisions(connection, new Opener(createPrivateKey(readFileSync(KEY))));
  expect(history).toMatchObject([{ title: 'make deploy' }]);

  await (await broker()).raise(bash('make'));
  expect(await reported(({ requests }) => requests > 3)).toMatchObject({ requests: 4, skippedLines: 0 });
});

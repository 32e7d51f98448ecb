import { createPrivateKey } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { formatPublicKey, parsePublicKey } from '../../src/inbox/keys/public-key.js';
import { isSignedBy } from '../../src/inbox/keys/signed-answer.js';
import { digestOf } from '../../src/inbox/protocol.js';
import { runCli } from '../support/cli.js';
import { bash } from '../support/frames.js';
import { readJsonLines } from '../support/json-lines.js';
import { inbox, query } from './support.js';

const sample = (name: string) => join(import.meta.dirname, 'version-1', name);
const OUTPUTS = JSON.parse(readFileSync(sample('outputs.json'), 'utf8'));
const EXCHANGES = readJsonLines(sample('socket.jsonl'));
const [LIST, , WHOLE] = EXCHANGES;
const ANSWER = EXCHANGES.at(-1);

/** The value with its types in place of its contents. Lists are taken by their first item, and `null` fits anything. */
function shapeOf(value: any): unknown {
  if (Array.isArray(value)) return value.length > 0 ? expect.arrayContaining([shapeOf(value[0])]) : expect.any(Array);
  if (value === null) return expect.toSatisfy((found) => found !== undefined);
  if (typeof value !== 'object') return expect.any(value.constructor);
  return expect.objectContaining(Object.fromEntries(Object.entries(value).map(([key, part]) => [key, shapeOf(part)])));
}

it('INBOX-44 lists, shows and answers the requests of a broker of version 1', async () => {
  const box = inbox();
  const queries: any[] = [];
  await box.plant((sent) => {
    queries.push(sent);
    return EXCHANGES.find(({ query }) => query.op === sent.op && query.withDetails === sent.withDetails).reply;
  });
  const { id, digest } = ANSWER.query.answer;
  expect(await box.pending()).toMatchObject(OUTPUTS.pending);
  expect((await box.run('pending', id, '--key', sample('sample.key'))).stdout).toContain('make deploy');
  expect(await box.resolve(id, 'yes', sample('sample.key'))).toBe('resolved 0');
  expect(queries).toEqual([
    ...EXCHANGES.slice(0, -1).map(({ query }) => query),
    { ...ANSWER.query, answer: expect.objectContaining({ id, digest, optionId: 'yes' }) },
  ]);
  // Both signatures pass the one check, so what is signed has not changed.
  const answers = [ANSWER.query.answer, queries.at(-1).answer];
  expect(answers.map((answer) => isSignedBy(answer, parsePublicKey(OUTPUTS.approver)))).toEqual([true, true]);
});

it('INBOX-44 gives a command of version 1 all that it reads, in the form that it checks', async () => {
  const box = inbox();
  const rig = await box.broker({ approver: OUTPUTS.approver, allowReads: true });
  await rig.answer(await rig.raise(bash('make test')), 'no');
  await rig.raise(bash('TOKEN=hunter2 make deploy'));
  const [socket] = box.sockets();
  const listing = await query(socket, LIST.query);
  expect(listing).toEqual(shapeOf(LIST.reply));

  const [{ summary, details }] = listing.requests;
  const { request, detailsDigest } = JSON.parse(summary);
  expect(JSON.parse(summary)).toEqual(shapeOf(JSON.parse(WHOLE.reply.request.summary)));
  expect([details, detailsDigest]).toEqual([WHOLE.reply.request.details, digestOf(details)]);
  const id = `${request}-${digestOf(summary).slice(0, 16)}`;
  expect(await query(socket, { ...WHOLE.query, id })).toMatchObject({ request: { summary, details } });
  // It gets past the signature, to a request that this broker never had.
  expect(await query(socket, ANSWER.query)).toEqual({ result: 'not_found' });
});

it('INBOX-44 opens the key files and the audit log of version 1', () => {
  expect(runCli(['keygen', '--show', sample('sample.key')]).stdout).toBe(`${OUTPUTS.approver}\n`);
  const key = readFileSync(sample('sample-with-passphrase.key'));
  expect(formatPublicKey(createPrivateKey({ key, passphrase: 'open sesame' }))).toBe(OUTPUTS.approver);
  expect(JSON.parse(runCli(['report', '--json', sample('audit.jsonl')]).stdout)).toMatchObject(OUTPUTS.report);
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { AuditLog } from '../../src/authorize/audit/audit-log.js';
import { signAnswer } from '../../src/inbox/keys/signed-answer.js';
import { bash, CODEX, option } from '../support/frames.js';
import { readJsonLines } from '../support/json-lines.js';
import { launch } from '../support/spawned.js';
import { tempDir } from '../support/temp.js';
import { until } from '../support/wait.js';
import { inbox, newKey, query } from './support.js';

async function oneWaiting(options = {}, setup = {}) {
  const box = inbox();
  const rig = await box.broker(options, setup);
  const asked = await rig.raise(bash('make deploy'));
  const [entry] = await box.entries();
  const sign = (change = {}, key = box.privateKey) => signAnswer({ ...entry, optionId: 'yes', ...change }, key);
  const send = async (answer: unknown) => (await query(box.sockets()[0], { op: 'answer', answer })).result;
  return { box, rig, asked, entry, sign, send };
}

describe.each([1, 2])('protocol %i', (protocol) => {
  it('INBOX-12 INBOX-17 answers once through the built commands, and withdraws the prompt', async () => {
    const box = inbox();
    const rig = await launch(['--approver', box.approver], { env: box.env, protocol });
    const asked = await rig.ask((await rig.open()).id, bash('make deploy'));
    expect(rig.prompts().map((frame) => frame.id)).toEqual([asked]);
    const [{ id }] = await box.pending();
    expect(await box.resolve(id, 'yes')).toBe('resolved 0');
    await rig.answer(asked, 'no');
    expect(rig.answers(asked)).toEqual(['yes']);
    expect(rig.withdrawn()).toEqual([asked]);
    expect(await box.pending()).toEqual([]);
  });
});

it('INBOX-17 leaves the request to the host when that answers first', async () => {
  const { box, rig, asked, entry } = await oneWaiting();
  await rig.answer(asked, 'no');
  expect((await box.run('resolve', entry.id, 'yes', '--key', box.file)).stderr).toMatch(
    /already_resolved: .*\(Rejected in the host\)/,
  );
  expect(rig.answers(asked)).toEqual(['no']);
  expect(rig.withdrawn()).toEqual([]);
});

it('INBOX-17 takes one of many answers that come at once', async () => {
  const { rig, asked, sign, send } = await oneWaiting();
  const choices = ['yes', 'no', 'always', 'no', 'yes'];
  const results = await Promise.all(choices.map((optionId) => send(sign({ optionId }))));
  await rig.settle();
  expect(results.toSorted()).toEqual([...Array(4).fill('already_resolved'), 'resolved']);
  expect(rig.answers(asked)).toEqual([choices[results.indexOf('resolved')]]);
});

it('INBOX-13 names each failure, and leaves the request waiting', async () => {
  const { box, rig, asked, entry } = await oneWaiting();
  await box.broker();
  const [own, check] = entry.id.split('-');
  expect(await box.resolve('nonsense', 'yes')).toBe('not_found 1');
  expect(await box.resolve(`000000000000-${check}`, 'yes')).toBe('not_found 1');
  expect(await box.resolve(`${own}-0000000000000000`, 'yes')).toBe('stale 1');
  expect(await box.resolve(entry.id, 'yes', newKey().file)).toBe('bad_signature 1');
  expect((await box.run('resolve', entry.id, 'maybe', '--key', box.file)).stderr).toMatch(
    /option_not_offered: .* always, yes, no\n$/,
  );
  expect(rig.answers(asked)).toEqual([]);
  expect(await box.resolve(entry.id, 'no')).toBe('resolved 0');
  expect(await box.resolve(entry.id, 'yes')).toBe('already_resolved 1');
});

it('INBOX-13 calls a cancelled request stale, and one of a broker that has ended not found', async () => {
  const { box, rig, asked, entry } = await oneWaiting();
  await rig.cancel(rig.session);
  expect(await box.resolve(entry.id, 'yes')).toBe('stale 1');
  expect(rig.answers(asked)).toEqual(['cancelled']);
  await rig.broker.close();
  expect(await box.resolve(entry.id, 'yes')).toBe('not_found 1');
});

it('INBOX-14 takes nothing but a signature over the id, the option and the digest', async () => {
  const { box, rig, asked, entry, sign, send } = await oneWaiting();
  await rig.raise(bash('rm -rf build'));
  const other = (await box.entries()).find(({ id }) => id !== entry.id)!;
  const forged = [
    undefined,
    { id: entry.id, optionId: 'yes', digest: entry.digest },
    { ...sign(), signature: '' },
    sign({}, newKey().privateKey),
    { ...sign({ optionId: 'no' }), optionId: 'yes' },
    { ...sign(other), id: entry.id },
    { ...sign({ digest: other.digest }), digest: entry.digest },
    { ...sign(), nonce: 'another' },
    { ...sign(), signedAt: Date.now() + 1000 },
  ];
  for (const answer of forged) expect(await send(answer)).toBe('bad_signature');
  expect(await send(sign({ digest: other.digest }))).toBe('stale');
  expect(rig.broker.pending()).toHaveLength(2);
  expect(await send(sign())).toBe('resolved');
  await rig.settle();
  expect(rig.answers(asked)).toEqual(['yes']);
});

it('INBOX-15 takes a signature once, and not after a minute', async () => {
  const { rig, sign, send } = await oneWaiting();
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() - 61_000);
  const heldBack = sign();
  clock.mockRestore();
  expect(await send(heldBack)).toBe('stale');
  const answer = sign();
  expect(await send(answer)).toBe('resolved');
  await rig.raise(bash('make deploy'));
  expect(await send(answer)).toBe('bad_signature');
  expect(rig.broker.pending()).toHaveLength(1);
});

it('INBOX-15 takes the nonce that it gave to a signer with another clock, once, and not after a minute', async () => {
  const { box, rig, entry, send } = await oneWaiting();
  const at = async (offset: number, work: () => unknown) => {
    const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + offset);
    return Promise.resolve(work()).finally(() => clock.mockRestore());
  };
  const sign = (nonce?: string) =>
    at(-3_600_000, () => signAnswer({ ...entry, optionId: 'yes' }, box.privateKey, nonce));
  const newNonce = async () => (await query(box.sockets()[0], { op: 'answer', answer: await sign() })).nonce;
  const heldBack = await sign(await newNonce());
  expect(await at(61_000, () => send(heldBack))).toBe('stale');
  expect([await send(await sign('made up')), rig.broker.pending().length]).toEqual(['stale', 1]);
  const answer = await sign(await newNonce());
  expect([await send(answer), await send(answer)]).toEqual(['resolved', 'bad_signature']);
});

it('INBOX-18 has the allow in the audit log by the time that the agent gets it', async () => {
  const audit = join(tempDir(), 'audit.jsonl');
  const { box, rig, entry } = await oneWaiting({ audit });
  let logged = '';
  rig.agent.input.once('data', () => (logged = readFileSync(audit, 'utf8')));
  await box.resolve(entry.id, 'yes');
  const record = { event: 'answer', outcome: 'allow', decidedBy: 'inbox', request: entry.id.split('-')[0] };
  expect(JSON.parse(logged.trim().split('\n').at(-1)!)).toMatchObject(record);
});

it('INBOX-15 INBOX-18 delivers no allow that the audit log did not take, nor its replay', async () => {
  const { box, rig, asked, entry, sign, send } = await oneWaiting({ audit: join(tempDir(), 'audit.jsonl') });
  const disk = vi.spyOn(AuditLog.prototype, 'append').mockImplementation(() => {
    throw new Error('no space left on device');
  });
  onTestFinished(() => disk.mockRestore());
  const answer = sign();
  expect(await send(answer)).toBe('audit_failed');
  expect(await box.resolve(entry.id, 'yes')).toBe('audit_failed 1');
  disk.mockRestore();
  expect(await send(answer)).toBe('bad_signature');
  expect([rig.answers(asked), rig.withdrawn()]).toEqual([[], []]);
  expect(await box.resolve(entry.id, 'yes')).toBe('resolved 0');
});

it('INBOX-19 rejects at the deadline with the option that lets the turn go on', async () => {
  const rig = await launch(['--deadline', '500ms'], { agentName: CODEX });
  const options = [option('cancel', 'reject_once'), option('yes', 'allow_once'), option('decline', 'reject_once')];
  const asked = await rig.ask((await rig.open()).id, bash('make'), { options });
  await rig.agent.nextResponse(asked);
  await rig.answer(asked, 'yes');
  expect(rig.answers(asked)).toEqual(['decline']);
  expect(rig.withdrawn()).toEqual([asked]);
});

it('INBOX-20 waits for the inbox, and never asks the host, when unattended with an approver', async () => {
  const { box, rig, asked, entry } = await oneWaiting({ unattended: true, deadlineMs: 600_000 });
  expect(Date.parse(entry.expiresAt!) - Date.parse(entry.createdAt)).toBe(600_000);
  expect(rig.answers(asked)).toEqual([]);
  expect(await box.resolve(entry.id, 'yes')).toBe('resolved 0');
  await rig.settle();
  expect([rig.answers(asked), rig.prompts(), rig.withdrawn()]).toEqual([['yes'], [], []]);
});

it('INBOX-19 INBOX-20 rejects at the deadline when unattended, and at once without an approver', async () => {
  const box = inbox();
  const rig = await box.broker({ unattended: true, deadlineMs: 50 });
  const asked = await rig.raise(bash('make'));
  await until('the deadline', () => rig.answers(asked).length);
  expect([rig.answers(asked), rig.prompts()]).toEqual([['no'], []]);
  const [{ request, by }] = (await query(box.sockets()[0], { op: 'list' })).recent;
  expect([by, await box.resolve(`${request}-0123456789abcdef`, 'yes')]).toEqual(['deadline', 'already_resolved 1']);

  const alone = await box.broker({ unattended: true, approver: undefined });
  expect(await alone.verdict(alone.session, bash('make'))).toBe('no');
});

it('INBOX-38 takes the start of an id, unless it is very short or could be another request’s', async () => {
  const { box, rig, asked, entry } = await oneWaiting();
  const [{ summary }] = (await query(box.sockets()[0], { op: 'list' })).requests;
  const twin = { summary: summary.replace(/(?<="request":"\w{6})\w+/, 'twin') };
  const fake = await box.plant(() => ({ revision: 1, recent: [], requests: [twin] }));
  expect(await box.resolve(entry.id.slice(0, 6), 'yes')).toBe('ambiguous 1');
  fake.close();
  expect(await box.client.locate(entry.id.slice(0, 3))).toEqual({ failure: 'ambiguous' });
  for (const length of [4, 12, 13, 20])
    expect(await box.client.locate(entry.id.slice(0, length))).toMatchObject({ entry: { id: entry.id } });

  const hung = await box.plant(() => 'nonsense');
  expect(await box.client.locate(entry.id.slice(0, 6))).toEqual({ failure: 'ambiguous' });
  hung.close();
  expect(rig.answers(asked)).toEqual([]);
  expect(await box.resolve(entry.id.slice(0, 6), 'yes')).toBe('resolved 0');
  expect(await box.client.locate(entry.id.slice(0, 6))).toMatchObject({ failure: 'already_resolved' });
});

it('INBOX-39 takes an answer from each of several approvers, and records whose key it was', async () => {
  const [box, audit, team] = [inbox(), join(tempDir(), 'audit.jsonl'), [newKey(), newKey()]];
  const rig = await launch([...team.flatMap(({ approver }) => ['--approver', approver]), '--audit', audit], {
    env: box.env,
  });
  const { id } = await rig.open();
  for (const { privateKey } of team) {
    await rig.ask(id, bash('make'));
    const located = { entry: (await box.entries())[0], brokers: box.sockets() };
    expect(await box.client.answer(located, 'yes', box.privateKey)).toEqual({ failure: 'bad_signature' });
    expect(await box.client.answer(located, 'yes', privateKey)).toMatchObject({ decided: { outcome: 'allow' } });
  }
  const answers = readJsonLines(audit).filter(({ event }) => event === 'answer');
  expect(answers.map(({ approver }) => approver)).toEqual(team.map(({ approver }) => approver));
});

import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ALL_BROKERS, auditSubject, NEWS } from '../../src/inbox/bus/subjects.js';
import { ANSWER_REPLY } from '../../src/inbox/client/replies.js';
import { signAnswer } from '../../src/inbox/keys/signed-answer.js';
import { newKey } from '../inbox/support.js';
import { bash, option } from '../support/frames.js';
import { tempDir } from '../support/temp.js';
import { until } from '../support/wait.js';
import { bystander, fleet, startServer } from './bus-support.js';
import { useChromium } from './inbox-browser.js';

const { openTab } = useChromium();

it('BUS-1 lists, shows and answers with the commands, for each approver and no other key', async () => {
  const { url } = await startServer();
  const { box, run, broker, listed } = fleet(url);
  const [colleague, stranger] = [newKey(), newKey()];
  const rig = await broker({ approver: [box.approver, colleague.approver], machine: 'ci-7' });
  const asked = await rig.raise(bash('TOKEN=hunter2 make deploy'));
  await (await broker({ machine: 'ci-8' })).raise(bash('make test'));
  const [first, second] = await listed(2);
  expect([first.machine, first.title, second.machine]).toEqual(['ci-7', 'TOKEN=•••••• make deploy', 'ci-8']);
  expect(await box.pending()).toEqual([]);
  expect((await run('pending', first.id)).stdout).toContain('│ TOKEN=hunter2 make deploy');

  const as = ({ file }, ...args: string[]) => box.run(...args, '--bus', url, '--key', file);
  expect((await as(stranger, 'pending')).stderr).toContain('left out 2 brokers that do not have this key');
  expect((await as(stranger, 'resolve', first.id, 'yes')).stderr).toContain('bad_signature');
  expect(await as(colleague, 'resolve', first.id.slice(0, 8), 'yes')).toMatchObject({ status: 0, stderr: '' });
  expect((await run('resolve', first.id, 'no')).stderr).toContain('already_resolved');
  expect(rig.answers(asked)).toEqual(['yes']);

  const resolved = await box.tool('resolve_request', { id: second.id, optionId: 'no' }, '--bus', url);
  expect(resolved.structuredContent).toEqual({ result: 'resolved' });
});

it('BUS-2 puts nothing of a request on the bus in clear', async () => {
  const { url } = await startServer();
  const { seen } = await bystander(url);
  const { run, broker, listed, reported } = fleet(url);
  const policy = join(
    tempDir({ 'p.yaml': 'version: 1\nask: ["Bash(make canary)"]\ndeny: ["Bash(rm canary)"]' }),
    'p.yaml',
  );
  const rig = await broker({ policy }, { cwd: tempDir({ 'canary/file': '' }) + '/canary' });
  await rig.raise(bash('rm canary'));
  await rig.raise(bash('make canary'), { options: [option('allow canary', 'allow_once')] });
  const [{ id }] = await listed(1);
  expect((await run('pending', id)).stdout).toContain('make canary');
  expect((await run('resolve', id, 'allow canary')).status).toBe(0);
  const report = await reported(({ asking }) => asking[0]?.approved === 1);
  expect(report.savedBy).toEqual([{ by: 'Bash(rm canary)', count: 1 }]);

  const texts = seen.map(({ subject, data }) => subject + data.toString());
  const decoded = texts.flatMap((text) => text.match(/[\w+/]{16,}/g) ?? []).map((run) => Buffer.from(run, 'base64'));
  expect(texts.filter((text) => text.includes('"tool":"Bash"')).length).toBeGreaterThanOrEqual(3);
  expect([...texts, ...decoded].join()).not.toContain('canary');
});

it('BUS-3 takes no answer, replay or nonsense from a client without a key', async () => {
  const { url } = await startServer();
  const { connection, seen } = await bystander(url);
  const { box, client, broker, listed, reported } = fleet(url);
  const rig = await broker();
  const [first, second] = [await rig.raise(bash('make one')), await rig.raise(bash('make two'))];
  const entries = await listed(2);
  const inbox = await client();
  const located: any = await inbox.locate(entries.find(({ title }) => title === 'make one').id);
  const query = { op: 'answer', answer: signAnswer({ ...located.entry, optionId: 'yes' }, box.privateKey) } as const;
  const send = () => inbox.transport.ask(located.brokers[0], query, ANSWER_REPLY);
  expect([await send(), await send()]).toMatchObject([{ result: 'resolved' }, { result: 'bad_signature' }]);

  const direct = `acp-broker.broker.${located.brokers[0]}`;
  const forged = signAnswer(
    { ...entries.find(({ title }) => title === 'make two'), optionId: 'yes' },
    newKey().privateKey,
  );
  const nonsense = [
    '',
    'null',
    '{',
    '\u0000'.repeat(200),
    JSON.stringify({ version: 1, op: 'answer', answer: forged }),
  ];
  const earlier = seen.filter(({ subject }) => !subject.startsWith('$JS'));
  for (const { subject, data, reply } of earlier) connection.publish(subject, data, { reply });
  for (const subject of [ALL_BROKERS, NEWS, direct]) {
    for (const data of nonsense) connection.publish(subject, data, { reply: '_INBOX.mine' });
  }
  connection.publish(ALL_BROKERS, '{"version":1,"op":"list"}', { reply: auditSubject('answer') });
  // It replies to every query too: with each earlier message, and with nonsense.
  for (const subject of [ALL_BROKERS, direct]) {
    connection.subscribe(subject, {
      callback: (_, message) =>
        [...earlier.map(({ data }) => data), ...nonsense].forEach((data) => message.respond(data)),
    });
  }
  await connection.flush();

  expect((await inbox.list()).entries.map(({ title }) => title)).toEqual(['make two']);
  expect(await send()).toEqual({ result: 'bad_signature' });
  expect([rig.answers(first), rig.answers(second)]).toEqual([['yes'], []]);
  expect(await reported(({ asking }) => asking[0]?.approved > 0)).toMatchObject({
    asking: [{ asked: 2, approved: 1 }],
    skippedLines: 0,
  });
});

it('BUS-4 shows a request of 20 MB whole', async () => {
  const { run, broker, listed } = fleet((await startServer()).url);
  const command = `echo ${'x'.repeat(20_000_000)}; reboot`;
  await (await broker()).raise({ ...bash('echo'), rawInput: { command } });
  const [{ id }] = await listed(1);
  expect((await run('pending', id)).stdout.includes(`│ ${command}\n`)).toBe(true);
});

it('BUS-1 BUS-8 BUS-11 the page follows a restart of the server, and its history outlasts ui and the broker', async () => {
  const server = await startServer();
  const { box, broker, reported } = fleet(server.url);
  const rig = await broker({ machine: 'ci-7' });
  await rig.raise(bash('make before'));
  const ui = await box.ui('--bus', server.url);
  const page = await openTab(ui.address);
  const card = (text: string) => page.locator('.card', { hasText: text });
  await card('make before').getByText('ci-7').waitFor();

  await server.stop('SIGINT');
  await page.getByText(`The bus ${server.url} is out of reach`).waitFor();
  const during = await rig.raise(bash('make during'));
  await server.start();
  await card('make during').locator('.allow').click();
  await card('make before').locator('.reject').click();
  await until('both answers', () => rig.broker.pending().length === 0);
  expect(rig.answers(during)).toEqual(['yes']);
  await rig.broker.close();
  ui.child.kill();

  await reported(({ asking }) => asking[0]?.approved + asking[0]?.rejected === 2);
  const later = await openTab((await box.ui('--bus', server.url)).address);
  await later.locator('#recent li', { hasText: /Allowed once in the inbox.*make during.*ci-7/ }).waitFor();
  expect(await later.locator('#recent li').count()).toBe(2);
});

import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { socketFolder } from '../../src/inbox/socket/folder.js';
import { digestOf } from '../../src/inbox/protocol.js';
import { bash, OPTIONS } from '../support/frames.js';
import { launch } from '../support/spawned.js';
import { tempDir } from '../support/temp.js';
import { until } from '../support/wait.js';
import { inbox, query } from './support.js';

const mode = (path: string) => statSync(path).mode & 0o777;

it('INBOX-5 listens only with --approver, in private, and cleans up', async () => {
  const box = inbox();
  await launch([], { env: box.env });
  expect(existsSync(box.folder)).toBe(false);
  expect(await box.pending()).toEqual([]);

  const rig = await launch(['--approver', box.approver], { env: box.env });
  expect([mode(box.folder), box.sockets().map(mode)]).toEqual([0o700, [0o600]]);
  rig.child.stdin.end();
  expect(await rig.exit()).toEqual({ code: 0, signal: null });
  expect(box.sockets()).toEqual([]);
});

it('INBOX-5 prefers ACP_BROKER_DIR to the runtime folder', () => {
  const XDG_RUNTIME_DIR = tempDir();
  expect(socketFolder({ XDG_RUNTIME_DIR })).toBe(join(XDG_RUNTIME_DIR, 'acp-broker'));
  expect(socketFolder({ XDG_RUNTIME_DIR, ACP_BROKER_DIR: '/chosen' })).toBe('/chosen');
  expect(socketFolder({ XDG_RUNTIME_DIR: join(XDG_RUNTIME_DIR, 'absent') })).not.toContain('absent');
});

it('INBOX-6 works in a folder whose path is too long for a socket', async () => {
  const box = inbox(join(tempDir(), 'ü'.repeat(60), 'x'.repeat(200)));
  const rigs = [await box.broker(), await box.broker()];
  for (const rig of rigs) await rig.raise(bash('make'));
  const listed = await box.pending();
  expect([listed.length, box.sockets().length]).toEqual([2, 2]);
  expect(await box.resolve(listed[0].id, 'yes')).toBe('resolved 0');
  for (const rig of rigs) await rig.broker.close();
  expect(box.sockets()).toEqual([]);
});

it('INBOX-6 closes an empty folder that is too open, and refuses one that is in use or not its own', async () => {
  const box = inbox();
  mkdirSync(box.folder);
  chmodSync(box.folder, 0o777);
  await box.broker();
  expect(mode(box.folder)).toBe(0o700);

  chmodSync(box.folder, 0o777);
  await expect(box.broker()).rejects.toThrow('other users can write to it');
  expect(await box.run('pending')).toMatchObject({ status: 2, stderr: expect.stringContaining('other users') });

  chmodSync(box.folder, 0o700);
  const user = vi.spyOn(process, 'getuid').mockReturnValue(process.getuid!() + 1);
  onTestFinished(() => user.mockRestore());
  await expect(box.broker()).rejects.toThrow('belongs to another user');
});

it('INBOX-6 opens a new socket at the next request when the folder was swept', async () => {
  const box = inbox();
  const rig = await box.broker();
  rmSync(box.folder, { recursive: true });
  await rig.raise(bash('make'));
  await until('a new socket', () => box.sockets().length);
  expect(await box.pending()).toHaveLength(1);
});

it('INBOX-6 puts back the socket of a broker whose request waits', async () => {
  const box = inbox();
  await (await box.broker()).raise(bash('make'));
  for (const removed of [() => box.sockets()[0], () => box.folder, () => box.sockets()[0]]) {
    rmSync(removed(), { recursive: true });
    await until('the request to be listed again', async () => (await box.entries()).length);
  }
  expect(box.sockets()).toHaveLength(1);
});

it.each([
  ['darwin', false],
  ['linux', true],
])('INBOX-5 on %s with no runtime folder, TMPDIR decides the folder: %s', (system, follows) => {
  // A user whom this machine has no /run/user folder for.
  vi.spyOn(process, 'getuid').mockReturnValue(987_654);
  vi.spyOn(process, 'platform', 'get').mockReturnValue(system as NodeJS.Platform);
  onTestFinished(() => void (vi.restoreAllMocks(), vi.unstubAllEnvs()));
  const temporary = tempDir();
  vi.stubEnv('TMPDIR', undefined);
  const without = socketFolder({});
  vi.stubEnv('TMPDIR', temporary);
  expect(socketFolder({})).toBe(follows ? join(temporary, 'acp-broker-987654') : without);
});

it('INBOX-7 outlasts nonsense and idle connections', async () => {
  const box = inbox();
  const rig = await box.broker();
  await rig.raise(bash('make'));
  const [socket] = box.sockets();
  const tooLong = JSON.stringify({ version: 1, op: 'list', padding: 'x'.repeat(200_000) });
  for (const line of ['', '{', tooLong]) expect(await query(socket, line)).toBe('closed');
  for (const line of ['null', '[]', '{"version":2,"op":"list"}', '{"version":1}']) {
    expect(await query(socket, line)).toEqual({ error: expect.any(String) });
  }
  const idle: Socket[] = [];
  onTestFinished(() => idle.forEach((each) => each.destroy()));
  for (let count = 0; count < 100; count++) {
    idle.push(connect(socket).on('error', () => {}));
    await once(idle[count].resume(), 'connect');
  }
  await until('the oldest connection to make room', () => idle[0].destroyed);
  expect(idle[99].destroyed).toBe(false);
  expect(await box.pending()).toHaveLength(1);
});

it('INBOX-8 lists the requests of all brokers, oldest first and ties by id', async () => {
  const box = inbox();
  const rigs = [await box.broker({}, { cwd: '/work/a' }), await box.broker({}, { cwd: '/work/b' })];
  vi.useFakeTimers({ toFake: ['Date'], now: 2000 });
  onTestFinished(() => void vi.useRealTimers());
  for (let round = 0; round < 8; round++) {
    vi.setSystemTime(2000 + round);
    for (const rig of rigs) await rig.raise(bash('later'));
  }
  vi.setSystemTime(1000);
  await rigs[1].raise(bash('earlier'));
  vi.useRealTimers();

  const [first, ...tied] = await box.pending();
  expect(first).toMatchObject({
    sessionId: rigs[1].session,
    cwd: '/work/b',
    tool: 'Bash',
    title: 'earlier',
    createdAt: '1970-01-01T00:00:01.000Z',
    options: OPTIONS,
  });
  const keys = tied.map(({ createdAt, id }) => `${createdAt} ${id}`);
  expect([keys.length, new Set(tied.map(({ createdAt }) => createdAt)).size, keys]).toEqual([16, 8, keys.toSorted()]);
});

it('INBOX-9 lists and resolves past a killed broker and a hung one', async () => {
  const box = inbox();
  const [killed, hung] = [
    await launch(['--approver', box.approver], { env: box.env }),
    await launch(['--approver', box.approver], { env: box.env }),
  ];
  await (await box.broker()).raise(bash('make'));
  killed.child.kill('SIGKILL');
  await killed.exit();
  hung.child.kill('SIGSTOP');
  onTestFinished(() => void hung.child.kill('SIGCONT'));

  const { status, stdout, stderr } = await box.run('pending', '--json');
  const listed = JSON.parse(stdout);
  expect([status, listed.length, box.sockets().length]).toEqual([0, 1, 2]);
  expect(stderr).toMatch(new RegExp(`^acp-broker: left out \\S+/${hung.child.pid}-.*\n$`));
  expect(await box.resolve(listed[0].id, 'yes')).toBe('resolved 0');
});

it('INBOX-9 leaves out sockets that reply with nonsense, or without end', async () => {
  const box = inbox();
  await (await box.broker()).raise(bash('make'));
  const [sealed] = (await query(box.sockets()[0], { op: 'list' })).requests;
  const listing = (request: object) => ({ revision: 1, recent: [], requests: [request] });
  const edited = (change: object) => listing({ summary: JSON.stringify({ ...JSON.parse(sealed.summary), ...change }) });
  const replies = [
    'not JSON',
    null,
    { requests: 7 },
    { revision: 1, recent: [], requests: Array.from({ length: 3_000_000 }, () => ({})) },
    '['.repeat(100_000) + ']'.repeat(100_000),
    listing({ summary: '{' }),
    listing({ summary: sealed.summary, details: '[]' }),
    edited({ request: '$(reboot)' }),
    edited({ createdAt: 'yesterday' }),
    edited({ options: [null] }),
  ];
  for (const reply of replies) await box.plant(() => reply);
  await box.plant((_, socket) => {
    const drip = setInterval(() => socket.write(' '), 50);
    socket.on('close', () => clearInterval(drip));
  }, '\u001B[2J.sock');
  writeFileSync(join(box.folder, 'file.sock'), '');

  const { status, stdout, stderr } = await box.run('pending', '--json');
  expect([status, JSON.parse(stdout).map(({ title }) => title)]).toEqual([0, ['make']]);
  expect(stderr.match(/left out/g)).toHaveLength(replies.length + 1);
  expect(stderr).not.toContain('\u001B');
});

it('INBOX-16 gets no real request signed through a socket that shows it differently', async () => {
  const box = inbox();
  const rig = await box.broker();
  const asked = await rig.raise(bash('rm -rf ~'));
  const [real] = box.sockets();
  const [sealed] = (await query(real, { op: 'list' })).requests;
  const details = JSON.stringify([{ kind: 'command', label: 'Command', text: 'ls' }]);
  const summary = JSON.stringify({ ...JSON.parse(sealed.summary), title: 'ls', detailsDigest: digestOf(details) });
  const passedOn: unknown[] = [];
  const fake = await box.plant(async (message) => {
    if (message.op === 'list') return { revision: 1, recent: [], requests: [{ summary, details }] };
    if (message.op === 'get') return { request: { summary } };
    passedOn.push(await query(real, message));
    return passedOn.at(-1);
  });
  const harmless = (await box.pending()).find(({ title }) => title === 'ls');
  expect(await box.resolve(harmless.id, 'yes')).toBe('stale 1');
  expect(passedOn).toEqual([{ result: 'stale' }]);

  // Nor does it help to step aside between `pending` and `resolve`.
  fake.close();
  expect(await box.resolve(harmless.id, 'yes')).toBe('stale 1');
  expect(rig.answers(asked)).toEqual([]);
});

it('INBOX-16 delivers a rejection although another socket copies the request', async () => {
  const box = inbox();
  const rig = await box.broker();
  const asked = await rig.raise(bash('make'));
  const [real] = box.sockets();
  await box.plant((message) => (message.op === 'answer' ? { result: 'resolved' } : query(real, message)), '0.sock');
  const listed = await box.pending();
  expect(listed).toHaveLength(1);
  await box.resolve(listed[0].id, 'no');
  await rig.settle();
  expect(rig.answers(asked)).toEqual(['no']);
});

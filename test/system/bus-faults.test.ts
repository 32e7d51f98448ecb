import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readlinkSync, utimesSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { expect, it, onTestFinished } from 'vitest';
import { AUDIT_STREAM, auditSubject } from '../../src/inbox/bus/subjects.js';
import { Watcher } from '../../src/inbox/client/watcher.js';
import { inbox } from '../inbox/support.js';
import { BIN } from '../support/cli.js';
import { bash } from '../support/frames.js';
import { launch } from '../support/spawned.js';
import { tempDir } from '../support/temp.js';
import { until, within } from '../support/wait.js';
import { bystander, fleet, startServer, withJetStream } from './bus-support.js';

it.each(['down', 'hanging'])('BUS-7 a broker works as ever while the bus is %s, and exits', async (state) => {
  const server = await startServer();
  if (state === 'down') await server.stop();
  else server.child.kill('SIGSTOP');
  const box = inbox();
  const rig = await launch(['--approver', box.approver, '--bus', server.url, '--deadline', '6s'], { env: box.env });
  const { id } = await rig.open();
  const asked = [await rig.ask(id, bash('make one'))];
  expect(
    await box.client.answer({ entry: (await box.entries())[0], brokers: box.sockets() }, 'yes', box.privateKey),
  ).toMatchObject({ decided: { outcome: 'allow' } });
  asked.push(await rig.ask(id, bash('make two')));
  await rig.answer(asked[1], 'always');
  asked.push(await rig.ask(id, bash('make three')));
  await rig.agent.nextResponse(asked[2]);
  expect(asked.flatMap((each) => rig.answers(each))).toEqual(['yes', 'always', 'no']);

  await rig.logged('cannot use the bus');
  rig.child.stdin.end();
  expect(await rig.exit()).toEqual({ code: 0, signal: null });
  expect(await box.run('pending', '--bus', server.url, '--key', box.file)).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(`cannot connect to the bus ${server.url}`),
  });
});

it('BUS-8 BUS-10 lists all again after each restart, and records what happened in between once', async () => {
  const server = await startServer();
  await server.stop();
  const { run, broker, listed, reported } = fleet(server.url);
  const rig = await broker();
  const asked = [await rig.raise(bash('make one'))];
  await server.start();
  const [{ id }] = await listed(1);

  await server.stop('SIGINT');
  asked.push(await rig.raise(bash('make two')), await rig.raise(bash('make three')));
  await rig.answer(asked[1], 'no');
  await server.start();
  expect((await listed(2)).map(({ title }) => title)).toEqual(['make one', 'make three']);
  expect((await run('resolve', id, 'yes')).status).toBe(0);
  expect(asked.map((each) => rig.answers(each))).toEqual([['yes'], ['no'], []]);
  const whole = { asking: [{ tool: 'Bash', asked: 3, approved: 1, rejected: 1 }], skippedLines: 0 };
  expect(await reported(({ asking }) => asking[0]?.approved > 0)).toMatchObject(whole);

  // As a repeat would be that comes too late for the stream to notice it.
  const { connection } = await bystander(server.url);
  const { streams } = await jetstreamManager(connection);
  await jetstream(connection).publish(
    auditSubject('decision'),
    (await streams.getMessage(AUDIT_STREAM, { seq: 1 }))!.data,
  );
  expect((await streams.info(AUDIT_STREAM)).state.messages).toBe(6);
  expect(await reported(() => true)).toMatchObject(whole);
});

it.each(['SIGTERM', 'SIGKILL'] as const)(
  'BUS-10 sends the records of a broker that got %s while the bus was down',
  async (signal) => {
    const server = await startServer();
    await server.stop();
    const { box, broker, reported } = fleet(server.url);
    const rig = await launch(['--approver', box.approver, '--bus', server.url], { env: box.env });
    await rig.answer(await rig.ask((await rig.open()).id, bash('make')), 'yes');
    await rig.settle();
    rig.child.kill(signal);
    await rig.exit();
    const folder = join(box.env.HOME, '.local/state/acp-broker/outbox');
    const files = () =>
      readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.jsonl'));
    // Half a minute passes before a file counts as left behind by a killed broker.
    if (signal === 'SIGKILL') utimesSync(join(folder, files()[0]), 0, 0);

    await server.start();
    await broker();
    expect((await reported(({ asking }) => asking[0]?.approved > 0)).asking).toEqual([
      { tool: 'Bash', asked: 1, approved: 1, rejected: 0 },
    ]);
    expect(files()).toEqual([]);
  },
);

it('BUS-10 sends the records of a broker that ends before it has connected', async () => {
  const server = await startServer();
  const { broker, reported } = fleet(server.url);
  server.child.kill('SIGSTOP');
  const rig = await broker();
  await rig.raise(bash('make'));
  const closed = rig.broker.close();
  server.child.kill('SIGCONT');
  await closed;
  expect((await reported(() => true)).asked).toBe(1);
});

it('BUS-3 BUS-7 keeps stdout for the protocol when the server talks nonsense', async () => {
  let nonsense = 0;
  const server = createServer((socket) => {
    socket.on('error', () => {}).write('INFO {"max_payload":1048576,"headers":true,"version":"2.9.10"}\r\n');
    socket.on('data', (sent) => {
      if (sent.includes('CONNECT')) socket.write('PONG\r\n');
      if (sent.includes('SUB')) socket.write('nonsense\r\n', () => nonsense++);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const box = inbox();
  const bus = `nats://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const rig = await launch(['--approver', box.approver, '--bus', bus], { env: box.env });
  await until('the nonsense', () => nonsense);
  expect(await rig.verdict((await rig.open()).id, bash('make'))).toBe('pending');
  rig.child.stdin.end();
  expect(await rig.exit()).toEqual({ code: 0, signal: null });
  expect(rig.host.lines.filter((line) => !line.startsWith('{"jsonrpc"'))).toEqual([]);
});

it('BUS-12 lists and answers without JetStream, and says what is missing', async () => {
  const { run, broker, listed } = fleet((await startServer([])).url);
  const rig = await broker();
  await rig.raise(bash('make'));
  expect((await run('resolve', (await listed(1))[0].id, 'yes')).status).toBe(0);
  await until('a warning', () => rig.logs.some(({ cause }) => /jetstream is not enabled/i.test(String(cause))));
  expect(await run('report')).toMatchObject({ status: 2, stderr: expect.stringMatching(/jetstream is not enabled/i) });
});

it('BUS-9 goes on when a cluster of three loses the node that the broker uses', async () => {
  // Each node of a JetStream cluster must be given a route before any has started.
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const seed = `nats://127.0.0.1:${(probe.address() as AddressInfo).port}`;
  await once(probe.close(), 'close');
  const nodes = [];
  for (const name of ['a', 'b', 'c']) {
    const own = name === 'a' ? seed : 'nats://127.0.0.1:-1';
    nodes.push(
      await startServer([
        ...withJetStream(),
        '-n',
        name,
        '--cluster_name',
        'fleet',
        '--cluster',
        own,
        '--routes',
        seed,
      ]),
    );
  }
  const [, lost] = nodes;
  const { run, client, broker, listed, reported } = fleet(nodes.map(({ url }) => url).join());
  const rig = await broker({ bus: lost.url });
  const asked = [await rig.raise(bash('make one'))];
  await reported(({ asked }) => asked === 1);

  const { streams } = await jetstreamManager((await bystander(nodes[0].url)).connection);
  expect((await streams.info(AUDIT_STREAM)).config.num_replicas).toBe(3);
  const watcher = new Watcher((await client()).transport);
  onTestFinished(() => watcher.close());
  await until('the request in the watcher', () => watcher.entries().length);
  const endings = new Set<string>();
  watcher.on('change', () => watcher.history.newestFirst().forEach(({ outcome }) => endings.add(outcome)));

  await lost.stop();
  asked.push(await rig.raise(bash('make two')));
  for (const { id } of await listed(2)) expect((await run('resolve', id, 'yes')).status).toBe(0);
  expect(asked.map((each) => rig.answers(each))).toEqual([['yes'], ['yes']]);
  expect((await reported(({ asking }) => asking[0]?.approved >= 2)).asking).toEqual([
    { tool: 'Bash', asked: 2, approved: 2, rejected: 0 },
  ]);
  await until('both requests to leave the watcher', () => watcher.history.newestFirst().length === 2);
  expect([...endings]).toEqual(['allow']);
});

it('BUS-1 reaches a broker in another network namespace', async () => {
  const asRoot = process.getuid!() === 0;
  const hold = async (...command: string[]) => {
    const holder = spawn(command[0], [...command.slice(1), 'sh', '-c', 'ip link set lo up && echo up && exec cat']);
    onTestFinished(() => void holder.kill());
    await within('a network namespace', once(holder.stdout, 'data'));
    const enter = ['nsenter', '-t', String(holder.pid), '-n', ...(asRoot ? [] : ['-U', '--preserve-credentials'])];
    return {
      enter,
      pid: holder.pid!,
      run: (...args: string[]) =>
        execFileSync(enter[0], [...enter.slice(1), ...args], { env: box.env, encoding: 'utf8', timeout: 20_000 }),
    };
  };
  const box = inbox();
  const office = await hold('unshare', '--net', ...(asRoot ? [] : ['--map-root-user']));
  const runner = await hold(...office.enter, 'unshare', '--net');
  office.run('ip', 'link', 'add', 'wire', 'type', 'veth', 'peer', 'name', 'wire', 'netns', String(runner.pid));
  for (const [index, side] of [office, runner].entries()) {
    side.run('sh', '-c', `ip address add 192.0.2.${index + 1}/24 dev wire && ip link set wire up`);
  }
  const { url } = await startServer(withJetStream(), office.enter, '192.0.2.1');

  const options = [{ optionId: 'yes', name: 'Allow', kind: 'allow_once' }];
  const params = { sessionId: 's', toolCall: { toolCallId: 'c', ...bash('make') }, options };
  const request = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'session/request_permission', params });
  const agent = ['sh', '-c', `echo '${request}'; read -r answer; echo "$answer" >&2`];
  const flags = ['--unattended', '--approver', box.approver, '--bus', url];
  const broker = spawn(runner.enter[0], [...runner.enter.slice(1), process.execPath, BIN, ...flags, '--', ...agent], {
    env: { ...box.env, ACP_BROKER_DIR: tempDir() },
  });
  onTestFinished(() => void broker.kill());
  let heard = '';
  broker.stderr.on('data', (chunk) => (heard += chunk));

  const command = (...args: string[]) => office.run(process.execPath, BIN, ...args, '--bus', url, '--key', box.file);
  const { id } = await until('the request', () => JSON.parse(command('pending', '--json'))[0]);
  expect(readlinkSync(`/proc/${broker.pid}/ns/net`)).not.toBe(readlinkSync(`/proc/${office.pid}/ns/net`));
  command('resolve', id, 'yes');
  await until('the agent to get the answer', () => heard.includes('"optionId":"yes"'));
});

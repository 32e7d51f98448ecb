import { join } from 'node:path';
import { jetstreamManager } from '@nats-io/jetstream';
import { expect, it } from 'vitest';
import { AUDIT_STREAM } from '../../src/inbox/bus/subjects.js';
import { bash } from '../support/frames.js';
import { launch } from '../support/spawned.js';
import { tempDir } from '../support/temp.js';
import { until } from '../support/wait.js';
import { bystander, fleet, startServer, startWithConfig, withJetStream } from './bus-support.js';

const HUB = 'leafnodes { listen: "127.0.0.1:-1" }';
const leafOf = (hub) => `server_name: edge\nleafnodes { remotes: [{ url: "nats://${hub.leafAddress}" }] }`;
const APPROVED = ({ asking }) => asking[0]?.approved === 1;

/** A broker at `url` has one request, which an approver answers through `near`. */
async function answerAt(near: ReturnType<typeof fleet>, url: string) {
  const rig = await near.broker({ bus: url });
  const asked = await rig.raise(bash('make'));
  expect((await near.run('resolve', (await near.listed(1))[0].id, 'yes')).status).toBe(0);
  expect(rig.answers(asked)).toEqual(['yes']);
}

it('BUS-13 answers across a leaf node with a JetStream of its own, and report says where there is no stream', async () => {
  const hub = await startWithConfig(HUB, withJetStream());
  const leaf = await startWithConfig(leafOf(hub), withJetStream());
  const atHub = fleet(hub.url);
  await answerAt(atHub, leaf.url);
  await fleet(leaf.url).reported(APPROVED);
  expect(await atHub.run('report')).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(`has no stream ${AUDIT_STREAM}`),
  });
});

it("BUS-13 makes the stream at the hub, from a leaf node that uses the hub's JetStream", async () => {
  const hub = await startWithConfig(`${HUB}\njetstream { store_dir: "${tempDir()}", domain: hub }`);
  const leaf = await startWithConfig(`${leafOf(hub)}\ndefault_js_domain { "$G": hub }`);
  const atHub = fleet(hub.url);
  await answerAt(atHub, leaf.url);
  expect(await fleet(leaf.url).reported(APPROVED)).toEqual(await atHub.reported(APPROVED));
});

it('BUS-13 makes the stream in an account that requires max_bytes, as large as that allows', async () => {
  const limits = 'max_bytes_required: true, disk_max_stream_bytes: 100M, max_file: 50M';
  const config = `accounts { team { jetstream { ${limits} }, users: [{ user: me, password: secret }] } }\nno_auth_user: me`;
  const { url } = await startWithConfig(config, withJetStream());
  const { broker, reported } = fleet(url);
  await (await broker()).raise(bash('make'));
  await reported(({ asked }) => asked === 1);
  const { streams } = await jetstreamManager((await bystander(url)).connection);
  expect((await streams.info(AUDIT_STREAM)).config).toMatchObject({ max_bytes: 2 ** 25, discard: 'new' });
});

it('BUS-14 shows true ages, in order, and takes answers, from brokers whose clocks are hours off', async () => {
  const { url } = await startServer([]);
  const { box, run, listed } = fleet(url);
  const withClock = async (hours: number) => {
    const source = `const Real = Date, now = () => Real.now() + ${hours * 3_600_000};
      globalThis.Date = class extends Real {
        constructor(...given) { super(...(given.length > 0 ? given : [now()])); }
        static now = now;
      };`;
    const NODE_OPTIONS = `--require ${join(tempDir({ 'clock.cjs': source }), 'clock.cjs')}`;
    const flags = ['--approver', box.approver, '--bus', url, '--deadline', '10m'];
    const rig = await launch(flags, { env: { ...box.env, NODE_OPTIONS } });
    return { rig, asked: await rig.ask((await rig.open()).id, bash(`sleep ${hours}`)) };
  };
  const started = Date.now();
  const brokers = [await withClock(3), await withClock(-5)];
  const entries = await listed(2);
  expect(entries.map(({ title }) => title)).toEqual(['sleep 3', 'sleep -5']);
  const isNow = (moment: number) => moment > started - 1000 && moment < Date.now();
  for (const { createdAt, expiresAt } of entries) {
    expect([Date.parse(createdAt), Date.parse(expiresAt) - 600_000].map(isNow)).toEqual([true, true]);
  }
  const results = await Promise.all(entries.map(({ id }) => run('resolve', id, 'yes')));
  expect(results.map(({ stderr }) => stderr)).toEqual(['', '']);
  for (const { rig, asked } of brokers) expect(await until('the answer', () => rig.answers(asked)[0])).toBe('yes');
});

import { once } from 'node:events';
import { type AddressInfo, createConnection, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { connect } from '@nats-io/transport-node';
import { onTestFinished } from 'vitest';
import { readBusAddress } from '../../src/inbox/bus/address.js';
import { BusTransport } from '../../src/inbox/bus/transport.js';
import { Inbox } from '../../src/inbox/client/inbox.js';
import { inbox } from '../inbox/support.js';
import { tempDir } from '../support/temp.js';
import { until } from '../support/wait.js';
import { NatsServer } from './bus-server.js';

export const withJetStream = () => ['-js', '-sd', tempDir()];

export function startServer(flags = withJetStream(), prefix?: string[], host?: string) {
  const server = new NatsServer(flags, prefix, host);
  onTestFinished(() => server.stop());
  return server.start();
}

export function startWithConfig(config: string, flags: string[] = []) {
  return startServer([...flags, '-c', join(tempDir({ 'server.conf': config }), 'server.conf')]);
}

/** A way to a port of loopback that the test can cut. */
export async function link(port: number) {
  const sockets = new Set<Socket>();
  let isCut = false;
  const server = createServer((near) => {
    if (isCut) return void near.destroy();
    const far = createConnection(port, '127.0.0.1');
    for (const socket of [near, far])
      sockets.add(socket.on('error', () => {}).on('close', () => (near.destroy(), far.destroy())));
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cut = () => {
    isCut = true;
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => void (cut(), server.close()));
  return { url: `nats://127.0.0.1:${(server.address() as AddressInfo).port}`, cut, mend: () => void (isCut = false) };
}

/** Brokers and commands on the bus at `url`. The commands get a socket folder that no broker uses. */
export function fleet(url: string) {
  const box = inbox();
  box.env.ACP_BROKER_DIR += '-elsewhere';
  const run = (...args: string[]) => box.run(...args, '--bus', url, '--key', box.file);
  const client = async () => {
    const transport = await BusTransport.connect(readBusAddress(url), box.privateKey);
    onTestFinished(() => transport.close());
    return new Inbox(transport);
  };
  return {
    box,
    run,
    client,
    broker: (options = {}, setup = {}) => box.broker({ bus: url, ...options }, setup),
    /** Waits until `pending` lists this many. */
    listed: (count: number) =>
      until(
        `${count} requests on the bus`,
        async () => {
          const { status, stdout } = await run('pending', '--json');
          return status === 0 && JSON.parse(stdout).length === count && JSON.parse(stdout);
        },
        40_000,
      ),
    /** Waits until `report` passes this check, and gives the report. */
    reported: (isWhole: (report: any) => boolean) =>
      until(
        'the audit records in the stream',
        async () => {
          const { status, stdout } = await run('report', '--json');
          return status === 0 && isWhole(JSON.parse(stdout)) && JSON.parse(stdout);
        },
        60_000,
      ),
  };
}

/** A plain client of the bus, without a key, that keeps all that it sees. */
export async function bystander(url: string) {
  const connection = await connect({ servers: url });
  onTestFinished(() => connection.close());
  const seen: { subject: string; reply?: string; data: Buffer }[] = [];
  connection.subscribe('>', {
    callback: (_, { subject, reply, data }) => void seen.push({ subject, reply, data: Buffer.from(data) }),
  });
  await connection.flush();
  return { connection, seen };
}

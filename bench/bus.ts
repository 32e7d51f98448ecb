// The inbox over NATS with 1,000 brokers and 10,000 requests: a listing beside one of 100 local brokers, and an answer
// beside a bare round trip and a signature. `npx tsx bench/bus.ts 3000` takes another number, beside a tenth of it.
import { fork } from 'node:child_process';
import { createPrivateKey, createPublicKey } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { jetstreamManager } from '@nats-io/jetstream';
import { connect, type NatsConnection } from '@nats-io/transport-node';
import { readBusAddress } from '../dist/inbox/bus/address.js';
import { AUDIT_STREAM } from '../dist/inbox/bus/subjects.js';
import { BusTransport } from '../dist/inbox/bus/transport.js';
import { Inbox, type Located } from '../dist/inbox/client/inbox.js';
import { LIST_REPLY } from '../dist/inbox/client/replies.js';
import { isSignedBy, signAnswer } from '../dist/inbox/keys/signed-answer.js';
import { NatsServer } from '../test/system/bus-server.js';
import { InboxBench, REQUESTS_EACH } from './inbox-brokers.js';
import { median, millisecondsOf } from './measure.js';

const BROKERS = Number(process.argv[2] ?? 1000);
const LOCAL_BROKERS = Math.ceil(BROKERS / 10);
const LISTINGS = 3;
const ANSWERS = 200;
/** Between answers, so that none is timed while the broker still records the one before. */
const PAUSE_MS = 10;

const bench = new InboxBench();
const server = await new NatsServer(['-js', '-sd', join(bench.folder, 'store')]).start();
const bare = await connect({ servers: server.url });
try {
  await startFleet(bare);
  await bench.startLocalBrokers(LOCAL_BROKERS);
  compareListings();
  await compareAnswers(bare);
} finally {
  await bare.close();
  await Promise.all([server.stop(), bench.close()]);
}

/** Settles when the stream has the record of every request, so that the brokers are idle. */
async function startFleet(connection: NatsConnection): Promise<void> {
  const env = { ...bench.env, ACP_BROKER_DIR: join(bench.folder, 'fleet') };
  const fleet = fork(join(import.meta.dirname, 'bus-fleet.ts'), [server.url, bench.approver, String(BROKERS)], { env });
  bench.children.push(fleet);
  await once(fleet, 'message', { signal: AbortSignal.timeout(10_000 + BROKERS * 200) });
  const { streams } = await jetstreamManager(connection);
  for (let tries = 0; tries < 600; tries++) {
    const info = await streams.info(AUDIT_STREAM).catch(() => undefined);
    if (info?.state.messages === BROKERS * REQUESTS_EACH) return;
    await sleep(100);
  }
  throw new Error('the audit records did not all reach the stream');
}

function compareListings(): void {
  const pairs = Array.from({ length: LISTINGS }, () => ({
    local: bench.timeListing(LOCAL_BROKERS * REQUESTS_EACH),
    bus: bench.timeListing(BROKERS * REQUESTS_EACH, '--bus', server.url, '--key', bench.keyFile),
  }));
  const [local, bus] = [median(pairs.map((pair) => pair.local)), median(pairs.map((pair) => pair.bus))];
  console.log(`The whole "pending --json" process, median of ${LISTINGS}, with ${REQUESTS_EACH} requests a broker:`);
  console.log(
    `  ${LOCAL_BROKERS} local brokers ${local} ms, ${BROKERS} on the bus ${bus} ms: ${(bus / local).toFixed(1)}×`,
  );
}

async function compareAnswers(connection: NatsConnection): Promise<void> {
  const key = createPrivateKey(readFileSync(bench.keyFile));
  const publicKey = createPublicKey(key);
  const transport = await BusTransport.connect(readBusAddress(server.url), key);
  const inbox = new Inbox(transport);
  const waiting = [...(await transport.askAll({ op: 'list' }, LIST_REPLY))].flatMap(([broker, reply]): Located[] =>
    typeof reply === 'object' && 'requests' in reply ? [{ entry: reply.requests[0]!, brokers: [broker] }] : [],
  );
  const times = { trip: [] as number[], signature: [] as number[], answer: [] as number[] };
  const time = async (name: keyof typeof times, work: () => Promise<unknown>): Promise<void> => {
    await sleep(PAUSE_MS);
    times[name].push(await millisecondsOf(work));
  };
  for (const located of waiting.slice(0, ANSWERS)) {
    await time('trip', () => connection.request('echo', Buffer.alloc(400)));
    await time('signature', async () => isSignedBy(signAnswer({ ...located.entry, optionId: '' }, key), publicKey));
    await time('answer', async () => {
      if ((await inbox.answer(located, 'allow_once', key)).failure) throw new Error('an answer failed');
    });
  }
  await transport.close();
  const [trip, signature, answer] = [median(times.trip), median(times.signature), median(times.answer)];
  console.log(
    `One answer, from its signing to the broker's word that it is delivered, median of ${times.answer.length}:`,
  );
  console.log(`  a bare round trip ${trip.toFixed(2)} ms, making and checking a signature ${signature.toFixed(2)} ms`);
  console.log(
    `  the answer ${answer.toFixed(2)} ms: ${(answer / (trip + signature)).toFixed(1)}× their sum, and ${((answer - signature) / trip).toFixed(1)}× the trip without the signature`,
  );
}

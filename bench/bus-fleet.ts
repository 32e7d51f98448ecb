// The other end of bench/bus.ts: many whole brokers in one process, each with its own connection and key, and an echo.
import { PassThrough } from 'node:stream';
import { connect } from '@nats-io/transport-node';
import { createBroker } from '../dist/index.js';
import { permissionRequests } from './inbox-brokers.js';

const [bus, approver, count] = process.argv.slice(2);

for (let started = 0; started < Number(count); started++) {
  const [host, agent] = [0, 1].map(() => ({ input: new PassThrough(), output: new PassThrough().resume() }));
  await createBroker({ bus, approver, host: host!, agent: agent! });
  agent!.input.write(permissionRequests());
}
const echo = await connect({ servers: bus });
echo.subscribe('echo', { callback: (_, message) => void message.respond(message.data) });
await echo.flush();
process.on('disconnect', () => process.exit()).send!('ready');

// Runs in a session's network namespace, where no command can see or signal it. A socket belongs to the network that it
// was made in, whoever holds it: so the broker can listen in the sandbox, and this process on the machine.
import { once } from 'node:events';
import { createServer, type Server } from 'node:net';
import type { Address } from '../network/listeners.js';
import { passOn } from '../network/splice.js';

export interface NetworkRequest {
  readonly id: number;
  readonly task: 'listen' | 'serve' | 'stop';
  readonly address: Address;
}

const served = new Map<string, Server>();

async function answer({ id, task, address }: NetworkRequest, given: Server): Promise<void> {
  const key = JSON.stringify(address);
  if (task === 'listen') {
    const server = createServer((early) => early.destroy()).listen(address);
    await once(server, 'listening');
    return void process.send?.({ id }, server, () => server.close());
  }
  served.get(key)?.close();
  served.delete(key);
  if (task === 'serve')
    served.set(
      key,
      given.on('error', () => {}).on('connection', (client) => passOn(client, address)),
    );
  process.send?.({ id });
}

process.on('disconnect', () => process.exit());
process.on('message', (request: NetworkRequest, given) => {
  answer(request, given as Server).catch((error: Error) => process.send?.({ id: request.id, error: error.message }));
});

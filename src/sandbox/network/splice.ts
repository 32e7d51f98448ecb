import { connect, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Address } from './listeners.js';

/** Carries bytes both ways. Each side may finish sending before it has read the answer. */
export function splice(client: Duplex, server: Duplex): void {
  for (const [from, to] of [
    [client, server],
    [server, client],
  ] as const) {
    from.allowHalfOpen = true;
    from.on('error', () => to.destroy()).on('close', () => to.end(() => to.destroy()));
    from.pipe(to);
  }
}

/** Connects a client to a server in this process's own network. */
export function passOn(client: Socket, address: Address): void {
  splice(client.setNoDelay(), connect({ ...address, noDelay: true }));
}

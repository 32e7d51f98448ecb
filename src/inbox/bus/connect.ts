import { setTimeout as sleep } from 'node:timers/promises';
import {
  type NatsConnection,
  NatsConnectionImpl,
  setTransportFactory,
} from '@nats-io/transport-node/lib/nats-base-client.js';
import { messageOf, UsageError } from '../../common/errors.js';
import type { BusAddress } from './address.js';
import { ClosableTransport } from './closable-transport.js';

const RETRY_MS = 500;
const PATIENCE = {
  timeout: 5000,
  maxReconnectAttempts: -1,
  reconnectTimeWait: RETRY_MS,
  reconnectJitter: RETRY_MS,
  // A server that is being set up again may refuse a login for a while.
  ignoreAuthErrorAbort: true,
  // A link that drops its packets is noticed within about fifteen seconds.
  pingInterval: 5000,
  maxPingOut: 2,
  noAsyncTraces: true,
};

/** Rejects if no server takes the connection. Once made, the connection comes back by itself whenever it is lost. */
function connectToBus({ options }: BusAddress, signal?: AbortSignal): Promise<NatsConnection> {
  setTransportFactory({ factory: () => new ClosableTransport() });
  const all = { name: 'acp-broker', ...PATIENCE, ...options, signal };
  return NatsConnectionImpl.connect(all);
}

/** For a command, which should say at once that the bus cannot be used. */
export function connectOrFail(address: BusAddress): Promise<NatsConnection> {
  return connectToBus(address).catch((error: unknown) => {
    throw new UsageError(`cannot connect to the bus ${address.name}: ${causeOf(error)}`);
  });
}

/** For a broker. Tries until it succeeds, or gives `undefined` once `signal` aborts. */
export async function keepTrying(
  address: BusAddress,
  signal: AbortSignal,
  onFailure: (cause: string) => void,
): Promise<NatsConnection | undefined> {
  while (!signal.aborted) {
    try {
      return await connectToBus(address, signal);
    } catch (error) {
      if (!signal.aborted) onFailure(causeOf(error));
      await sleep(RETRY_MS * (1 + Math.random()), undefined, { signal }).catch(() => {});
    }
  }
  return undefined;
}

export interface StatusListener {
  lost(): void;
  back(): void;
  /** Such as a subject that this user has no permission for. */
  refused(cause: string): void;
}

/** Reports on a connection until it is closed. */
export async function followStatus(connection: NatsConnection, listener: StatusListener): Promise<void> {
  for await (const status of connection.status()) {
    if (status.type === 'disconnect') listener.lost();
    else if (status.type === 'reconnect') listener.back();
    else if (status.type === 'error') listener.refused(causeOf(status.error));
  }
}

export function causeOf(error: unknown): string {
  const message = messageOf(error);
  return message === 'timeout' ? 'no reply in time' : message || 'the connection failed';
}

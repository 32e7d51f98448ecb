import { createConnection, type Socket } from 'node:net';
import type { NodeConnectionOptions } from '@nats-io/transport-node/lib/connect.js';
import { NodeTransport } from '@nats-io/transport-node/lib/node_transport.js';

type Server = Parameters<NodeTransport['connect']>[0];

/**
 * The client's own transport leaves its socket open when a server hangs before its greeting, or never takes the
 * connection. A broker would then gather sockets, and could not exit. This one closes it, at the timeout or on `signal`.
 */
export class ClosableTransport extends NodeTransport {
  #dialled: Socket | undefined;
  #signal: AbortSignal | undefined;
  readonly #hangUp = (): void => void this.#dialled?.destroy();

  override connect(server: Server, options: NodeConnectionOptions & { signal?: AbortSignal }): Promise<void> {
    this.#signal = options.signal;
    // Without `host`, the certificate of a server that is given by its IP address is checked against "localhost".
    const tls = options.tls && { ...options.tls, host: server.hostname };
    return super.connect(server, { ...options, tls });
  }

  override dial({ hostname, port }: Pick<Server, 'hostname' | 'port'>): Promise<Socket> {
    return new Promise((resolve, reject) => {
      this.#signal?.throwIfAborted();
      this.#signal?.addEventListener('abort', this.#hangUp);
      const socket = createConnection({ host: hostname, port, noDelay: true }, () => resolve(socket));
      this.#dialled = socket.on('error', reject).on('close', () => reject(new Error('the connection was closed')));
    });
  }

  override async close(error?: Error): Promise<void> {
    await super.close(error);
    this.discard();
  }

  override discard(): void {
    this.#signal?.removeEventListener('abort', this.#hangUp);
    this.#hangUp();
  }
}

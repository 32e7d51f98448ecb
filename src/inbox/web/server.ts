import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf, UsageError } from '../../common/errors.js';
import { Watcher } from '../client/watcher.js';
import { Access } from './access.js';
import { type Backend, Routes } from './routes.js';

export interface PageOptions extends Omit<Backend, 'watcher'> {
  readonly port: number;
}

export interface Page {
  /** An address that opens the page once. */
  newAddress(): string;
  close(): void;
}

/** Serves the inbox on loopback. The key stays in this process: the browser only says what to sign. */
export async function servePage({ port, ...backend }: PageOptions): Promise<Page> {
  const access = new Access();
  const watcher = new Watcher(backend.inbox.transport);
  const routes = new Routes(access, { ...backend, watcher });
  const server = createServer((request, response) => {
    routes.serve(request, response).catch(() => response.destroy());
  });
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    watcher.close();
    throw new UsageError(`cannot serve the page on port ${port}: ${messageOf(error)}`);
  }
  return {
    newAddress: () => `http://127.0.0.1:${(server.address() as AddressInfo).port}/?ticket=${access.newTicket()}`,
    close(): void {
      watcher.close();
      server.close().closeAllConnections();
    },
  };
}

import type { KeyObject } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf, UsageError } from '../../common/errors.js';
import { Watcher } from '../client/watcher.js';
import { listSockets } from '../socket/folder.js';
import { Access } from './access.js';
import { Routes } from './routes.js';

export interface PageOptions {
  readonly folder: string;
  readonly key: KeyObject;
  readonly port: number;
}

export interface Page {
  /** An address that opens the page once. */
  newAddress(): string;
  close(): void;
}

/** Serves the inbox on loopback. The key stays in this process: the browser only says what to sign. */
export async function servePage({ folder, key, port }: PageOptions): Promise<Page> {
  // Throws if the folder cannot be used, which is better learnt now than from an empty page.
  listSockets(folder);
  const access = new Access();
  const watcher = new Watcher(folder);
  const routes = new Routes(access, watcher, key);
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

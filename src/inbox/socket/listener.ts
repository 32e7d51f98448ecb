import { once } from 'node:events';
import { chmodSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import type { Reply } from '../protocol.js';
import { newSocketPath, prepareFolder, withShortPath } from './folder.js';
import { readMessage } from './read-message.js';

const MAX_QUERY_BYTES = 64 * 1024;
const MAX_CONNECTIONS = 64;
const CONNECTION_MS = 30_000;

export interface Listener {
  readonly path: string;
  close(): void;
}

/** Opens a broker's socket. Whatever a client sends or fails to send costs it its connection, and nothing more. */
export async function listen(folder: string, respond: (query: unknown) => Promise<Reply>): Promise<Listener> {
  prepareFolder(folder);
  const path = newSocketPath(folder);
  const clients = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true }, (client) => {
    // The oldest makes room, so that idle connections cannot lock a person out.
    const [oldest] = clients;
    if (oldest && clients.size >= MAX_CONNECTIONS && clients.delete(oldest)) oldest.destroy();
    clients.add(client);
    client.on('close', () => clients.delete(client));
    client.setTimeout(CONNECTION_MS, () => client.destroy());
    readMessage(client, MAX_QUERY_BYTES)
      .then(async (query) => client.end(`${JSON.stringify(await respond(query))}\n`))
      .catch(() => client.destroy());
  });
  // `exclusive` makes the bind happen at once in a cluster's worker too.
  withShortPath(path, (short) => server.listen({ path: short, exclusive: true }));
  await once(server, 'listening');
  server.on('error', () => {}).unref();
  chmodSync(path, 0o600);
  return {
    path,
    close(): void {
      server.close();
      for (const client of clients) client.destroy();
      rmSync(path, { force: true });
    },
  };
}

import { connect, type Socket } from 'node:net';
import type { z } from 'zod';
import { codeOf, messageOf } from '../../common/errors.js';
import { stringAt } from '../../common/json.js';
import { limitsFor, type News, type NoReply, type Transport } from '../client/transport.js';
import { POLL_MS, PROTOCOL_VERSION, type Query } from '../protocol.js';
import { isOwnerRunning, listSockets, removeIfOrphaned, withShortPath } from './folder.js';
import { readMessage } from './read-message.js';

/** Reaches the brokers of this machine. A broker's name is the path of its socket. */
export class SocketTransport implements Transport {
  readonly #folders: readonly string[];
  #timer: NodeJS.Timeout | undefined;

  constructor(folders: readonly string[]) {
    this.#folders = folders;
  }

  async ask<T extends object>(path: string, query: Query, shape: z.ZodType<T>): Promise<T | NoReply> {
    const limits = limitsFor(query);
    let socket: Socket | undefined;
    // A reply that came while this process was busy is read first.
    const timer = setTimeout(() => setImmediate(() => socket?.destroy()), limits.ms);
    try {
      socket = withShortPath(path, (short) => connect(short));
      socket.write(`${JSON.stringify({ version: PROTOCOL_VERSION, ...query })}\n`);
      return shape.parse(await readMessage(socket, limits.bytes));
    } catch (error) {
      const code = codeOf(error);
      if (code === 'ECONNREFUSED') removeIfOrphaned(path);
      // A broker that runs puts back a socket that was swept away, and macOS refuses a connection to a busy one.
      if (code === 'ENOENT' || code === 'ECONNREFUSED') return isOwnerRunning(path) ? 'unreachable' : 'gone';
      return stringAt(error, 'syscall') === 'connect' ? 'busy' : 'silent';
    } finally {
      clearTimeout(timer);
      socket?.destroy();
    }
  }

  async askAll<T extends object>(query: Query, shape: z.ZodType<T>): Promise<Map<string, T | NoReply>> {
    const asked = this.#sockets().map(async (path) => [path, await this.ask(path, query, shape)] as const);
    return new Map(await Promise.all(asked));
  }

  watch(news: News): void {
    let sockets = this.#sockets();
    const poll = (): void => {
      const before = sockets;
      try {
        sockets = this.#sockets();
        news.fault(undefined);
      } catch (error) {
        return news.fault(messageOf(error));
      }
      // One that has left the folder is asked once more, and found to be gone.
      for (const path of new Set([...before, ...sockets])) news.from(path);
    };
    this.#timer = setInterval(poll, POLL_MS);
    poll();
  }

  close(): void {
    clearInterval(this.#timer);
  }

  #sockets(): string[] {
    return this.#folders.flatMap(listSockets);
  }
}

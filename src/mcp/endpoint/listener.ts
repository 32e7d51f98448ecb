import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { NetworkTarget } from '../network-target.js';
import type { Endpoint } from './endpoint.js';
import { refuse } from './event-stream.js';

/** The endpoints of one session, all behind one secret. */
export interface SessionRoutes {
  readonly authorization: string;
  /** Serves an endpoint, and gives what a client needs to reach it. */
  add(name: string, endpoint: Endpoint): NetworkTarget;
  close(): Promise<void>;
}

// Longer than clients keep an idle connection, so that none sends a call down one that is just being closed.
const IDLE_CONNECTION_MS = 10 * 60_000;

/** The gate's HTTP server on loopback. */
export class Listener {
  readonly #server: Server = createServer({ keepAliveTimeout: IDLE_CONNECTION_MS }, (request, response) => {
    this.#route(request, response)?.catch(() => response.destroy());
  });
  /** By the digest of their `Authorization` header: the time that a lookup takes then says nothing of a secret. */
  readonly #sessions: Map<string, Map<string | undefined, Endpoint>> = new Map();
  #hosts: readonly string[] = [];

  static async start(): Promise<Listener> {
    const listener = new Listener();
    await once(listener.#server.listen(0, '127.0.0.1'), 'listening');
    const { port } = listener.#server.address() as AddressInfo;
    listener.#hosts = [`127.0.0.1:${port}`, `localhost:${port}`];
    return listener;
  }

  /** Given the `authorization` of earlier routes, the new ones take their place at the same addresses. */
  openRoutes(authorization: string = `Bearer ${randomBytes(32).toString('base64url')}`): SessionRoutes {
    const endpoints = new Map<string | undefined, Endpoint>();
    this.#sessions.set(digest(authorization), endpoints);
    return {
      authorization,
      add: (name, endpoint) => {
        const path = `/${Buffer.from(name).toString('base64url')}/mcp`;
        endpoints.set(path, endpoint);
        return { type: 'http', url: `http://${this.#hosts[0]}${path}`, headers: { Authorization: authorization } };
      },
      close: async () => {
        if (this.#sessions.get(digest(authorization)) === endpoints) this.#sessions.delete(digest(authorization));
        await Promise.all([...endpoints.values()].map((endpoint) => endpoint.close()));
      },
    };
  }

  async close(): Promise<void> {
    // Lets the last responses out.
    await nextTurn();
    this.#server.close().closeAllConnections();
  }

  #route(request: IncomingMessage, response: ServerResponse): Promise<void> | void {
    const { host = '', origin, authorization = '' } = request.headers;
    // A web page can make a browser send requests to loopback, also under a name of its own.
    if (!this.#hosts.includes(host)) return refuse(response, 403, 'the Host header is foreign');
    if (origin !== undefined && !this.#hosts.some((own) => origin === `http://${own}`)) {
      return refuse(response, 403, 'the Origin header is foreign');
    }
    const endpoints = this.#sessions.get(digest(authorization));
    if (endpoints === undefined) return refuse(response, 401, 'the secret is wrong, or its session has ended');
    const endpoint = endpoints.get(request.url);
    return endpoint ? endpoint.handle(request, response) : refuse(response, 404, 'no server has this address');
  }
}

function digest(text: string): string {
  return createHash('sha256').update(text).digest('base64');
}

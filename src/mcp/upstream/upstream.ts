import { stringAt } from '../../common/json.js';
import type { Backend, Exchange } from '../backend.js';
import { CANCELLED, failure, notification, type Reply, type RpcMessage, type RpcRequest } from '../rpc.js';
import { Connection, type ConnectionOwner } from './connection.js';
import type { RealServer } from './target.js';

/**
 * A real server, as one client of the agent's uses it. When a connection is lost, the next request opens another and
 * repeats the client's handshake on it. A request is sent again only if an expired session kept it from running.
 */
export class Upstream implements Backend {
  readonly #server: RealServer;
  readonly #owner: ConnectionOwner;
  readonly #connections: Set<Connection> = new Set();
  #current: Connection | undefined;
  #handshake: RpcRequest | undefined;
  /** Gives why the repeated handshake failed, if it did. */
  #reconnecting: Promise<string | undefined> | undefined;
  #isClosed = false;

  constructor(server: RealServer, toClient: (message: RpcMessage) => void) {
    this.#server = server;
    let lastId = 0;
    this.#owner = { toClient, nextId: () => ++lastId, closed: (connection) => this.#connections.delete(connection) };
  }

  request(exchange: Exchange): void {
    this.#send(exchange, () => this.#send(exchange));
  }

  async accept(message: RpcMessage): Promise<void> {
    const connections = [...this.#connections];
    if (message.method === undefined) await Promise.all(connections.map((each) => each.answer(message)));
    else if (message.method === CANCELLED) await Promise.all(connections.map((each) => each.cancelDropped(message)));
    else if (this.#current?.isUsable) await this.#current.deliver(message);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#connections].map((connection) => connection.close()));
  }

  #send(exchange: Exchange, resend?: () => void): void {
    const { request, signal } = exchange;
    if (this.#isClosed || signal.aborted) return exchange.respond(failure(request, 'the request was not sent on.'));
    const connection = this.#current?.isUsable ? this.#current : this.#connect();
    if (request.method === 'initialize') this.#handshake = request;
    if (request.method === 'server/discover') {
      // The client now starts over with a handshake, and a stdio server would be left running for nothing.
      void exchange.finished.then((reply) => reply?.error && connection.retire());
    }
    if (this.#reconnecting === undefined) return connection.request(exchange, resend);
    void this.#reconnecting.then((cause) => {
      if (cause === undefined && connection.isUsable && !signal.aborted) connection.request(exchange, resend);
      else exchange.respond(failure(request, `${cause ?? 'the connection ended.'} The request was not sent.`));
    });
  }

  #connect(): Connection {
    const connection = (this.#current = new Connection(this.#server, this.#owner));
    this.#connections.add(connection);
    if (this.#handshake) {
      const attempt = repeatHandshake(connection, this.#handshake).finally(() => {
        if (this.#reconnecting === attempt) this.#reconnecting = undefined;
      });
      this.#reconnecting = attempt;
    }
    return connection;
  }
}

async function repeatHandshake(connection: Connection, request: RpcRequest): Promise<string | undefined> {
  let respond!: (reply: Reply | undefined) => void;
  const finished = new Promise<Reply | undefined>((resolve) => (respond = resolve));
  const { signal } = new AbortController();
  connection.request({ request, headers: {}, signal, finished, send: () => false, respond });
  const { error } = (await finished) ?? {};
  if (error === undefined) return void (await connection.deliver(notification('notifications/initialized')));
  connection.retire();
  return stringAt(error, 'message')?.replace(/^acp-broker: /, '') ?? 'the server refused the handshake.';
}

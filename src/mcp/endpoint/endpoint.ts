import type { IncomingMessage, ServerResponse } from 'node:http';
import type { OpenBackend } from '../backend.js';
import { readBody } from '../lines.js';
import { isTooDeep, TOO_DEEP } from '../nesting.js';
import { failure, isRequest, type RpcRequest } from '../rpc.js';
import { tryMessage } from '../stdio-messages.js';
import { AgentClient } from './agent-client.js';
import { refuse } from './event-stream.js';
import { HttpExchange } from './http-exchange.js';

const SESSION_HEADER = 'mcp-session-id';
export const MAX_CLIENTS = 16;

/**
 * One server of one session, as the agent sees it: MCP's streamable HTTP. The SDK's server transport hides when a
 * request's connection closes, which is what tells an abandoned call from a live one.
 */
export class Endpoint {
  readonly #openBackend: OpenBackend;
  /** By MCP session id. Requests that have none, as in the stateless revisions, share the client under `undefined`. */
  readonly #clients: Map<string | undefined, AgentClient> = new Map();
  readonly #closing: Set<Promise<void>> = new Set();
  #isClosed = false;

  constructor(openBackend: OpenBackend) {
    this.#openBackend = openBackend;
  }

  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const id = request.headers[SESSION_HEADER]?.toString();
    if (request.method === 'POST') return this.#post(id, await readBody(request), response);
    if (id === undefined || (request.method !== 'GET' && request.method !== 'DELETE')) {
      return refuse(response.setHeader('allow', 'POST'), 405, 'this method needs an MCP session, or is not served');
    }
    const client = this.#clients.get(id);
    if (client === undefined) return refuse(response, 404, 'this MCP session is not known');
    if (request.method === 'GET') return client.listen(response);
    this.#end(id);
    response.end();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const id of this.#clients.keys()) this.#end(id);
    await Promise.all(this.#closing);
  }

  async #post(id: string | undefined, body: string | undefined, response: ServerResponse): Promise<void> {
    if (this.#isClosed) return refuse(response, 404, 'the session has ended');
    if (body === undefined) return refuse(response.setHeader('connection', 'close'), 413, 'the message is too large');
    const message = tryMessage(body);
    if (message === undefined) return refuse(response, 400, 'the body must be one JSON-RPC message, and not a batch');
    if (isTooDeep(message)) {
      if (!isRequest(message)) return refuse(response, 400, TOO_DEEP);
      return new HttpExchange(message, response).respond(failure(message, `${TOO_DEEP}.`));
    }
    if (isRequest(message) && message.method === 'initialize') return this.#initialize(message, response);

    const client = this.#clients.get(id) ?? (id === undefined ? this.#add(id) : undefined);
    if (client === undefined) return refuse(response, 404, 'this MCP session is not known');
    if (isRequest(message)) return client.request(new HttpExchange(message, response));
    await client.accept(message);
    response.writeHead(202).end();
  }

  #initialize(request: RpcRequest, response: ServerResponse): void {
    // A client that reconnects seldom ends its old session, and each one may hold a process.
    if (this.#clients.size >= MAX_CLIENTS) {
      const clients = [...this.#clients];
      this.#end((clients.find(([, client]) => client.isIdle) ?? clients[0]!)[0]);
    }
    const id = crypto.randomUUID();
    const exchange = new HttpExchange(request, response.setHeader(SESSION_HEADER, id));
    void exchange.finished.then((reply) => reply?.result ?? this.#end(id));
    this.#add(id).request(exchange);
  }

  #add(id: string | undefined): AgentClient {
    const client = new AgentClient(this.#openBackend);
    this.#clients.set(id, client);
    return client;
  }

  #end(id: string | undefined): void {
    const closed = this.#clients.get(id)?.close();
    if (closed === undefined) return;
    this.#clients.delete(id);
    this.#closing.add(closed);
    void closed.then(() => this.#closing.delete(closed));
  }
}

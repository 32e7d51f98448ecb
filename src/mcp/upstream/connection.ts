import { setTimeout as sleep } from 'node:timers/promises';
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import { BoundedMap } from '../../common/bounded-map.js';
import { stringAt } from '../../common/json.js';
import { within } from '../../common/within.js';
import type { Exchange } from '../backend.js';
import { endTransport } from '../end-transport.js';
import { ConnectionLost } from '../errors.js';
import { describeFailure, httpStatus, mayHaveRun, replyInBody } from '../failure.js';
import { CANCELLED, isRequest, isStateless, notification, PROGRESS, progressToken, serverFailure } from '../rpc.js';
import type { Reply, RpcId, RpcMessage } from '../rpc.js';
import { sessionStateAfter } from './session-loss.js';
import { forSubscriber, subscriptionOf } from './subscriptions.js';
import { createTransport, type RealServer } from './target.js';
import { LATE_ANSWER_MS, timeoutFor } from './timeouts.js';
import { UnansweredIds } from './unanswered-ids.js';

export interface ConnectionOwner {
  toClient(message: RpcMessage): void;
  /** An id that no connection of this client has used, in either direction. */
  nextId(): number;
  closed(connection: Connection): void;
}

/** A request of the client's that the server has not answered yet. */
interface OpenRequest {
  readonly exchange: Exchange;
  /** Closes the request's own HTTP stream. */
  readonly stream: AbortController;
  /** Sends it again in a new session. A request that is being sent for the second time has none. */
  readonly resend: (() => void) | undefined;
  /** Runs out when the server has been silent about it for too long. */
  timer: NodeJS.Timeout | undefined;
  isSent: boolean;
  hasWrongId?: true;
}

const DELIVERY_MS = 2000;
const PING_MS = 2000;
const REMEMBERED_IDS = 256;
const HANDSHAKES = ['initialize', 'server/discover'];

/** One connection to a real server. It sends each request once, and ends it with the server's reply or a clear error. */
export class Connection {
  readonly #server: RealServer;
  readonly #owner: ConnectionOwner;
  readonly #transport: Promise<Transport>;
  readonly #started: Promise<Transport>;
  readonly #open: Map<number, OpenRequest> = new Map();
  readonly #unanswered: UnansweredIds = new UnansweredIds();
  /** The server's own id for each request of its that the client has yet to answer. */
  readonly #asked: Map<unknown, RpcId> = new BoundedMap(REMEMBERED_IDS);
  /** By the client's id, the id of each request whose caller's connection closed, and which it may yet cancel. */
  readonly #dropped: Map<unknown, number> = new BoundedMap(REMEMBERED_IDS);
  #messagesHeard = 0;
  #isRetired = false;
  #closing: Promise<void> | undefined;

  constructor(server: RealServer, owner: ConnectionOwner) {
    this.#server = server;
    this.#owner = owner;
    this.#transport = createTransport(server.target);
    this.#started = this.#transport.then((transport) => this.#start(transport));
    this.#started.catch((error: unknown) => this.close(describeFailure(error)));
  }

  get isUsable(): boolean {
    return !this.#isRetired && this.#closing === undefined;
  }

  /** Calls `resend` in place of answering if the session turns out to have expired, so that the request did not run. */
  request(exchange: Exchange, resend?: () => void): void {
    const id = this.#newRequestId();
    const limit = timeoutFor(exchange.request.method, this.#server.target.type, this.#server.timeouts);
    const timer = limit === undefined ? undefined : setTimeout(() => void this.#timedOut(id, limit), limit);
    const open = { exchange, timer, resend, stream: new AbortController(), isSent: false };
    this.#open.set(id, open);
    exchange.signal.addEventListener('abort', () => this.#abandon(id, open));
    this.#send(id, open).catch((error: unknown) => this.#sendFailed(id, error));
  }

  /** Sends a notification or a response. Settles once the server has it, so that nothing overtakes it. */
  async deliver(message: RpcMessage): Promise<void> {
    const sent = this.#started.then((transport) => transport.send(message as JSONRPCMessage));
    await within(DELIVERY_MS, sent);
  }

  /** Passes on the client's response, if it is to a request that came over this connection. */
  async answer(response: RpcMessage): Promise<void> {
    const id = this.#asked.get(response.id);
    if (!this.#asked.delete(response.id)) return;
    for (const { timer } of this.#open.values()) timer?.refresh();
    await this.deliver({ ...response, id });
  }

  /** Passes on the client's cancellation, if it is of a request on this connection whose caller had already gone. */
  async cancelDropped({ params }: RpcMessage): Promise<void> {
    const requestId = this.#dropped.get(params?.requestId);
    if (this.#dropped.delete(params?.requestId)) await this.deliver(notification(CANCELLED, { ...params, requestId }));
  }

  /** Takes no more requests, and closes when those under way have ended. */
  retire(): void {
    this.#isRetired = true;
    if (this.#open.size === 0) void this.close();
  }

  close(cause: string = 'was disconnected, as its session ended'): Promise<void> {
    this.#closing ??= this.#transport.then(endTransport, () => {}).finally(() => this.#owner.closed(this));
    for (const id of this.#open.keys()) this.#fail(id, cause);
    return this.#closing;
  }

  async #start(transport: Transport): Promise<Transport> {
    if (this.#closing) throw new ConnectionLost('was disconnected');
    transport.onmessage = (message) => this.#receive(message as RpcMessage);
    transport.onerror = (error) => {
      if (error instanceof ConnectionLost) void this.close(error.message);
    };
    await transport.start();
    return transport;
  }

  #newRequestId(): number {
    const id = this.#owner.nextId();
    this.#unanswered.sent(id);
    return id;
  }

  async #send(id: number, open: OpenRequest): Promise<void> {
    const transport = await this.#started;
    if (!this.#open.has(id)) return;
    open.isSent = true;
    await transport.send({ ...open.exchange.request, id } as JSONRPCMessage, {
      headers: open.exchange.headers,
      requestSignal: open.stream.signal,
      onRequestStreamEnd: () => this.#responseEnded(id),
    });
  }

  #receive(message: RpcMessage): void {
    this.#messagesHeard++;
    if (message.method === undefined) return this.#replied(message);
    if (isRequest(message)) {
      const id = this.#owner.nextId();
      this.#asked.set(id, message.id);
      return this.#toClient({ ...message, id });
    }
    if (message.method === PROGRESS) return this.#progressed(message);
    if (message.method === CANCELLED) return this.#withdrawn(message);
    const subscriber = this.#open.get(Number(subscriptionOf(message)))?.exchange;
    if (subscriber) subscriber.send({ ...message, params: forSubscriber(message.params, subscriber) });
    else this.#toClient(message);
  }

  #replied({ id: givenId, result, error }: RpcMessage): void {
    // Like the SDK's client, the gate takes the id "7" for 7.
    const id = Number(givenId);
    const waiting = [...this.#open].filter(([each, { timer }]) => timer || each === id).map(([each]) => each);
    for (const each of this.#unanswered.answered(id, waiting)) this.#answeredWithWrongId(each);
    const exchange = this.#open.get(id)?.exchange;
    if (exchange === undefined) return;
    const negotiated = exchange.request.method === 'initialize' ? stringAt(result, 'protocolVersion') : undefined;
    if (negotiated) void this.#started.then((transport) => transport.setProtocolVersion?.(negotiated));
    this.#end(id, error === undefined ? { result: forSubscriber(result, exchange) } : { error });
  }

  #answeredWithWrongId(id: number): void {
    const open = this.#open.get(id)!;
    clearTimeout(open.timer);
    open.hasWrongId = true;
    open.timer = setTimeout(() => this.#responseEnded(id), LATE_ANSWER_MS);
  }

  #responseEnded(id: number): void {
    const cause = this.#open.get(id)?.hasWrongId
      ? 'answered with a wrong id'
      : 'closed the connection before it answered';
    void this.#sendFailed(id, new ConnectionLost(cause));
  }

  #progressed(message: RpcMessage): void {
    const requests = [...this.#open.values()];
    const owner = requests.findLast(
      ({ exchange }) => progressToken(exchange.request) === message.params?.progressToken,
    );
    // Some servers keep a call alive under a token of their own, when the client gave none.
    for (const { timer } of owner ? [owner] : requests) timer?.refresh();
    if (owner) owner.exchange.send(message);
    else this.#toClient(message);
  }

  #withdrawn(message: RpcMessage): void {
    const [requestId] = [...this.#asked].find(([, own]) => own === message.params?.requestId) ?? [];
    if (this.#asked.delete(requestId)) this.#toClient({ ...message, params: { ...message.params, requestId } });
  }

  /** The transports do not say which request a message came with. The newest is the likeliest, and any will do. */
  #toClient(message: RpcMessage): void {
    const isSent = [...this.#open.values()].reverse().some(({ exchange }) => exchange.send(message));
    if (!isSent) this.#owner.toClient(message);
  }

  #abandon(id: number, { exchange, stream }: OpenRequest): void {
    if (!this.#open.has(id)) return;
    // A closed stream is how the stateless revisions cancel over HTTP. In the older ones it cancels nothing.
    const isCancelled = isStateless(exchange.request)
      ? this.#server.target.type !== 'http'
      : exchange.signal.reason !== 'dropped';
    if (isCancelled) void this.deliver(notification(CANCELLED, { requestId: id }));
    else if (!isStateless(exchange.request)) this.#dropped.set(exchange.request.id, id);
    stream.abort();
    if (exchange.signal.reason === 'ended') this.#fail(id, 'was disconnected, as its session ended');
    else this.#end(id, undefined);
  }

  async #timedOut(id: number, limitMs: number): Promise<void> {
    const { timer, stream, exchange } = this.#open.get(id)!;
    if (this.#waitsForClient()) return void timer?.refresh();
    const { method } = exchange.request;
    const isStuck =
      this.#server.target.type === 'stdio' && !HANDSHAKES.includes(method) && !(await this.#reactsToPing());
    if (!this.#open.has(id)) return;
    // A server that does one thing at a time may only be busy with another request.
    if (isStuck && this.#open.size === 1) this.#isRetired = true;
    if (method !== 'initialize') void this.deliver(notification(CANCELLED, { requestId: id }));
    stream.abort();
    this.#fail(id, `gave no answer and no progress for ${limitMs / 1000} s`);
  }

  /** Whether the server waits for an elicitation or a sampling. One from before the oldest request is stale: ids rise. */
  #waitsForClient(): boolean {
    const [oldest] = this.#open.keys();
    return [...this.#asked.keys()].some((id) => Number(id) > Number(oldest));
  }

  /** Tells a process that is stuck from one with a hung tool, which may hold state that a restart would lose. */
  async #reactsToPing(): Promise<boolean> {
    const before = this.#messagesHeard;
    this.#ping().catch(() => {});
    await sleep(PING_MS, undefined, { ref: false });
    return this.#messagesHeard > before;
  }

  async #isPingRefused(): Promise<boolean> {
    let isRefused = false;
    await within(
      PING_MS,
      this.#ping().catch(() => (isRefused = true)),
    );
    return isRefused;
  }

  async #ping(): Promise<void> {
    await (await this.#started).send({ jsonrpc: '2.0', id: this.#newRequestId(), method: 'ping' });
  }

  async #sendFailed(id: number, error: unknown): Promise<void> {
    const open = this.#open.get(id);
    if (open === undefined) return;
    const { request } = open.exchange;
    const status = httpStatus(error);
    const reply = replyInBody(error);
    if (reply && isStateless(request) && (status === 400 || status === 404))
      return this.#end(id, { error: reply.error });

    const hasSession = this.#server.target.type === 'sse' || (await this.#transport).sessionId !== undefined;
    const isInSession = status !== undefined && hasSession && request.method !== 'initialize';
    const session = isInSession ? await sessionStateAfter(error, id, () => this.#isPingRefused()) : 'lost';
    if (session !== 'alive') this.#isRetired = true;
    if (!this.#open.has(id)) return;
    if (session === 'expired' && open.resend) {
      this.#remove(id);
      open.resend();
    } else if (reply?.id === id) this.#end(id, { error: reply.error });
    else this.#fail(id, describeFailure(error), session !== 'expired' && mayHaveRun(error));
  }

  #fail(id: number, cause: string, mayRun: boolean = true): void {
    const { exchange, isSent } = this.#open.get(id)!;
    if (exchange.request.method !== 'server/discover') this.#server.onFailure(cause);
    this.#end(id, serverFailure(exchange.request, this.#server.name, cause, isSent && mayRun));
  }

  #end(id: number, reply: Reply | undefined): void {
    this.#remove(id).exchange.respond(reply);
  }

  #remove(id: number): OpenRequest {
    const open = this.#open.get(id)!;
    clearTimeout(open.timer);
    this.#open.delete(id);
    if (this.#isRetired && !this.#closing) this.retire();
    return open;
  }
}

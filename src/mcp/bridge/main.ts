// A program that an agent starts as a stdio MCP server, and that passes every message to a server on the network.
import type { JSONRPCMessage } from '@modelcontextprotocol/client';
import { stringAt } from '../../common/json.js';
import { endTransport } from '../end-transport.js';
import { ConnectionLost } from '../errors.js';
import { stringifyExact } from '../exact-json.js';
import { describeFailure } from '../failure.js';
import { isTooDeep, TOO_DEEP } from '../nesting.js';
import type { NetworkTarget } from '../network-target.js';
import { CANCELLED, ErrorCode, errorReply, failure, isRequest, isStateless, type RpcMessage } from '../rpc.js';
import { onMessages } from '../stdio-messages.js';
import { networkTransport } from '../upstream/network-transport.js';
import { TARGET_VARIABLE } from './command.js';

const target: NetworkTarget = JSON.parse(process.env[TARGET_VARIABLE] ?? '');
const server = networkTransport(target);
/** The agent's requests that it still waits for. One of a stateless revision is cancelled by closing its stream. */
const unanswered = new Map<unknown, AbortController | undefined>();

function toAgent(message: RpcMessage): void {
  if (message.method === undefined) unanswered.delete(message.id);
  process.stdout.write(`${stringifyExact(message)}\n`);
}

function fail(id: unknown, error: unknown): void {
  const reply = errorReply(ErrorCode.internal, `cannot reach the server: it ${describeFailure(error)}`);
  if (unanswered.has(id)) toAgent({ jsonrpc: '2.0', id: id as RpcMessage['id'], ...reply });
}

async function toServer(message: RpcMessage): Promise<void> {
  if (isRequest(message) && isTooDeep(message)) {
    return toAgent({ jsonrpc: '2.0', id: message.id, ...failure(message, `${TOO_DEEP}.`) });
  }
  const id = isRequest(message) ? message.id : undefined;
  const stream = isStateless(message) ? new AbortController() : undefined;
  if (id !== undefined) unanswered.set(id, stream);
  if (message.method === CANCELLED) {
    unanswered.get(message.params?.requestId)?.abort();
    unanswered.delete(message.params?.requestId);
  }
  const onRequestStreamEnd = (): void => fail(id, new ConnectionLost('closed the connection before it answered'));
  try {
    await ready;
    const sent = server.send(message as JSONRPCMessage, { onRequestStreamEnd, requestSignal: stream?.signal });
    // Each message is a POST of its own, and none may overtake the end of the handshake.
    if (message.method === 'notifications/initialized') ready = sent.catch(() => {});
    await sent;
  } catch (error) {
    fail(id, error);
  }
}

server.onmessage = (message) => {
  const negotiated = stringAt(message, 'result', 'protocolVersion');
  if (negotiated !== undefined) server.setProtocolVersion?.(negotiated);
  toAgent(message as RpcMessage);
};
server.onerror = (error) => {
  if (error instanceof ConnectionLost) for (const id of unanswered.keys()) fail(id, error);
};
let ready = server.start();
ready.catch(() => {});
onMessages(process.stdin, (message) => void toServer(message));
process.stdin.on('close', () => void endTransport(server).finally(() => process.exit(0)));
process.stdout.on('error', () => process.exit(0));

import type { JsonObject } from '../../common/json.js';
import { textAt } from './json-text.js';

/** A request id as JSON text, so that `0` is not `"0"` and a number past 2^53 keeps its digits. */
export type RequestId = string;

/** One JSON-RPC message, with the text it came as. A response has an `id` and no `method`. */
export interface Message {
  readonly text: string;
  readonly value: JsonObject;
  readonly id: RequestId | undefined;
  readonly method: string | undefined;
  readonly params: unknown;
  /** The bytes of its line, unless it came in a batch. */
  readonly line: Buffer | undefined;
}

export const INVALID_REQUEST = -32600;
export const INTERNAL_ERROR = -32603;
export const REQUEST_CANCELLED = -32800;

export function toMessage(text: string, value: JsonObject, line?: Buffer): Message {
  const method = typeof value.method === 'string' ? value.method : undefined;
  return { text, value, id: requestId(value.id, text, ['id']), method, params: value.params, line };
}

/** The message with another text, or itself if there is none. */
export function revised(message: Message, text: string | undefined): Message {
  return text === undefined ? message : toMessage(text, JSON.parse(text));
}

/** The id that was parsed as `id` from `path` in `text`. */
export function requestId(id: unknown, text: string, path: readonly string[]): RequestId | undefined {
  if (id === undefined) return undefined;
  return typeof id === 'string' || Number.isSafeInteger(id) ? JSON.stringify(id) : textAt(text, path);
}

/** An id for a request of the broker's own. It is random, so no id of the agent's can be the same. */
export function newRequestId(): RequestId {
  return `"acp-broker-${crypto.randomUUID()}"`;
}

/** `params` and `result` are JSON text in all of these, which lets a caller pass numbers on untouched. */
export function requestFrame(id: RequestId, method: string, params: string): string {
  return `{"jsonrpc":"2.0","id":${id},"method":"${method}","params":${params}}`;
}

export function notificationFrame(method: string, params: string): string {
  return `{"jsonrpc":"2.0","method":"${method}","params":${params}}`;
}

export function resultFrame(id: RequestId, result: string): string {
  return `{"jsonrpc":"2.0","id":${id},"result":${result}}`;
}

export function errorFrame(id: RequestId, code: number, cause: string): string {
  return `{"jsonrpc":"2.0","id":${id},"error":${JSON.stringify({ code, message: `acp-broker: ${cause}` })}}`;
}

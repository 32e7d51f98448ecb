// The JSON-RPC of MCP, as far as a proxy needs to know it.
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { at, isObject, type JsonObject, stringAt } from '../common/json.js';

export type RpcId = string | number;

/** A request has a `method` and an `id`, a notification only a `method`, and a response only an `id`. */
export interface RpcMessage {
  readonly jsonrpc: '2.0';
  readonly id?: RpcId;
  readonly method?: string;
  readonly params?: JsonObject;
  readonly result?: unknown;
  readonly error?: unknown;
}

export interface RpcRequest extends RpcMessage {
  readonly id: RpcId;
  readonly method: string;
}

/** A response, less its id. */
export type Reply = Pick<RpcMessage, 'result' | 'error'>;

export const CALL_TOOL = 'tools/call';
export const CANCELLED = 'notifications/cancelled';
export const PROGRESS = 'notifications/progress';
export const ErrorCode = { invalidRequest: -32600, noSuchMethod: -32601, invalidParams: -32602, internal: -32603 };
export const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;

/** Keeps only the members that JSON-RPC defines: a parser that ignores case would read `Method` as `method`. */
export function readMessage(value: unknown): RpcMessage | undefined {
  if (!isObject(value) || value.jsonrpc !== '2.0') return undefined;
  const { id, method, result, error } = value;
  const params = value.params ?? undefined;
  if (id !== undefined && !isId(id)) return undefined;
  if (typeof method === 'string') {
    return params === undefined || isObject(params) ? { jsonrpc: '2.0', id, method, params } : undefined;
  }
  if (id === undefined || method !== undefined) return undefined;
  if (isObject(error)) return { jsonrpc: '2.0', id, error };
  return result === undefined ? undefined : { jsonrpc: '2.0', id, result };
}

export function isId(value: unknown): value is RpcId {
  return typeof value === 'string' || typeof value === 'number';
}

export function isRequest(message: RpcMessage): message is RpcRequest {
  return message.method !== undefined && message.id !== undefined;
}

/** From revision 2026-07-28 on there is no handshake, and each request names the revision itself. */
export function isStateless(request: RpcMessage): boolean {
  return stringAt(request.params, '_meta', 'io.modelcontextprotocol/protocolVersion') !== undefined;
}

export function progressToken(request: RpcMessage): unknown {
  return at(request.params, '_meta', 'progressToken');
}

export function notification(method: string, params?: JsonObject): RpcMessage {
  return { jsonrpc: '2.0', method, params };
}

export function errorReply(code: number, cause: string): Reply {
  return { error: { code, message: `acp-broker: ${cause}` } };
}

export function toolError(cause: string): CallToolResult {
  return { content: [{ type: 'text', text: `acp-broker: ${cause}` }], isError: true };
}

/**
 * Says why a request came to nothing. For a tool call that is a result, which clients hand to the model. A client that
 * asked for a task takes no result but a task, so it gets an error.
 */
export function failure(request: RpcRequest, cause: string): Reply {
  if (request.method !== CALL_TOOL || isObject(request.params?.task)) return errorReply(ErrorCode.internal, cause);
  return { result: { ...toolError(cause), ...(isStateless(request) && { resultType: 'complete' }) } };
}

/** The `failure` for a fault of a real server's. `cause` completes "the server ...". */
export function serverFailure(request: RpcRequest, server: string, cause: string, mayHaveRun: boolean): Reply {
  const effect = mayHaveRun ? ' The call was not repeated; it may or may not have run.' : ' The call did not run.';
  return failure(request, `the MCP server "${server}" ${cause}.${request.method === CALL_TOOL ? effect : ''}`);
}

// Reads the errors that a transport throws: what to tell the agent, and whether the request can have run.
import { codeOf } from '../common/errors.js';
import { at, isObject, type JsonObject, stringAt, tryParse } from '../common/json.js';
import { NotAccepted, ServerError } from './errors.js';

/** The SDK's SSE transport gives the status and the body only as text. */
const SSE_POST_ERROR = /^Error POSTing to endpoint \(HTTP (\d{3})\): (.*)/s;
/** Errors of DNS, of connecting and of the server's certificate, which all come before a byte of the request is sent. */
const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN)$|CERT|^UNABLE_TO_VERIFY/;
const CONNECTION_CLOSED = ['ECONNRESET', 'EPIPE'];

/** The HTTP status with which a server refused a message, if it did. */
export function httpStatus(error: unknown): number | undefined {
  if (error instanceof NotAccepted) return error.status;
  const status = at(error, 'data', 'status') ?? at(error, 'code') ?? Number(ssePostError(error)?.[1]);
  return typeof status === 'number' && status >= 300 ? status : undefined;
}

export function httpBody(error: unknown): string {
  return stringAt(error, 'data', 'text') ?? ssePostError(error)?.[2] ?? '';
}

/** The JSON-RPC error that came under an HTTP error status, if one did. One about credentials may quote them. */
export function replyInBody(httpError: unknown): { id: unknown; error: JsonObject } | undefined {
  if (refusesCredentials(httpStatus(httpError))) return undefined;
  const body = tryParse(httpBody(httpError));
  const error = at(body, 'error');
  return isObject(error) ? { id: at(body, 'id'), error } : undefined;
}

/** False only if it is certain that the server did not act on the request that failed with this error. */
export function mayHaveRun(error: unknown): boolean {
  if (error instanceof NotAccepted || refusesCredentials(httpStatus(error))) return false;
  return !NEVER_CONNECTED.test(systemCode(error) ?? '');
}

/** Completes "the server ...". It never quotes the error, which may hold the server's address or a credential. */
export function describeFailure(error: unknown): string {
  if (error instanceof ServerError) return error.message;
  const status = httpStatus(error);
  if (refusesCredentials(status)) return `refused the credentials (HTTP ${status})`;
  if (status !== undefined) return `answered with HTTP ${status}`;
  const code = systemCode(error);
  if (code === undefined) return 'cannot be reached, or does not speak MCP';
  return CONNECTION_CLOSED.includes(code) ? 'closed the connection before it answered' : `cannot be reached (${code})`;
}

/** The SDK's own errors have a `code` too, and are told apart by their `data`. */
function systemCode(error: unknown): string | undefined {
  return at(error, 'data') === undefined ? (codeOf(error) ?? codeOf(at(error, 'cause'))) : undefined;
}

function ssePostError(error: unknown): RegExpExecArray | null {
  return SSE_POST_ERROR.exec(stringAt(error, 'message') ?? '');
}

function refusesCredentials(status: number | undefined): boolean {
  return status === 401 || status === 403;
}

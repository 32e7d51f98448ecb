import { httpBody, httpStatus, replyInBody } from '../failure.js';

/**
 * What an HTTP error says of the MCP session.
 * - `expired`: the server turned the request away because it no longer knows the session, so the request did not run.
 * - `lost`: the session is gone, but the request may have run first.
 * - `alive`: only this request failed.
 */
export type SessionState = 'expired' | 'lost' | 'alive';

const GONE = [404, 410];
const TOO_MANY_REQUESTS = 429;

/**
 * MCP says that a server answers 404 for a session that it has ended. Servers also use 410, 400 and 500, which can
 * equally be about the one request, so a ping on the same session settles it.
 */
export async function sessionStateAfter(
  error: unknown,
  requestId: number,
  isPingRefused: () => Promise<boolean>,
): Promise<SessionState> {
  const status = httpStatus(error) ?? 0;
  if (GONE.includes(status) && replyInBody(error)?.id !== requestId) return 'expired';
  if (status === TOO_MANY_REQUESTS || !(await isPingRefused())) return 'alive';
  return [400, ...GONE].includes(status) && /session/i.test(httpBody(error)) ? 'expired' : 'lost';
}

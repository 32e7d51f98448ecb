import { CALL_TOOL } from '../rpc.js';

/** How long a server may say nothing about a request before it counts as hung. */
export interface Timeouts {
  readonly callMs: number;
  readonly otherMs: number;
}

export const DEFAULT_TIMEOUTS: Timeouts = { callMs: 5 * 60_000, otherMs: 50_000 };

/** How long the right answer may still take after a server has sent a bare 202, or an answer with a wrong id. */
export const LATE_ANSWER_MS = 2000;

const OPEN_ENDED = ['subscriptions/listen', 'tasks/result'];

/**
 * An older server may ignore the probe for a newer revision, and an error then tells the client to use the handshake.
 * Over HTTP an older server answers, so silence there is more likely a newer one that is still starting.
 */
export function probeMs(transport: string): number {
  return transport === 'http' ? 20_000 : 4000;
}

export function timeoutFor(method: string, transport: string, { callMs, otherMs }: Timeouts): number | undefined {
  if (OPEN_ENDED.includes(method)) return undefined;
  if (method === 'server/discover') return Math.min(probeMs(transport), otherMs);
  return method === CALL_TOOL ? callMs : otherMs;
}

import { UsageError } from '../common/errors.js';
import { MAX_TIMER_MS } from '../common/within.js';
import { DEFAULT_TIMEOUTS, type Timeouts } from '../mcp/upstream/timeouts.js';

const VARIABLE = 'ACP_BROKER_GATE_SILENCE_MS';

/** How long a gated server may stay silent about a request. */
export function readTimeouts(env: NodeJS.ProcessEnv): Timeouts {
  const text = env[VARIABLE];
  if (!text) return DEFAULT_TIMEOUTS;
  const ms = Number(text);
  if (!Number.isInteger(ms) || ms < 1 || ms > MAX_TIMER_MS) {
    throw new UsageError(`${VARIABLE} takes a number of milliseconds from 1 to ${MAX_TIMER_MS}; got "${text}"`);
  }
  return { callMs: ms, otherMs: ms };
}

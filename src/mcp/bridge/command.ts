import { fileURLToPath } from 'node:url';
import { proxyVariables } from '../../common/http/proxy.js';
import { httpFetch } from '../http/fetch.js';
import type { NetworkTarget } from '../network-target.js';

export interface BridgeCommand {
  readonly command: string;
  readonly args: readonly string[];
  readonly env: readonly { name: string; value: string }[];
}

export const TARGET_VARIABLE = 'ACP_BROKER_BRIDGE';
const PROBE_MS = 1500;

/** A stdio server that stands for `target`. The target is in its environment, out of the process list. */
export function bridgeCommand(target: NetworkTarget): BridgeCommand {
  const script = fileURLToPath(new URL('../../../dist/mcp/bridge/main.js', import.meta.url));
  // Agents start a stdio server with few of their own variables.
  const variables = { [TARGET_VARIABLE]: JSON.stringify(target), ...proxyVariables(new URL(target.url)) };
  const env = Object.entries(variables).map(([name, value]) => ({ name, value }));
  return { command: process.execPath, args: [script], env };
}

/** An SSE server starts with an `endpoint` event. A server that cannot be reached yet may turn out to be one. */
export async function maySpeakSse({ url, headers }: Omit<NetworkTarget, 'type'>): Promise<boolean> {
  const request = { headers: { ...headers, accept: 'text/event-stream' }, signal: AbortSignal.timeout(PROBE_MS) };
  const response = await httpFetch(url, request).catch(() => undefined);
  if (response === undefined) return true;
  let greeting = '';
  try {
    for await (const bytes of response.body ?? []) {
      greeting += Buffer.from(bytes).toString();
      if (/^event: ?endpoint/m.test(greeting)) return true;
      if (greeting.length > 4096) break;
    }
  } catch {
    // A stream that stays silent is a streamable HTTP server's.
  }
  return false;
}

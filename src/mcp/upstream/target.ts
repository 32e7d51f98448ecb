import type { Transport } from '@modelcontextprotocol/client';
import { arrayAt, at, stringAt } from '../../common/json.js';
import type { NetworkTarget } from '../network-target.js';
import { StdioTransport, type StdioTarget } from './stdio-transport.js';
import type { Timeouts } from './timeouts.js';

export interface RealServer {
  readonly name: string;
  readonly target: Target;
  readonly timeouts: Timeouts;
  /** Gets the cause of each failed request, in words that are safe to log. */
  readonly onFailure: (cause: string) => void;
}

/** Where a real server is. It holds credentials, so none of it is logged or quoted in an error. */
export type Target = NetworkTarget | StdioTarget;

/** Where a stdio server starts, and the environment that its own variables are laid over. */
export type LaunchContext = Pick<StdioTarget, 'cwd' | 'env'>;

/** Reads an entry of `mcpServers`. Throws if the gate could not connect to it. */
export function readTarget(entry: unknown, { cwd, env }: LaunchContext): Target {
  const type = (stringAt(entry, 'type') ?? 'stdio').replace(/^streamable[-_]/, '');
  if (type === 'stdio') {
    const command = stringAt(entry, 'command');
    if (!command) throw new Error('its entry has no command');
    return { type, command, args: arrayAt(entry, 'args').map(String), cwd, env: { ...env, ...pairs(entry, 'env') } };
  }
  if (type !== 'http' && type !== 'sse') throw new Error('its transport is not stdio, HTTP or SSE');
  const url = stringAt(entry, 'url') ?? '';
  if (!URL.canParse(url) || !/^https?:$/.test(new URL(url).protocol)) throw new Error('its URL is not an HTTP one');
  return { type, url, headers: pairs(entry, 'headers'), loginName: stringAt(entry, 'name') };
}

/** A transport that has not been started. The SDK is loaded only for a server on the network. */
export async function createTransport(target: Target): Promise<Transport> {
  if (target.type === 'stdio') return new StdioTransport(target);
  return (await import('./network-transport.js')).networkTransport(target);
}

function pairs(entry: unknown, key: string): Record<string, string> {
  return Object.fromEntries(arrayAt(entry, key).map((pair) => [at(pair, 'name'), String(at(pair, 'value') ?? '')]));
}

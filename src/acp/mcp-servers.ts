import { at, stringAt } from '../common/json.js';
import type { ProtocolVersion } from './agent-profile.js';

export interface NameValue {
  readonly name: string;
  readonly value: string;
}

/** An entry of `mcpServers`, as the broker writes one. */
export type McpServerEntry =
  | { type: 'http' | 'sse'; name: string; url: string; headers: readonly NameValue[] }
  | { type?: 'stdio'; name: string; command: string; args: readonly string[]; env: readonly NameValue[] };

export function headerList(headers: Readonly<Record<string, string>>): NameValue[] {
  return Object.entries(headers).map(([name, value]) => ({ name, value }));
}

export function serverName(entry: unknown): string | undefined {
  return stringAt(entry, 'name');
}

/** Version 1 knows a stdio server by its having no type; version 2 wants it named. */
export function stdioType(protocol: ProtocolVersion): { type?: 'stdio' } {
  return protocol === 2 ? { type: 'stdio' } : {};
}

const NETWORK_TYPES: readonly unknown[] = ['http', 'sse', 'streamable_http', 'streamable-http'];

/** Why `--trust name` does not hold for a session with these servers, if it does not. */
export function whyNotTrusted(name: string, servers: readonly unknown[]): string | undefined {
  const named = servers.filter((entry) => serverName(entry) === name);
  if (named.length === 0) return 'the session has no server of that name';
  if (named.length > 1) return 'the session has several servers of that name';
  const [entry] = named;
  // The host itself serves such a server, over the ACP connection.
  const isHosts = stringAt(entry, 'type') === 'acp' && stringAt(entry, 'serverId') !== undefined;
  if (isHosts && (at(entry, 'command') ?? at(entry, 'url')) === undefined) return undefined;
  if (!NETWORK_TYPES.includes(stringAt(entry, 'type')) || stringAt(entry, 'command') !== undefined) {
    return 'it is not an HTTP or SSE server';
  }
  return isLoopback(stringAt(entry, 'url') ?? '') ? undefined : 'its address is not on loopback';
}

function isLoopback(address: string): boolean {
  // URL parsers disagree about backslashes and white space, and the agent's may not be ours.
  if (/[\\\s]/.test(address) || !URL.canParse(address)) return false;
  const { protocol, hostname } = new URL(address);
  return /^https?:$/.test(protocol) && /^(localhost|\[::1\]|127(\.\d+){3})$/.test(hostname);
}

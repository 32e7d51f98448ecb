import { isIP } from 'node:net';
import { domainMatches, hostOf } from '../../policy/rules/domain-pattern.js';

export const LOOPBACK: readonly string[] = ['localhost', '127.0.0.1', '[::1]'];

/** A host as an address would spell it: in lower case, a number in its usual form, and IPv6 in brackets. */
export function normalHost(host: string): string | undefined {
  return hostOf(`http://${isIP(host) === 6 ? `[${host}]` : host}`);
}

/** Whether `sandbox.hosts` names a host. An entry is `example.com` or `*.example.com`, for any port or with one. */
export function isListed(entries: readonly string[], host: string, port: number): boolean {
  return entries.some((entry) => {
    const [, name = '', listedPort = port] = /^(.*?)(?::(\d+))?$/.exec(entry) ?? [];
    const labels = normalHost(name)?.split('.');
    return labels !== undefined && Number(listedPort) === port && domainMatches({ kind: 'domain', labels }, host);
  });
}

/** Whether `sandbox.hosts` opens a port of this machine's loopback. */
export function isPortListed(entries: readonly string[], port: number): boolean {
  return LOOPBACK.some((host) => isListed(entries, host, port));
}

/** The ports of this machine's loopback that `sandbox.hosts` names by number. */
export function listedPorts(entries: readonly string[]): number[] {
  return entries.flatMap((entry) => {
    const port = Number(/:(\d+)$/.exec(entry)?.[1]);
    return isPortListed([entry], port) ? [port] : [];
  });
}

// Whoever owns a name can point it at this machine, or at the address where a cloud hands out credentials.
import { lookup } from 'node:dns';
import { BlockList, isIP, type LookupFunction } from 'node:net';
import { hostname, networkInterfaces } from 'node:os';
import { bareHost, isLoopback } from '../../common/http/proxy.js';
import { portOf } from '../../common/port-of.js';
import { isListed, normalHost } from './hosts.js';

/** Private networks are left out on purpose: a company's registry is often in one. */
const LOCAL_RANGES = [
  ['127.0.0.0/8', '::1', '0.0.0.0/8', '::'],
  // Link-local, where most clouds keep their metadata service. Then multicast and broadcast.
  ['169.254.0.0/16', 'fe80::/10', '224.0.0.0/4', 'ff00::/8', '255.255.255.255'],
  // The other metadata services: Alibaba, Azure, Oracle, AWS, Google, Scaleway and Linode.
  ['100.100.100.200', 'fd00:100::100:200', '168.63.129.16', '192.0.0.192', 'fd00:c1::a9fe:a9fe'],
  ['fd00:ec2::/32', 'fd20:ce::254', 'fd00:42::42', 'fd00:a9fe:a9fe::1'],
].flat();
const LOCAL = listOf(LOCAL_RANGES);
const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

export class LocalAddressError extends Error {}

/** Whether a host, as `normalHost` spells it, is this machine or its link. A name may still lead there. */
export function isLocalHost(host: string): boolean {
  return isIP(bareHost(host)) ? isLocalAddress(bareHost(host)) : isLoopback({ hostname: host });
}

/** The ports of those addresses that lead to this machine. */
export function localPorts(urls: readonly (string | undefined)[]): number[] {
  const parsed = urls.flatMap((url = '') => (URL.canParse(url) ? [new URL(url)] : []));
  const isHere = (host: string): boolean => host === hostname().toLowerCase() || isLocalHost(host);
  return parsed.filter((url) => isHere(normalHost(url.hostname) ?? '')).map(portOf);
}

/**
 * Resolves a name, and drops the local addresses that `entries` do not list. The connection is made to what this
 * gives, so the name cannot change between the check and its use.
 */
export function guardedLookup(entries: readonly string[], port: number): LookupFunction {
  const listedAddresses = entries.filter((entry) => isIP(bareHost(entry.replace(/:\d+$/, ''))));
  const mayUse = (name: string, address: string): boolean =>
    isListed(listedAddresses, normalHost(address) ?? '', port) ||
    // `localhost` gets this far only if it is listed.
    (isLoopback({ hostname: name }) ? LOOPBACK.check(address, familyOf(address)) : !isLocalAddress(address));
  return (name, options, done) =>
    lookup(name, { ...options, all: true }, (error, found) => {
      if (error) return done(error, []);
      const usable = found.filter(({ address }) => mayUse(name, address));
      if (usable[0] === undefined) done(new LocalAddressError(`${name} leads to a local address`), []);
      else if (options.all) done(null, usable);
      else done(null, usable[0].address, usable[0].family);
    });
}

function isLocalAddress(address: string): boolean {
  const [unscoped = ''] = address.split('%');
  return !isIP(unscoped) || [LOCAL, listOf(ownAddresses())].some((list) => list.check(unscoped, familyOf(unscoped)));
}

/** A server that listens on every interface answers on these as it does on loopback. They change with the network. */
function ownAddresses(): string[] {
  try {
    return Object.values(networkInterfaces()).flatMap((each = []) => each.map(({ address }) => address));
  } catch {
    // Some containers refuse the question.
    return [];
  }
}

function listOf(ranges: readonly string[]): BlockList {
  const list = new BlockList();
  for (const range of ranges) {
    const [network = '', length = isIP(network) === 6 ? 128 : 32] = range.split('/');
    const bits = Number(length);
    list.addSubnet(network, bits, familyOf(network));
    if (isIP(network) === 6) continue;
    // The IPv6 addresses that carry an IPv4 one: compatible, translated, NAT64 and 6to4. `BlockList` knows the mapped.
    for (const prefix of ['::', '::ffff:0:', '64:ff9b::']) list.addSubnet(prefix + network, 96 + bits, 'ipv6');
    const hex = Buffer.from(network.split('.').map(Number)).toString('hex');
    list.addSubnet(`2002:${hex.slice(0, 4)}:${hex.slice(4)}::`, 16 + bits, 'ipv6');
  }
  return list;
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 6 ? 'ipv6' : 'ipv4';
}

import { UsageError } from '../../common/errors.js';
import { portOf } from '../../common/port-of.js';
import { matchesWildcard } from '../wildcard.js';

/** `WebFetch(domain:example.com)`. */
export interface DomainPattern {
  readonly kind: 'domain';
  readonly labels: readonly string[];
  /** Only `localhost` takes one. */
  readonly port?: number;
}

export function parseDomainPattern(specifier: string): DomainPattern {
  const port = Number(/^domain: *localhost:(\d{1,5})$/i.exec(specifier)?.[1]);
  if (port > 0 && port < 65_536) return { kind: 'domain', labels: ['localhost'], port };
  const domain = /^domain: *(\[[\da-f:]+\]|[^\s/\\:@?#]+)$/i.exec(specifier)?.[1];
  const host = domain === undefined ? undefined : hostOf(`http://${domain}`);
  if (host === undefined)
    throw new UsageError('expected WebFetch(domain:HOST), with no scheme or path, and a port only after localhost');
  return { kind: 'domain', labels: host.split('.') };
}

/** The host of a web address, in lower case and without a trailing dot. */
export function hostOf(url: string): string | undefined {
  // Parsers disagree on which host these mean.
  if (/[\\\s]/.test(url.split(/[?#]/, 1)[0]!.split('/', 3).join('/')) || !URL.canParse(url)) return undefined;
  const { protocol, hostname } = new URL(url);
  return protocol === 'http:' || protocol === 'https:' ? hostname.replace(/\.$/, '') : undefined;
}

export function addressMatches(pattern: DomainPattern, url: string): boolean {
  const host = hostOf(url);
  return host !== undefined && domainMatches(pattern, host) && (pattern.port ?? portOf(url)) === portOf(url);
}

/** A leading `*.` stands for subdomains at any depth. Any other `*` stays within its label. */
export function domainMatches({ labels }: DomainPattern, host: string): boolean {
  const actual = host.split('.');
  const extra = actual.length - labels.length;
  if (extra < 0 || (extra > 0 && labels[0] !== '*')) return false;
  return labels.every((label, index) => matchesWildcard(label, actual[index + extra]!));
}

// Which proxy, if any, the environment names for a URL. The variables are read as curl reads them.
import { BlockList, isIP } from 'node:net';

const DEFAULT_PORTS: Readonly<Record<string, string>> = { 'http:': '80', 'https:': '443' };

/** The request never left for its server. The message holds no address and no password. */
export class ProxyError extends Error {
  static refused(status: number): ProxyError {
    return new ProxyError(`the proxy answered with HTTP ${status}`);
  }

  static silent(code: string | undefined): ProxyError {
    return new ProxyError(`the proxy does not answer${code ? ` (${code})` : ''}`);
  }
}

/** Throws if the variable is set and is no HTTP proxy: connecting directly would go against the user's choice. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv = process.env): URL | undefined {
  const [name, value] = proxySetting(url, env) ?? [];
  if (value === undefined) return undefined;
  const address = value.includes('://') ? value : `http://${value}`;
  if (URL.canParse(address) && /^https?:/i.test(address)) return new URL(address);
  throw new ProxyError(`${name} is not the URL of an HTTP or HTTPS proxy`);
}

/** The variables with which another process would reach `url` the same way. */
export function proxyVariables(url: URL, env: NodeJS.ProcessEnv = process.env): Record<string, string> {
  const setting = proxySetting(url, env);
  return Object.fromEntries(setting ? [setting] : []);
}

export function isLoopback({ hostname }: Pick<URL, 'hostname'>): boolean {
  return /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

function proxySetting(url: URL, env: NodeJS.ProcessEnv): [name: string, value: string] | undefined {
  // A proxy's loopback is not this machine's, and it would read the credentials in the request.
  if (url.protocol === 'http:' && isLoopback(url)) return undefined;
  const exempt = (env.no_proxy || env.NO_PROXY || '').toLowerCase().split(/[\s,]+/);
  if (exempt.some((entry) => entry !== '' && matches(entry, url))) return undefined;
  const lowerName = `${url.protocol.slice(0, -1)}_proxy`;
  const name = [lowerName, lowerName.toUpperCase()].find((each) => env[each]?.trim());
  return name === undefined ? undefined : [name, env[name]!.trim()];
}

/** An entry is `*`, a domain with its subdomains, an address or a range such as `10.0.0.0/8`, with or without a port. */
function matches(entry: string, url: URL): boolean {
  if (entry === '*') return true;
  const [, pattern = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (port !== undefined && port !== (url.port || DEFAULT_PORTS[url.protocol])) return false;
  const host = bareHost(url.hostname);
  if (isIP(host)) return isInRange(host, bareHost(pattern));
  return `.${host}`.endsWith(`.${bareHost(pattern).replace(/^\*?\./, '')}`);
}

function isInRange(address: string, range: string): boolean {
  const family = isIP(address) === 6 ? 'ipv6' : 'ipv4';
  const [network = '', bits = family === 'ipv6' ? '128' : '32'] = range.split('/');
  const list = new BlockList();
  try {
    list.addSubnet(network, Number.parseInt(bits), family);
  } catch {
    return false;
  }
  return list.check(address, family);
}

/** Without the brackets of an IPv6 address, or the last dot of a full domain name. */
export function bareHost(host: string): string {
  return host.replace(/^\[|\]$|\.$/g, '');
}

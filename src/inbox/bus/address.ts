import { readFileSync } from 'node:fs';
import { type Authenticator, credsAuthenticator, nkeyAuthenticator } from '@nats-io/transport-node';
import type { NodeConnectionOptions } from '@nats-io/transport-node/lib/connect.js';
import { decodeText } from '../../common/decode-text.js';
import { messageOf, UsageError } from '../../common/errors.js';
import type { NatsSettings } from '../../config/keys/inbox.js';

/** Where the bus is, and how to log in. */
export interface BusAddress {
  /** For messages. It holds no credentials. */
  readonly name: string;
  readonly options: NodeConnectionOptions;
}

const FORM = '--bus takes nats://HOST:PORT or tls://HOST:PORT, or several with commas between them';

/** Credentials come from the URL, then from the variables that the `nats` command reads, then from the config. */
export function readBusAddress(
  urls: string,
  settings: NatsSettings = {},
  env: NodeJS.ProcessEnv = process.env,
): BusAddress {
  const servers = urls.split(',').map(parseUrl);
  const setting = (name: keyof NatsSettings): string | undefined => env[`NATS_${name.toUpperCase()}`] || settings[name];
  const file = (name: keyof NatsSettings): string | undefined => readFile(name, setting(name));

  const [ca, cert, key] = [file('ca'), file('cert'), file('key')];
  if ((cert === undefined) !== (key === undefined)) throw new UsageError("the bus's cert and key go together");
  const wantsTls = servers.some(({ protocol }) => protocol === 'tls:') || ca !== undefined || cert !== undefined;
  const login = loginIn(servers) ?? { user: setting('user'), pass: setting('password'), token: setting('token') };
  return {
    name: servers.map(({ protocol, host }) => `${protocol}//${host}`).join(','),
    options: {
      servers: servers.map(({ host }) => host),
      ...login,
      authenticator: authenticatorOf(file('creds'), file('nkey')),
      tls: wantsTls ? { ca, cert, key } : undefined,
    },
  };
}

/** The URL is not quoted back: it may hold a password. */
function parseUrl(text: string): URL {
  const whole = text.includes('://') ? text.trim() : `nats://${text.trim()}`;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  if (!url?.hostname || !/^(nats|tls):$/.test(url.protocol) || url.pathname.length > 1) throw new UsageError(FORM);
  return url;
}

/** As in NATS's own tools, a user without a password is a token. */
function loginIn(servers: readonly URL[]): Pick<NodeConnectionOptions, 'user' | 'pass' | 'token'> | undefined {
  const url = servers.find(({ username }) => username !== '');
  if (url === undefined) return undefined;
  try {
    const [user, pass] = [url.username, url.password].map(decodeURIComponent);
    return pass ? { user, pass } : { token: user };
  } catch {
    throw new UsageError('in the user and the password of --bus, write % as %25');
  }
}

function authenticatorOf(creds: string | undefined, nkey: string | undefined): Authenticator | undefined {
  const seed = nkey && (/\bSU[A-Z2-7]+/.exec(nkey)?.[0] ?? '');
  const text = creds ?? seed;
  if (text === undefined) return undefined;
  try {
    const authenticator = (creds === undefined ? nkeyAuthenticator : credsAuthenticator)(Buffer.from(`${text}`));
    if (!(authenticator('a trial') as { sig?: string }).sig) throw new Error('it holds no key');
    return authenticator;
  } catch {
    throw new UsageError(
      `the bus's ${creds === undefined ? 'nkey file holds no user seed' : 'creds file is not valid'}`,
    );
  }
}

function readFile(name: string, path: string | undefined): string | undefined {
  try {
    return path === undefined ? undefined : decodeText(readFileSync(path));
  } catch (error) {
    throw new UsageError(`cannot read the bus's ${name} file: ${messageOf(error)}`);
  }
}

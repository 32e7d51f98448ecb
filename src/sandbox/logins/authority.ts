// To add a token to an HTTPS request, the proxy has to be the server that the command talks to. Node can sign, but has
// no way to write a certificate, so these are put together here. See RFC 5280, section 4.1.
import { createHash, generateKeyPairSync, type KeyObject, randomBytes, sign, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { createSecureContext, type SecureContext } from 'node:tls';

const DAY_MS = 86_400_000;
const NAME = 'acp-broker sandbox';

const der = (tag: number, ...parts: Buffer[]): Buffer => {
  const body = Buffer.concat(parts);
  const { length } = body;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255];
  return Buffer.concat([Buffer.from([tag, ...size]), body]);
};
const hex = (text: string): Buffer => Buffer.from(text, 'hex');
const sequence = (...parts: Buffer[]): Buffer => der(0x30, ...parts);
const id = (encoded: string): Buffer => der(0x06, hex(encoded));
const TRUE = hex('0101ff');
const ECDSA_WITH_SHA256 = sequence(id('2a8648ce3d040302'));
const commonName = (text: string): Buffer => sequence(der(0x31, sequence(id('550403'), der(0x0c, Buffer.from(text)))));
const time = (ms: number): Buffer =>
  der(0x17, Buffer.from(new Date(ms).toISOString().replace(/^\d\d|[-:T]|\.\d+/g, '')));

const EXTENSIONS = {
  isAuthority: sequence(id('551d13'), TRUE, der(0x04, sequence(TRUE))),
  signsCertificates: sequence(id('551d0f'), TRUE, der(0x04, hex('03020204'))),
  isServer: sequence(id('551d25'), der(0x04, sequence(id('2b06010505070301')))),
  key: (key: KeyObject): Buffer => sequence(id('551d0e'), der(0x04, der(0x04, digestOf(key)))),
  issuerKey: (key: KeyObject): Buffer => sequence(id('551d23'), der(0x04, sequence(der(0x80, digestOf(key))))),
  host: (host: string): Buffer => sequence(id('551d11'), der(0x04, sequence(generalName(host)))),
};

/** A certificate authority that only one session's commands trust. Its key never leaves memory. */
export class Authority {
  /** As PEM. */
  readonly certificate: string;
  readonly #keys: Keys = newKeys();
  readonly #contexts: Map<string, SecureContext> = new Map();

  constructor() {
    const { isAuthority, signsCertificates } = EXTENSIONS;
    this.certificate = this.#issue(NAME, this.#keys.publicKey, [isAuthority, signsCertificates]);
  }

  /** `host` is spelled as in a URL. */
  contextFor(host: string): SecureContext {
    if (!this.#contexts.has(host)) {
      const { publicKey, privateKey } = newKeys();
      const cert = this.#issue(`${NAME} proxy`, publicKey, [EXTENSIONS.isServer, EXTENSIONS.host(host)]);
      this.#contexts.set(host, createSecureContext({ cert, key: privateKey.export({ type: 'pkcs8', format: 'pem' }) }));
    }
    return this.#contexts.get(host)!;
  }

  #issue(subject: string, key: KeyObject, extensions: readonly Buffer[]): string {
    const body = sequence(
      der(0xa0, hex('020102')),
      der(0x02, hex('01'), randomBytes(15)),
      ECDSA_WITH_SHA256,
      commonName(NAME),
      sequence(time(Date.now() - DAY_MS), time(Date.now() + 365 * DAY_MS)),
      commonName(subject),
      key.export({ type: 'spki', format: 'der' }),
      der(0xa3, sequence(...extensions, EXTENSIONS.key(key), EXTENSIONS.issuerKey(this.#keys.publicKey))),
    );
    const signature = der(0x03, hex('00'), sign('sha256', body, this.#keys.privateKey));
    return new X509Certificate(sequence(body, ECDSA_WITH_SHA256, signature)).toString();
  }
}

interface Keys {
  readonly publicKey: KeyObject;
  readonly privateKey: KeyObject;
}

function newKeys(): Keys {
  return generateKeyPairSync('ec', { namedCurve: 'P-256' });
}

function digestOf(key: KeyObject): Buffer {
  return createHash('sha256')
    .update(key.export({ type: 'spki', format: 'der' }))
    .digest()
    .subarray(0, 20);
}

function generalName(host: string): Buffer {
  if (isIP(host) === 4) return der(0x87, Buffer.from(host.split('.').map(Number)));
  if (!host.startsWith('[')) return der(0x82, Buffer.from(host));
  const [start = '', end = ''] = host
    .slice(1, -1)
    .split('::')
    .map((half) => half.replace(/(\w+):?/g, (_, group: string) => group.padStart(4, '0')));
  return der(0x87, hex(start + end.padStart(32 - start.length, '0')));
}

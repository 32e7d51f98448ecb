import { generateKeyPairSync, sign } from 'node:crypto';

/** One DER element. */
function der(tag: number, ...parts: (Buffer | string)[]) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const { length } = body;
  const size = length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.from([tag, ...size]), body]);
}

const sequence = (...parts: Buffer[]) => der(0x30, ...parts);
const hex = (text: string) => Buffer.from(text, 'hex');

/** A key and a self-signed certificate for a host name. Node can make neither, and a key does not belong in a repository. */
export function selfSigned(host: string) {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const ed25519 = sequence(der(0x06, hex('2b6570')));
  const commonName = sequence(der(0x31, sequence(der(0x06, hex('550403')), der(0x0c, host))));
  const validity = sequence(der(0x17, '200101000000Z'), der(0x18, '99991231235959Z'));
  const key = publicKey.export({ type: 'spki', format: 'der' });
  const signed = sequence(der(0x02, hex('01')), ed25519, commonName, validity, commonName, key);
  const certificate = sequence(signed, ed25519, der(0x03, hex('00'), sign(null, signed, privateKey)));
  const lines = certificate.toString('base64').replace(/.{1,64}/g, '$&\n');
  return {
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
    cert: `-----BEGIN CERTIFICATE-----\n${lines}-----END CERTIFICATE-----\n`,
  };
}

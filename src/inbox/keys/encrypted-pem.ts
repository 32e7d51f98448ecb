// Node's own export stretches a passphrase with 2,048 rounds of PBKDF2, which is no obstacle to an agent that can read
// the file. This writes the same standard format (PKCS #8 with PBES2) with scrypt, as RFC 7914 lays it out.
import { createCipheriv, type KeyObject, randomBytes, scryptSync } from 'node:crypto';

// OpenSSL refuses to read a key that takes more than 32 MB to open, so the cost is in `p`.
const COST = { N: 16_384, r: 8, p: 10 };

const TAG = { integer: 0x02, octets: 0x04, oid: 0x06, sequence: 0x30 };
const PBES2 = der(TAG.oid, Buffer.from('2a864886f70d01050d', 'hex'));
const SCRYPT = der(TAG.oid, Buffer.from('2b06010401da47040b', 'hex'));
const AES_256_CBC = der(TAG.oid, Buffer.from('60864801650304012a', 'hex'));

export function encryptedPem(key: KeyObject, passphrase: string): string {
  const salt = randomBytes(16);
  const iv = randomBytes(16);
  const cipher = createCipheriv('aes-256-cbc', scryptSync(passphrase, salt, 32, COST), iv);
  const encrypted = Buffer.concat([cipher.update(key.export({ type: 'pkcs8', format: 'der' })), cipher.final()]);

  const derivation = sequence(SCRYPT, sequence(der(TAG.octets, salt), ...[COST.N, COST.r, COST.p].map(integer)));
  const scheme = sequence(PBES2, sequence(derivation, sequence(AES_256_CBC, der(TAG.octets, iv))));
  const base64 = sequence(scheme, der(TAG.octets, encrypted)).toString('base64');
  const lines = base64.replace(/.{1,64}/g, '$&\n');
  return `-----BEGIN ENCRYPTED PRIVATE KEY-----\n${lines}-----END ENCRYPTED PRIVATE KEY-----\n`;
}

function sequence(...members: Buffer[]): Buffer {
  return der(TAG.sequence, Buffer.concat(members));
}

/** For values below 2^15. */
function integer(value: number): Buffer {
  return der(TAG.integer, Buffer.from(value < 0x80 ? [value] : [value >> 8, value & 0xff]));
}

/** For contents below 256 bytes. */
function der(tag: number, content: Buffer): Buffer {
  const length = content.length < 0x80 ? [content.length] : [0x81, content.length];
  return Buffer.concat([Buffer.from([tag, ...length]), content]);
}

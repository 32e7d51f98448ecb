// Node's own export stretches a passphrase with 2,048 rounds of PBKDF2, which is no obstacle to an agent that can read
// the file. This writes the same standard format (PKCS #8 with PBES2) with scrypt, as RFC 7914 lays it out.
import { createCipheriv, type KeyObject, randomBytes, scryptSync } from 'node:crypto';
import { type BaseBlock, Integer, ObjectIdentifier, OctetString, Sequence } from 'asn1js';

// OpenSSL refuses to read a key that takes more than 32 MB to open, so the cost is in `p`.
const COST = { N: 16_384, r: 8, p: 10 };

const PBES2 = new ObjectIdentifier({ value: '1.2.840.113549.1.5.13' });
const SCRYPT = new ObjectIdentifier({ value: '1.3.6.1.4.1.11591.4.11' });
const AES_256_CBC = new ObjectIdentifier({ value: '2.16.840.1.101.3.4.1.42' });

export function encryptedPem(key: KeyObject, passphrase: string): string {
  const salt = randomBytes(16);
  const iv = randomBytes(16);
  const cipher = createCipheriv('aes-256-cbc', scryptSync(passphrase, salt, 32, COST), iv);
  const encrypted = Buffer.concat([cipher.update(key.export({ type: 'pkcs8', format: 'der' })), cipher.final()]);

  const cost = [COST.N, COST.r, COST.p].map((value) => new Integer({ value }));
  const derivation = sequence(SCRYPT, sequence(octets(salt), ...cost));
  const scheme = sequence(PBES2, sequence(derivation, sequence(AES_256_CBC, octets(iv))));
  const base64 = Buffer.from(sequence(scheme, octets(encrypted)).toBER()).toString('base64');
  const lines = base64.replace(/.{1,64}/g, '$&\n');
  return `-----BEGIN ENCRYPTED PRIVATE KEY-----\n${lines}-----END ENCRYPTED PRIVATE KEY-----\n`;
}

function sequence(...value: BaseBlock[]): Sequence {
  return new Sequence({ value });
}

function octets(valueHex: Buffer): OctetString {
  return new OctetString({ valueHex });
}

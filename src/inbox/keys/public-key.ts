import { createHash, createPublicKey, type KeyObject } from 'node:crypto';
import { UsageError } from '../../common/errors.js';

/** One word that needs no quotes: the key's 32 bytes in hex, and a check that catches a slip in copying. */
export function formatPublicKey(key: KeyObject): string {
  const bytes = Buffer.from(key.export({ format: 'jwk' }).x!, 'base64url');
  return `ed25519_${bytes.toString('hex')}${checkOf(bytes)}`;
}

export function parsePublicKey(word: string): KeyObject {
  const [, hex, check] = /^ed25519_([0-9a-f]{64})([0-9a-f]{4})$/.exec(word.trim()) ?? [];
  // What was given is not quoted back: it may be the private key.
  if (hex === undefined) {
    throw new UsageError('--approver takes the public key that "acp-broker keygen" printed: ed25519_ and 68 digits');
  }
  const bytes = Buffer.from(hex, 'hex');
  if (check !== checkOf(bytes)) {
    throw new UsageError('the key after --approver has a typo; "acp-broker keygen --show FILE" prints it again');
  }
  return createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x: bytes.toString('base64url') } });
}

function checkOf(bytes: Buffer): string {
  return createHash('sha256').update(bytes).digest('hex').slice(0, 4);
}

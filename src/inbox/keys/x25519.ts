// An approver has one key, of the signing kind. Sealing needs the same key on the equivalent curve X25519, as when age
// encrypts to an ssh-ed25519 key.
import type { KeyObject } from 'node:crypto';
import { ed25519 } from '@noble/curves/ed25519.js';

export function x25519PublicKey(key: KeyObject): Buffer {
  return Buffer.from(ed25519.utils.toMontgomery(Buffer.from(key.export({ format: 'jwk' }).x!, 'base64url')));
}

export function x25519PrivateKey(key: KeyObject): Buffer {
  return Buffer.from(ed25519.utils.toMontgomerySecret(Buffer.from(key.export({ format: 'jwk' }).d!, 'base64url')));
}

// An approver has one key, of the signing kind. Sealing needs the same key on the equivalent curve X25519, as when age
// encrypts to an ssh-ed25519 key. RFC 7748 (4.1) and RFC 8032 (5.1.5) give the two conversions.
import { createHash, type KeyObject } from 'node:crypto';

const PRIME = 2n ** 255n - 19n;

/** u = (1 + y) / (1 - y). It works on public data only. */
export function x25519PublicKey(ed25519: KeyObject): Buffer {
  const bytes = Buffer.from(ed25519.export({ format: 'jwk' }).x!, 'base64url');
  const y = BigInt.asUintN(255, BigInt(`0x${bytes.reverse().toString('hex')}`)) % PRIME;
  const u = ((1n + y) * power(PRIME + 1n - y, PRIME - 2n)) % PRIME;
  return Buffer.from(u.toString(16).padStart(64, '0'), 'hex').reverse();
}

export function x25519PrivateKey(ed25519: KeyObject): Buffer {
  const seed = Buffer.from(ed25519.export({ format: 'jwk' }).d!, 'base64url');
  return createHash('sha512').update(seed).digest().subarray(0, 32);
}

function power(base: bigint, exponent: bigint): bigint {
  let result = 1n;
  for (const bit of exponent.toString(2)) result = (result * result * (bit === '1' ? base : 1n)) % PRIME;
  return result;
}

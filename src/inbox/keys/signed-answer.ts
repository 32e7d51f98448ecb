import { type KeyObject, randomUUID, sign, verify } from 'node:crypto';
import { isObject } from '../../common/json.js';

export interface Choice {
  readonly id: string;
  readonly optionId: string;
  /** Of the request as the signer got it. */
  readonly digest: string;
}

export interface SignedAnswer extends Choice {
  /** Tells two answers to one request apart, so that each can be spent. */
  readonly nonce: string;
  /** Milliseconds since the epoch. */
  readonly signedAt: number;
  readonly signature: string;
}

export function signAnswer(
  { id, optionId, digest }: Choice,
  privateKey: KeyObject,
  nonce: string = randomUUID(),
): SignedAnswer {
  const fields = { id, optionId, digest, nonce, signedAt: Date.now() };
  return { ...fields, signature: sign(null, signedBytes(fields), privateKey).toString('base64url') };
}

export function isSignedBy(answer: unknown, publicKey: KeyObject): answer is SignedAnswer {
  if (!isObject(answer)) return false;
  const { id, optionId, digest, nonce, signedAt, signature } = answer;
  if (typeof signature !== 'string' || typeof signedAt !== 'number') return false;
  if (![id, optionId, digest, nonce].every((field) => typeof field === 'string')) return false;
  return verify(null, signedBytes(answer), publicKey, Buffer.from(signature, 'base64url'));
}

function signedBytes(fields: Partial<Record<keyof SignedAnswer, unknown>>): Buffer {
  const { id, optionId, digest, nonce, signedAt } = fields;
  return Buffer.from(JSON.stringify(['acp-broker answer 1', id, optionId, digest, nonce, signedAt]));
}

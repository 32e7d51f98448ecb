import { type KeyObject, randomUUID } from 'node:crypto';
import { formatPublicKey } from '../keys/public-key.js';
import { isSignedBy, type SignedAnswer } from '../keys/signed-answer.js';
import { SIGNATURE_LIFE_MS } from '../protocol.js';

/** Checks that an answer is an approver's, is used once, and is recent. Only an approver can make it hold more. */
export class Signatures {
  /** By the words that `--approver` gave. */
  readonly #approvers: ReadonlyMap<string, KeyObject>;
  readonly #spentNonces: Set<string> = new Set();
  /** When each of this broker's own nonces was given out. */
  readonly #issuedAt: Map<string, number> = new Map();

  constructor(approvers: readonly KeyObject[]) {
    this.#approvers = new Map(approvers.map((key) => [formatPublicKey(key), key]));
  }

  /** Gives nothing for a signature that is no approver's, or was used before. */
  spend(answer: unknown): { answer: SignedAnswer; approver: string } | undefined {
    for (const [approver, key] of this.#approvers) {
      if (!isSignedBy(answer, key) || this.#spentNonces.has(answer.nonce)) continue;
      this.#spentNonces.add(answer.nonce);
      return { answer, approver };
    }
    return undefined;
  }

  isRecent({ nonce, signedAt }: SignedAnswer): boolean {
    return Math.abs(Date.now() - (this.#issuedAt.get(nonce) ?? signedAt)) <= SIGNATURE_LIFE_MS;
  }

  /** For a signer whose clock differs. Nobody can sign this nonce before now, so it dates a signature by our clock. */
  issueNonce(): string {
    const nonce = randomUUID();
    this.#issuedAt.set(nonce, Date.now());
    return nonce;
  }
}

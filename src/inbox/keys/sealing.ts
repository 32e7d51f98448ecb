// A sealed message is: the number of approvers, a slot for each, and a text encrypted with the broker's key. A slot
// holds that key for one approver, encrypted with a secret from HPKE's key encapsulation (RFC 9180, section 4.1).
// So the costly step is taken once for each broker, and not for each message.
import type { KeyObject, webcrypto } from 'node:crypto';
import { DhkemX25519HkdfSha256 } from '@hpke/core';
import { BoundedMap } from '../../common/bounded-map.js';
import { AesKey } from './aes-key.js';
import { x25519PrivateKey, x25519PublicKey } from './x25519.js';

const KEM = new DhkemX25519HkdfSha256();
const SLOT_CONTEXT = 'acp-broker key 1';
const COUNT_BYTES = 2;
/** A slot is the start of the approver's public key, the encapsulated secret, and the encrypted key in base64. */
const SLOT = { name: 8, enc: 32, whole: 8 + 32 + 72 };
const REMEMBERED_KEYS = 100_000;

/** Seals what one broker says, so that only its approvers can read it. */
export class Sealer {
  readonly key: AesKey;
  readonly #slots: Buffer;

  private constructor(key: AesKey, slots: Buffer) {
    this.key = key;
    this.#slots = slots;
  }

  static async create(approvers: readonly KeyObject[]): Promise<Sealer> {
    const key = new AesKey();
    const count = Buffer.alloc(COUNT_BYTES);
    count.writeUInt16BE(approvers.length);
    const slots = approvers.map(async (approver) => {
      const publicKey = x25519PublicKey(approver);
      const recipientPublicKey = await KEM.deserializePublicKey(publicKey);
      const { enc, sharedSecret } = await KEM.encap({ recipientPublicKey });
      const encrypted = new AesKey(Buffer.from(sharedSecret)).encrypt(key.secret.toString('base64'), SLOT_CONTEXT);
      return Buffer.concat([publicKey.subarray(0, SLOT.name), Buffer.from(enc), encrypted]);
    });
    return new Sealer(key, Buffer.concat([count, ...(await Promise.all(slots))]));
  }

  seal(text: string, context: string): Buffer {
    return Buffer.concat([this.#slots, this.key.encrypt(text, context)]);
  }
}

/** Tells brokers apart without opening what they sealed: the first slot is the same in all that one of them says. */
export function senderOf(message: Buffer): string {
  return message.toString('base64', COUNT_BYTES, COUNT_BYTES + SLOT.name + SLOT.enc);
}

export interface Opened {
  readonly text: string;
  readonly key: AesKey;
}

/** Opens what brokers have sealed to one approver. */
export class Opener {
  readonly #name: Buffer;
  readonly #pair: Promise<webcrypto.CryptoKeyPair>;
  readonly #keysBySlot: BoundedMap<string, Promise<AesKey>> = new BoundedMap(REMEMBERED_KEYS);

  constructor(approver: KeyObject) {
    const publicBytes = x25519PublicKey(approver);
    this.#name = publicBytes.subarray(0, SLOT.name);
    this.#pair = Promise.all([
      KEM.deserializePrivateKey(x25519PrivateKey(approver)),
      KEM.deserializePublicKey(publicBytes),
    ]).then(([privateKey, publicKey]) => ({ privateKey, publicKey }));
  }

  /** Gives `undefined` for a message that is sealed to other keys only. Rejects one that is damaged. */
  async open(message: Buffer, context: string): Promise<Opened | undefined> {
    const end = COUNT_BYTES + message.readUInt16BE() * SLOT.whole;
    if (end > message.length) throw new Error('this is no sealed message');
    for (let start = COUNT_BYTES; start < end; start += SLOT.whole) {
      if (!this.#name.equals(message.subarray(start, start + SLOT.name))) continue;
      const key = await this.#keyIn(message.subarray(start + SLOT.name, start + SLOT.whole));
      return { key, text: key.decrypt(message.subarray(end), context) };
    }
    return undefined;
  }

  #keyIn(slot: Buffer): Promise<AesKey> {
    const name = slot.toString('base64');
    const key = this.#keysBySlot.get(name) ?? this.#unseal(slot);
    this.#keysBySlot.set(name, key);
    return key;
  }

  async #unseal(slot: Buffer): Promise<AesKey> {
    const enc = Uint8Array.from(slot.subarray(0, SLOT.enc));
    const sharedSecret = await KEM.decap({ recipientKey: await this.#pair, enc });
    const secret = new AesKey(Buffer.from(sharedSecret)).decrypt(slot.subarray(SLOT.enc), SLOT_CONTEXT);
    return new AesKey(Buffer.from(secret, 'base64'));
  }
}

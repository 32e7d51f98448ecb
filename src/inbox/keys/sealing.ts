// A sealed message is: the number of approvers, a slot for each, and a text encrypted with the broker's key. A slot
// holds that key, sealed to one approver with HPKE (RFC 9180). So the costly step is taken once for each broker.
import type { KeyObject, webcrypto } from 'node:crypto';
import { Aes256Gcm, CipherSuite, DhkemX25519HkdfSha256, HkdfSha256 } from '@hpke/core';
import { BoundedMap } from '../../common/bounded-map.js';
import { BrokerKey } from './broker-key.js';
import { x25519PrivateKey, x25519PublicKey } from './x25519.js';

const HPKE = new CipherSuite({ kem: new DhkemX25519HkdfSha256(), kdf: new HkdfSha256(), aead: new Aes256Gcm() });
const INFO = Buffer.from('acp-broker key 1');
const COUNT_BYTES = 2;
/** A slot is the start of the approver's public key, HPKE's `enc`, and the sealed key with its tag. */
const SLOT = { name: 8, enc: 32, whole: 8 + 32 + 48 };
const REMEMBERED_KEYS = 100_000;

/** Seals what one broker says, so that only its approvers can read it. */
export class Sealer {
  readonly key: BrokerKey;
  readonly #slots: Buffer;

  private constructor(key: BrokerKey, slots: Buffer) {
    this.key = key;
    this.#slots = slots;
  }

  static async create(approvers: readonly KeyObject[]): Promise<Sealer> {
    const key = new BrokerKey();
    const count = Buffer.alloc(COUNT_BYTES);
    count.writeUInt16BE(approvers.length);
    const slots = approvers.map(async (approver) => {
      const publicKey = x25519PublicKey(approver);
      const recipientPublicKey = await HPKE.kem.deserializePublicKey(publicKey);
      const { enc, ct } = await HPKE.seal({ recipientPublicKey, info: INFO }, key.secret);
      return Buffer.concat([publicKey.subarray(0, SLOT.name), Buffer.from(enc), Buffer.from(ct)]);
    });
    return new Sealer(key, Buffer.concat([count, ...(await Promise.all(slots))]));
  }

  seal(text: string, context: string): Buffer {
    return Buffer.concat([this.#slots, this.key.encrypt(text, context)]);
  }
}

export interface Opened {
  readonly text: string;
  readonly key: BrokerKey;
}

/** Opens what brokers have sealed to one approver. */
export class Opener {
  readonly #name: Buffer;
  readonly #pair: Promise<webcrypto.CryptoKeyPair>;
  readonly #keysBySlot: BoundedMap<string, Promise<BrokerKey>> = new BoundedMap(REMEMBERED_KEYS);

  constructor(approver: KeyObject) {
    const publicBytes = x25519PublicKey(approver);
    this.#name = publicBytes.subarray(0, SLOT.name);
    this.#pair = Promise.all([
      HPKE.kem.deserializePrivateKey(x25519PrivateKey(approver)),
      HPKE.kem.deserializePublicKey(publicBytes),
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

  #keyIn(slot: Buffer): Promise<BrokerKey> {
    const name = slot.toString('base64');
    const key = this.#keysBySlot.get(name) ?? this.#unseal(slot);
    this.#keysBySlot.set(name, key);
    return key;
  }

  async #unseal(slot: Buffer): Promise<BrokerKey> {
    const [enc, sealed] = [slot.subarray(0, SLOT.enc), slot.subarray(SLOT.enc)].map((part) => Uint8Array.from(part));
    const secret = await HPKE.open({ recipientKey: await this.#pair, enc: enc!, info: INFO }, sealed!);
    return new BrokerKey(new Uint8Array(secret));
  }
}

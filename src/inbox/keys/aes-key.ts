import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { digestOf } from '../protocol.js';

const IV_BYTES = 12;
const TAG_BYTES = 16;

/**
 * An AES-256-GCM key. Each broker makes one when it starts, and gives it to its approvers only. A message opens only
 * with the `context` that it was encrypted for, so it cannot be replayed as the reply to something else.
 */
export class AesKey {
  /** Names a broker on the bus. Since it follows from the key, nobody else can speak under that name. */
  readonly id: string;
  readonly secret: Buffer;

  constructor(secret: Buffer = randomBytes(32)) {
    this.secret = secret;
    this.id = digestOf(secret).slice(0, 32);
  }

  encrypt(text: string, context: string): Buffer {
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.secret, iv).setAAD(Buffer.from(context));
    return Buffer.concat([iv, cipher.update(text), cipher.final(), cipher.getAuthTag()]);
  }

  /** Throws if the message was changed, or is for another key or context. */
  decrypt(message: Uint8Array, context: string): string {
    const iv = message.subarray(0, IV_BYTES);
    const decipher = createDecipheriv('aes-256-gcm', this.secret, iv, { authTagLength: TAG_BYTES });
    decipher.setAAD(Buffer.from(context)).setAuthTag(message.subarray(-TAG_BYTES));
    const text = decipher.update(message.subarray(IV_BYTES, -TAG_BYTES));
    decipher.final();
    return text.toString();
  }
}

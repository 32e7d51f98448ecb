import { Transform } from 'node:stream';
import { MIN_SECRET_LENGTH as START, type Secret } from '../../common/secret-values.js';

export const MASK = '***';
const HASH_BITS = 22;

/** Secrets, filed by their first bytes, so that a search costs the same for ten and for a hundred thousand. */
export class Secrets {
  readonly #isUsed: Uint8Array = new Uint8Array(2 ** HASH_BITS);
  /** The texts hold one character for each byte, since output need not be UTF-8. */
  readonly #byStart: Map<number, Secret[]> = new Map();

  get isEmpty(): boolean {
    return this.#byStart.size === 0;
  }

  add(secrets: readonly Secret[]): this {
    for (const secret of secrets) {
      const text = Buffer.from(secret.text).toString('latin1');
      const hash = hashAt(text, 0);
      this.#isUsed[hash] = 1;
      if (!this.#byStart.has(hash)) this.#byStart.set(hash, []);
      this.#byStart.get(hash)!.push({ text, shown: Buffer.byteLength(secret.text.slice(0, secret.shown)) });
    }
    return this;
  }

  /** The secrets that may start at this place. */
  at(text: string, index: number): readonly Secret[] | undefined {
    const hash = hashAt(text, index);
    return this.#isUsed[hash] ? this.#byStart.get(hash) : undefined;
  }
}

/** Passes bytes on at once, less the secrets. It holds back only an end that may be the start of one. */
export class Masker extends Transform {
  hasMasked = false;
  readonly #secrets: Secrets;
  /** What has yet to be searched. Its first `#sent` bytes were too few to tell, and have been passed on. */
  #rest = '';
  #sent = 0;

  constructor(secrets: Secrets) {
    super();
    this.#secrets = secrets;
  }

  override _transform(chunk: Buffer, _encoding: string, done: (error: null, data: Buffer) => void): void {
    done(null, this.mask(chunk, false));
  }

  override _flush(done: (error: null, data: Buffer) => void): void {
    done(null, this.mask(Buffer.alloc(0), true));
  }

  mask(chunk: Buffer, isLast: boolean): Buffer {
    const text = this.#rest + chunk.toString('latin1');
    let [output, sent, index, end] = ['', this.#sent, 0, text.length];
    for (; index + START <= text.length; index++) {
      const candidates = this.#secrets.at(text, index);
      if (candidates === undefined) continue;
      const isCut = (secret: Secret): boolean =>
        secret.text.length > text.length - index && secret.text.startsWith(text.slice(index));
      if (!isLast && candidates.some(isCut)) {
        end = Math.max(index, sent);
        break;
      }
      const found = candidates.filter((secret) => text.startsWith(secret.text, index));
      const [longest] = found.sort((first, second) => second.text.length - first.text.length);
      if (longest === undefined || index + longest.text.length <= sent) continue;
      output += text.slice(sent, index + longest.shown) + MASK;
      sent = index + longest.text.length;
      this.hasMasked = true;
    }
    this.#rest = text.slice(index);
    this.#sent = end - index;
    return Buffer.from(output + text.slice(sent, end), 'latin1');
  }
}

function hashAt(text: string, index: number): number {
  let hash = 0;
  for (let offset = 0; offset < START; offset++) hash = Math.imul(hash + text.charCodeAt(index + offset), 0x9e3779b1);
  return hash >>> (32 - HASH_BITS);
}

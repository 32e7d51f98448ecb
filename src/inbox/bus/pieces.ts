// A NATS server limits a message's size, to 1 MB unless told otherwise. So a reply travels in pieces, each of which
// starts with a random name for the whole reply and its length. NATS keeps one sender's messages in order.
import { randomBytes } from 'node:crypto';
import type { NatsConnection } from '@nats-io/transport-node';

const NAME_BYTES = 8;
const HEADER_BYTES = NAME_BYTES + 4;

export async function publishInPieces(connection: NatsConnection, subject: string, whole: Buffer): Promise<void> {
  const header = randomBytes(HEADER_BYTES);
  header.writeUInt32BE(whole.length, NAME_BYTES);
  const size = (connection.info?.max_payload ?? 1024 * 1024) - HEADER_BYTES;
  for (let start = 0; start < whole.length; start += size) {
    // Waiting keeps a large reply from filling the server's buffer for its reader.
    if (start > 0) await connection.flush();
    connection.publish(subject, Buffer.concat([header, whole.subarray(start, start + size)]));
  }
}

/** Joins the pieces of the replies to one query. */
export class Joiner {
  readonly #maxBytes: number;
  readonly #partial: Map<string, { readonly pieces: Buffer[]; size: number }> = new Map();
  #heldBytes = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  /** Gives a reply when this piece is its last. */
  add(data: Uint8Array): Buffer | undefined {
    const message = Buffer.from(data.buffer, data.byteOffset, data.length);
    if (message.length <= HEADER_BYTES) return undefined;
    const [name, length] = [message.toString('hex', 0, NAME_BYTES), message.readUInt32BE(NAME_BYTES)];
    const piece = message.subarray(HEADER_BYTES);
    if (piece.length === length) return piece;
    if (this.#heldBytes + piece.length > this.#maxBytes) return undefined;

    const reply = this.#partial.get(name) ?? { pieces: [], size: 0 };
    this.#partial.set(name, reply);
    reply.pieces.push(piece);
    reply.size += piece.length;
    this.#heldBytes += piece.length;
    if (reply.size < length) return undefined;
    this.#partial.delete(name);
    this.#heldBytes -= reply.size;
    return Buffer.concat(reply.pieces);
  }
}

export const MAX_OUTPUT_BYTES = 64 * 1024;
const HALF = MAX_OUTPUT_BYTES / 2;

/** Keeps the start and the end of a command's output. A build's first error and its summary are in those. */
export class BoundedOutput {
  #head: Buffer = Buffer.alloc(0);
  #tail: Buffer = Buffer.alloc(0);
  #total = 0;

  add(chunk: Buffer): void {
    const room = HALF - this.#head.length;
    if (room > 0) this.#head = Buffer.concat([this.#head, chunk.subarray(0, room)]);
    this.#tail = Buffer.concat([this.#tail, chunk.subarray(room)]).subarray(-HALF);
    this.#total += chunk.length;
  }

  text(): string {
    const omitted = this.#total - MAX_OUTPUT_BYTES;
    if (omitted <= 0) return Buffer.concat([this.#head, this.#tail]).toString();
    return `${this.#head.toString()}\n[${omitted} bytes of output left out]\n${this.#tail.toString()}`;
  }
}

import type { Readable } from 'node:stream';
import { isObject, tryParse } from '../../common/json.js';
import { LineBuffer, type OversizeListener } from './line-buffer.js';
import { toMessage } from './message.js';
import type { FrameWriter } from './frame-writer.js';
import { type Route, routeBatch, type Routing } from './routing.js';
import { splitTerminalCodes } from './terminal-codes.js';

export interface FrameRelayOptions {
  readonly from: Readable;
  readonly to: FrameWriter;
  readonly route: Route;
  readonly oversize: OversizeListener;
  /** Takes each line that is not a JSON object or array, and terminal codes before a frame. Without it such lines cross. */
  readonly divert?: (line: Buffer) => void;
  /** Gives the end of a run of lines that may cross unparsed. */
  readonly skip?: (text: string, start: number) => number;
  /** A route threw. The broker cannot tell what that frame meant, so it does not cross. */
  readonly failed: (error: unknown) => void;
}

const MAX_SHORT_BYTES = 1024;
const MAX_HELD_BYTES = 1024 * 1024;
// The pattern that skips lines needs stack in step with their length.
const MAX_SKIPPED_BYTES = 256 * 1024;

/** One direction of the relay: cuts the bytes into lines, routes each, and passes the rest on in order. */
export class FrameRelay {
  readonly #options: FrameRelayOptions;
  readonly #line: LineBuffer;
  /** What came in while a route's promise was open. */
  #held: Buffer[] | undefined;
  #heldBytes = 0;
  #inputEnded = false;
  #stopped = false;
  #resolveDone: () => void = () => {};
  /** Settles when the input has ended and all of it has been routed. */
  readonly done: Promise<void> = new Promise((resolve) => (this.#resolveDone = resolve));

  constructor(options: FrameRelayOptions) {
    this.#options = options;
    this.#line = new LineBuffer(options.oversize);
    const end = (): void => {
      this.#inputEnded = true;
      this.#finishIfIdle();
    };
    options.to.onRelief(() => this.#regulate());
    options.from.on('data', (chunk: Buffer | string) =>
      this.#receive(Buffer.isBuffer(chunk) ? chunk : Buffer.from(chunk)),
    );
    options.from.on('end', end).on('close', end).on('error', end).resume();
    if (options.from.readableEnded || options.from.destroyed) end();
  }

  /** From now on the input is read and thrown away, so that its writer never blocks. */
  stop(): void {
    this.#stopped = true;
    this.#options.from.resume();
  }

  #receive(chunk: Buffer): void {
    if (this.#stopped) return;
    if (this.#held) {
      this.#held.push(chunk);
      this.#heldBytes += chunk.length;
    } else {
      // A round trip is one short line each way. Each call into `Buffer` would add a microsecond or two to it.
      const text = chunk.length <= MAX_SHORT_BYTES && this.#line.isEmpty ? chunk.toString() : undefined;
      const { skip, to } = this.#options;
      if (!text || text.indexOf('\n') !== text.length - 1) to.together(() => this.#consume(chunk));
      else if (skip?.(text, 0)) to.forward(chunk);
      else this.#dispatch(chunk, text);
    }
    this.#regulate();
  }

  #regulate(): void {
    const { from, to } = this.#options;
    if (this.#stopped) return;
    if (to.isCongested || this.#heldBytes > MAX_HELD_BYTES) from.pause();
    else if (from.isPaused()) from.resume();
  }

  #consume(chunk: Buffer): void {
    const { skip, to } = this.#options;
    let latin1: string | undefined;
    let start = 0;
    while (start < chunk.length && !this.#stopped) {
      if (this.#held) return this.#receive(chunk.subarray(start));
      if (skip && this.#line.isEmpty && chunk.length <= MAX_SKIPPED_BYTES) {
        const end = skip((latin1 ??= chunk.toString('latin1')), start);
        if (end > start) to.forward(slice(chunk, start, end));
        start = end;
        if (start === chunk.length) return;
      }
      const end = chunk.indexOf(0x0a, start) + 1;
      if (end === 0) return this.#line.add(chunk.subarray(start));
      this.#dispatch(this.#line.finish(slice(chunk, start, end)));
      start = end;
    }
  }

  #dispatch(line: Buffer | undefined, decoded?: string): void {
    if (line === undefined) return;
    const { route, failed } = this.#options;
    // The SDK trims a line too, a byte-order mark included: both must see the same frames.
    const text = (decoded ?? line.toString()).trim();
    const value = tryParse(text);
    if (typeof value !== 'object' || value === null) return this.#takeText(line);
    try {
      const routed = isObject(value)
        ? route(toMessage(text, value, line))
        : routeBatch(text, value as unknown[], route);
      if (!(routed instanceof Promise)) return this.#apply(line, routed);
      this.#held = [];
      void routed
        .then((routing) => this.#apply(line, routing))
        .catch(failed)
        .then(() => this.#release());
    } catch (error) {
      failed(error);
    }
  }

  #takeText(line: Buffer): void {
    const { divert, to } = this.#options;
    if (divert === undefined) return to.forward(line);
    const { codes = line, frame } = splitTerminalCodes(line) ?? {};
    divert(codes);
    this.#dispatch(frame);
  }

  #apply(line: Buffer, routing: Routing | undefined): void {
    if (routing?.text !== undefined) this.#options.to.send(routing.text);
    else if (!routing?.drop) this.#options.to.forward(line);
    routing?.after?.();
  }

  #release(): void {
    const held = this.#held ?? [];
    [this.#held, this.#heldBytes] = [undefined, 0];
    for (const chunk of held) this.#receive(chunk);
    this.#regulate();
    this.#finishIfIdle();
  }

  #finishIfIdle(): void {
    if (!this.#inputEnded || this.#held) return;
    if (!this.#line.isEmpty && !this.#stopped) this.#dispatch(this.#line.finish(Buffer.alloc(0)));
    if (!this.#held) this.#resolveDone();
  }
}

function slice(chunk: Buffer, start: number, end: number): Buffer {
  return end - start === chunk.length ? chunk : chunk.subarray(start, end);
}

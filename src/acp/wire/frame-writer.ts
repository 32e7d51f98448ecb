import type { Writable } from 'node:stream';

/** The stream to one side. Writing after that side has gone does nothing. */
export class FrameWriter {
  readonly #stream: Writable;
  readonly #slackBytes: number;
  #open = true;
  #midLine = false;
  /** Settles when the stream has taken all that it ever will: it was flushed and ended, or it broke. */
  readonly finished: Promise<void>;

  /** `slackBytes` may wait for the reader, beyond the stream's own buffer, before that counts as congestion. */
  constructor(stream: Writable, slackBytes: number = 0) {
    this.#slackBytes = slackBytes;
    this.#stream = stream;
    this.finished = new Promise((resolve) => {
      const finish = (): void => {
        this.#open = false;
        resolve();
      };
      stream.on('error', finish).on('close', finish).on('finish', finish);
    });
  }

  get isOpen(): boolean {
    return this.#open;
  }

  get isCongested(): boolean {
    return this.#open && this.#stream.writableNeedDrain && this.#stream.writableLength > this.#slackBytes;
  }

  /** Passes on bytes that came from the other side. */
  forward(bytes: Buffer): void {
    if (!this.#open) return;
    this.#midLine = bytes[bytes.length - 1] !== 0x0a;
    this.#stream.write(bytes);
  }

  /** Writes a frame that the broker made or edited. */
  send(json: string): void {
    if (!this.#open) return;
    this.#stream.write(`${this.#midLine ? '\n' : ''}${json}\n`);
    this.#midLine = false;
  }

  /** Writes a line that came in, or a frame of the broker's. */
  write(frame: Buffer | string): void {
    if (typeof frame === 'string') this.send(frame);
    else this.forward(frame);
  }

  /** Gathers what `write` writes into one system call. */
  together(write: () => void): void {
    this.#stream.cork();
    try {
      write();
    } finally {
      this.#stream.uncork();
    }
  }

  /** Calls `listener` whenever congestion ends, by draining or by breaking. */
  onRelief(listener: () => void): void {
    this.#stream.on('drain', listener);
    void this.finished.then(listener);
  }

  end(): void {
    if (this.#open) this.#stream.end();
    this.#open = false;
  }
}

import { FrameWriter } from './frame-writer.js';

/** Stands for the session of a notification that names none. It could be about any, so it waits for them all. */
export const ANY_SESSION = Symbol('any session');
export type SessionKey = string | typeof ANY_SESSION;

/** The place in its session's order of a request that is being decided. */
export interface Place {
  /** Gives the frame that goes there, if any does, and lets the frames behind it go. Only the first call counts. */
  fill(frame: Buffer | string | undefined): void;
}

interface Waiting {
  readonly key: SessionKey;
  readonly isPlace: boolean;
  isReady: boolean;
  frame: Buffer | string | undefined;
}

const MAX_WAITING_BYTES = 16 * 1024 * 1024;

/** The stream to the host. While a request is being decided, its session's later frames wait here, and no other's. */
export class SessionOrderedWriter extends FrameWriter {
  #queue: Waiting[] = [];
  /** For each session in the queue, whether more than places of it wait. */
  readonly #sessions: Map<SessionKey, boolean> = new Map();
  readonly #reliefListeners: (() => void)[] = [];
  #waitingBytes = 0;

  get isHolding(): boolean {
    return this.#queue.length > 0;
  }

  /** Whether more waits than the requests that are being decided. */
  get holdsFrames(): boolean {
    return this.#waitingBytes > 0;
  }

  override get isCongested(): boolean {
    return super.isCongested || this.#waitingBytes > MAX_WAITING_BYTES;
  }

  override onRelief(listener: () => void): void {
    super.onRelief(listener);
    this.#reliefListeners.push(listener);
  }

  /** Streamed text may pass a request that is being decided, but no frame that only crosses. */
  mustWait(key: SessionKey, isText: boolean = false): boolean {
    if (key === ANY_SESSION) return this.isHolding;
    return isText ? this.#sessions.get(key) === true : this.#sessions.has(key);
  }

  /** Writes a frame after all that its session has waiting. */
  writeInOrder(key: SessionKey, frame: Buffer | string): void {
    if (this.mustWait(key)) this.#enqueue({ key, frame, isPlace: false, isReady: true });
    else this.write(frame);
  }

  reserve(key: SessionKey): Place {
    const place: Waiting = { key, frame: undefined, isPlace: true, isReady: false };
    this.#enqueue(place);
    return {
      fill: (frame) => {
        if (place.isReady) return;
        Object.assign(place, { frame, isReady: true });
        this.together(() => this.#flush());
        for (const listener of this.#reliefListeners) listener();
      },
    };
  }

  #enqueue(waiting: Waiting): void {
    const { key, isPlace, frame } = waiting;
    this.#queue.push(waiting);
    this.#sessions.set(key, !isPlace || this.#sessions.get(key) === true);
    if (!isPlace) this.#waitingBytes += frame!.length;
  }

  #flush(): void {
    const queue = this.#queue;
    [this.#queue, this.#waitingBytes] = [[], 0];
    this.#sessions.clear();
    // Writing can cause more frames at once, when the reader is in this process. They must find the queue complete.
    const ready = queue.filter((waiting) => {
      const mayGo = waiting.isReady && !this.mustWait(waiting.key);
      if (!mayGo) this.#enqueue(waiting);
      return mayGo;
    });
    for (const { frame } of ready) if (frame !== undefined) this.write(frame);
  }
}

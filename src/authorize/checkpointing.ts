import type { Session } from '../acp/session.js';
import type { Call } from './call.js';
import type { Answerer, Ruling } from './request.js';

/** What came of taking a checkpoint before a call. */
export interface Safeguard {
  /** Why the call could destroy something that is not kept. Only a person can then approve it. */
  readonly obstacle?: Pick<Ruling, 'reason' | 'note'> | undefined;
  /** The files and folders that are not kept, which a confined command may only read. */
  readonly readOnly: readonly string[];
  /** Call this if the call does not run after all. */
  discard(): void;
}

/** Takes a checkpoint, and never rejects. Gives `undefined` at once for a call that needs none. */
export type TakeCheckpoint = (call: Call, session: Session, ruling: Ruling) => Promise<Safeguard> | undefined;

/** The calls that are about to run, and wait for their checkpoints. */
export class Checkpointing {
  take: TakeCheckpoint | undefined;
  readonly #waiting: Map<Call, (by: Answerer) => void> = new Map();

  /**
   * Calls `proceed` once the checkpoint is taken, unless the call is cancelled first. For a call that needs none it
   * does so before it returns, and gives no promise.
   */
  before(
    call: Call,
    ruling: Ruling,
    proceed: (safeguard?: Safeguard) => void,
    cancel: (by: Answerer) => void,
  ): Promise<void> | undefined {
    const taking = call.session && this.take?.(call, call.session, ruling);
    if (taking === undefined) return void proceed();
    this.#waiting.set(call, cancel);
    return taking.then((safeguard) => (this.#waiting.delete(call) ? proceed(safeguard) : safeguard.discard()));
  }

  /** Says whether any call matched. */
  cancel(by: Answerer, matches: (call: Call) => boolean): boolean {
    const cancelled = [...this.#waiting].filter(([call]) => matches(call) && this.#waiting.delete(call));
    for (const [, cancel] of cancelled) cancel(by);
    return cancelled.length > 0;
  }
}

import type { Answer } from './request.js';

export const MAX_PARKED_PROMPTS = 64;
export const MAX_CALLS_PER_PROMPT = 16;

/** How a call's wait ended. Only an `answer` whose outcome is `allow` lets it run. */
export type Wait =
  | { readonly ended: 'answered' | 'kept'; readonly answer: Answer }
  | { readonly ended: 'abandoned' | 'no-room'; readonly answer?: undefined };

/** A call that needs a person's answer. */
export interface WaitingCall {
  /** The same for identical calls. */
  readonly key: string;
  /** Aborts when the caller gives up. */
  readonly signal: AbortSignal;
  /** Its prompt asks for a lasting consent, as to a skill, and so an approval covers every call that waits for it. */
  readonly sharesApproval?: boolean;
  /** Opens a prompt. `deliver` must be called exactly once, and may be called at once. */
  ask(deliver: (answer: Answer) => void): void;
  /** Called exactly once. */
  settle(wait: Wait): void;
}

export interface KeptVerdicts {
  keep(key: string, answer: Answer): void;
  take(key: string): Answer | undefined;
}

/** One session's prompts that outlive their calls. One answer runs one call. */
export class ParkedCalls {
  /** For each open prompt, the calls that still wait for it, oldest first. */
  readonly #prompts: Map<string, WaitingCall[]> = new Map();
  readonly #verdicts: KeptVerdicts;

  constructor(verdicts: KeptVerdicts) {
    this.#verdicts = verdicts;
  }

  wait(call: WaitingCall): void {
    const { key, signal } = call;
    if (signal.aborted) return call.settle({ ended: 'abandoned' });
    const answer = this.#verdicts.take(key);
    if (answer) return call.settle({ ended: 'kept', answer });

    const joined = this.#prompts.get(key);
    const isFull = joined ? joined.length >= MAX_CALLS_PER_PROMPT : this.#prompts.size >= MAX_PARKED_PROMPTS;
    if (isFull) return call.settle({ ended: 'no-room' });
    signal.addEventListener('abort', () => this.#abandon(call));
    if (joined) joined.push(call);
    else this.#open([call]);
  }

  isOpen(key: string): boolean {
    return this.#prompts.has(key);
  }

  /** Opens a prompt on behalf of the newest of these identical calls. */
  #open(calls: WaitingCall[]): void {
    const newest = calls.at(-1);
    if (newest === undefined) return;
    this.#prompts.set(newest.key, calls);
    newest.ask((answer) => this.#answered(newest.key, calls, answer));
  }

  #abandon(call: WaitingCall): void {
    const calls = this.#prompts.get(call.key) ?? [];
    if (!calls.includes(call)) return;
    calls.splice(calls.indexOf(call), 1);
    call.settle({ ended: 'abandoned' });
  }

  #answered(key: string, calls: WaitingCall[], answer: Answer): void {
    this.#prompts.delete(key);
    // A rule's answer is not kept: the retry meets the rules of its own time.
    if (calls.length === 0 && answer.outcome !== 'cancelled' && answer.by !== 'rule') this.#verdicts.keep(key, answer);
    // An approval goes to the newest: an older call may be one that its caller gave up on without a word.
    const isForOne = answer.outcome === 'allow' && !calls.at(-1)?.sharesApproval;
    const settled = calls.splice(isForOne ? -1 : 0);
    this.#open(calls);
    for (const call of settled) call.settle({ ended: 'answered', answer });
  }
}

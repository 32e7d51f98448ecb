import type { Session } from '../acp/session.js';
import { Approval } from './approval.js';
import type { Recorder } from './audit/recorder.js';
import type { Call, Retries } from './call.js';
import type { EarlierAnswers } from './earlier-answers.js';
import type { Outcome } from './outcome.js';
import { ParkedCalls, type Wait } from './parked-calls.js';
import type { Prompter } from './prompter.js';
import { notApproved, STILL_PENDING, TOO_MANY_WAIT, UNRECORDED } from './refusals.js';
import type { Answer, Ruling } from './request.js';

export type End = (outcome: Outcome) => void;

const KEPT_REASON = 'an identical call was answered after it had been abandoned';

/** Gets a person's answer to a call, from a new prompt or from that of an identical call, and makes it the outcome. */
export class Answers {
  readonly #prompter: Prompter;
  readonly #recorder: Recorder;
  readonly #earlier: EarlierAnswers;
  readonly #parked: WeakMap<Session, ParkedCalls> = new WeakMap();

  constructor(prompter: Prompter, recorder: Recorder, earlier: EarlierAnswers) {
    this.#earlier = earlier;
    this.#prompter = prompter;
    this.#recorder = recorder;
  }

  ask(call: Call, ruling: Ruling, end: End): void {
    const { session, request } = call;
    if (session && request.retries) this.#park(call, session, request.retries, ruling, end);
    else this.#prompter.ask(call, ruling, (...answered) => end(outcomeOf(ruling, ...answered)));
    request.onPending?.();
  }

  #park(call: Call, session: Session, retries: Retries, ruling: Ruling, end: End): void {
    const settle = ({ ended, answer }: Wait): void => {
      if (answer === undefined) {
        return end({ verdict: 'cancelled', ruling, message: ended === 'no-room' ? TOO_MANY_WAIT : STILL_PENDING });
      }
      const verdict = answer.outcome === 'allow' ? 'allow' : 'deny';
      const isRecorded =
        ended !== 'kept' ||
        this.#recorder.decision(call.sessionId, call.action, { verdict, cause: 'kept', reason: KEPT_REASON });
      end(
        isRecorded || verdict === 'deny' ? outcomeOf(ruling, answer) : { verdict: 'deny', ruling, message: UNRECORDED },
      );
    };
    if (!this.#parked.has(session)) this.#parked.set(session, new ParkedCalls(this.#earlier.verdictsOf(session)));
    this.#parked.get(session)!.wait({
      key: retries.key(),
      signal: call.request.signal ?? new AbortController().signal,
      sharesApproval: retries.isLasting?.(ruling),
      ask: (deliver) => this.#prompter.ask(call, ruling, deliver),
      settle,
    });
  }
}

function outcomeOf(ruling: Ruling, answer: Answer, optionId?: string, isRelayed?: boolean): Outcome {
  if (answer.outcome === 'allow') return new Approval(ruling, optionId, answer, isRelayed);
  return { verdict: answer.outcome, ruling, message: notApproved(answer, ruling), optionId, answer, isRelayed };
}

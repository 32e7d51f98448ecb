import { ask, type Evaluation } from '../../policy/decision.js';
import { sentenceFor } from '../../policy/reasons.js';

export const OUT_OF_TIME: string = sentenceFor('out-of-time');

/** The result of an evaluation that did not finish. Any rule may apply, so the request asks. */
export function undecided(reason: string): Evaluation {
  return { decision: ask(reason), isRestricted: true };
}

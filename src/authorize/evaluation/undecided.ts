import { ask, type Evaluation } from '../../policy/decide.js';
import { LIMITS } from '../../policy/limits.js';

export const OUT_OF_TIME = `it could not be decided within ${LIMITS.decisionMs / 1000} seconds`;

/** The result of an evaluation that did not finish. Any rule may apply, so the request asks. */
export function undecided(reason: string): Evaluation {
  return { decision: ask(reason), isRestricted: true };
}

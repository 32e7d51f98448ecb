import type { Decided, Result } from '../protocol.js';
import { endingText } from './endings.js';
import type { Entry } from './replies.js';

export type Failure = Exclude<Result, 'resolved'> | 'not_sent' | 'no_reply' | 'ambiguous';

export interface Failed {
  readonly failure: Failure;
  /** How the request had ended, if that is the cause. */
  readonly decided?: Decided;
}

const EXPLANATIONS: Readonly<Record<Failure, string>> = {
  not_found: 'no broker that replied knows this id; its own may have ended, or be out of reach',
  ambiguous: 'this could be the start of more than one id; give more of it',
  already_resolved: 'the request was answered already',
  stale: 'the request was cancelled or has changed since it was shown, or the signature is over a minute old',
  option_not_offered: 'the request does not offer this option',
  bad_signature: "this key is not one of the broker's --approver keys",
  audit_failed: 'the broker cannot write its audit log, so nothing was allowed; the request still waits',
  not_sent: 'the broker is out of reach, so nothing was sent; try again',
  no_reply: 'the broker did not reply',
};

export function causeOf({ failure, decided }: Failed): string {
  return decided ? `the request had ended already (${endingText(decided)})` : EXPLANATIONS[failure];
}

/** A failure's code word, and what it means. `answered` is the request, if it was an answer to it that failed. */
export function explain(failed: Failed, answered?: Entry): string {
  const hints: Partial<Record<Failure, string>> = {
    option_not_offered: `; it offers ${answered?.options.map(({ optionId }) => optionId).join(', ')}`,
    no_reply: '; the answer was sent, and may still take effect for up to a minute',
  };
  return `${failed.failure}: ${causeOf(failed)}${(answered && hints[failed.failure]) ?? ''}`;
}

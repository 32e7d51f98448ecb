import type { Result } from '../protocol.js';
import type { Entry } from './replies.js';

export type Failure = Exclude<Result, 'resolved'> | 'no_reply' | 'ambiguous';

export const EXPLANATIONS: Readonly<Record<Failure, string>> = {
  not_found: 'no broker that replied knows this id',
  ambiguous: 'this could be the start of more than one id; give more of it',
  already_resolved: 'the request was answered already',
  stale: "the request was cancelled or is not what was shown, or its machine's clock is over a minute off",
  option_not_offered: 'the request does not offer this option',
  bad_signature: "this key is not one of the broker's --approver keys",
  audit_failed: 'the broker cannot write its audit log, so nothing was allowed; the request still waits',
  no_reply: 'the broker did not reply; an answer that was sent may still take effect, for up to a minute',
};

/** A failure's code word, and what it means. */
export function explain(failure: Failure, entry?: Entry): string {
  const offered = entry?.options.map(({ optionId }) => optionId).join(', ');
  const hint = failure === 'option_not_offered' && offered ? `; it offers ${offered}` : '';
  return `${failure}: ${EXPLANATIONS[failure]}${hint}`;
}

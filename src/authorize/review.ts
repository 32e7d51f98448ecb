import type { Session } from '../acp/session.js';
import type { Evaluation } from '../policy/decide.js';
import type { Call } from './call.js';
import type { ReviewCause, Ruling } from './request.js';

export interface Grounds {
  readonly cause: ReviewCause;
  /** Goes into logs, so it never quotes the call's arguments. */
  readonly reason: string;
}

/** What a review makes of a call. */
export type Opinion =
  | { readonly effect: 'deny'; readonly grounds: Grounds }
  /** A person must answer. `note` is added to the prompt's title. Without `grounds`, the ruling's own reason stays. */
  | { readonly effect: 'ask'; readonly grounds?: Grounds; readonly note?: string }
  /** The feature vouches for a call that nothing approves. This lifts no ask rule, question or other review's `ask`. */
  | { readonly effect: 'vouch'; readonly grounds: Grounds }
  /** A person has answered for this very call, or will before it runs. Nobody is asked here, whatever asks. */
  | { readonly effect: 'answered-elsewhere'; readonly grounds: Grounds };

export interface Reviewed extends Call {
  readonly session: Session;
  /** The ruling so far. It is never a denial. */
  readonly ruling: Ruling;
  /** A deny or ask rule applies or may apply, or an earlier review asks. */
  readonly isRestricted: boolean;
}

/** Looks at each call in a live session after the policy has. It must be quick: it runs on the relay's thread. */
export type Review = (call: Reviewed) => Opinion | undefined;

export interface ReviewedRuling {
  readonly ruling: Ruling;
  readonly isRestricted: boolean;
  /** This very call was approved at an earlier entry, or will be decided at a later one. */
  readonly isAnswered?: boolean;
}

/** Lets each review have its say, in order. The strictest opinion wins, so none can undo another's. */
export function applyReviews(
  { action, sessionId, request }: Call,
  session: Session,
  evaluation: Evaluation,
  reviews: readonly Review[],
): ReviewedRuling {
  let ruling: Ruling = evaluation.decision;
  let { isRestricted } = evaluation;
  let mustAsk = ruling.verdict === 'ask' && (ruling.cause === 'rule' || ruling.cause === 'question');
  const evidence = ruling.parts && { parts: ruling.parts };
  let elsewhere: Grounds | undefined;

  for (const review of reviews) {
    const opinion = review({ action, session, sessionId, request, ruling, isRestricted });
    if (opinion?.effect === 'deny') return { ruling: { verdict: 'deny', ...opinion.grounds }, isRestricted: true };
    if (opinion?.effect === 'answered-elsewhere') elsewhere ??= opinion.grounds;
    if (opinion?.effect === 'vouch' && !mustAsk) ruling = { verdict: 'allow', ...opinion.grounds, ...evidence };
    if (opinion?.effect === 'ask') {
      const { grounds, note = ruling.note } = opinion;
      // No remembered rule would lift a review's prompt, so none is offered.
      const { offer: _offer, ...kept } = ruling;
      const asked = grounds === undefined || mustAsk ? kept : { ...grounds, ...evidence };
      ruling = { ...asked, verdict: 'ask', ...(note !== undefined && { note }) };
      mustAsk = isRestricted = true;
    }
  }
  if (elsewhere && ruling.verdict === 'ask' && ruling.cause !== 'question')
    ruling = { verdict: 'allow', ...elsewhere, ...evidence };
  return { ruling, isRestricted, isAnswered: elsewhere !== undefined };
}

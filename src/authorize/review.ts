import type { Session } from '../acp/session.js';
import { type Evaluation, evidenceOf } from '../policy/decision.js';
import type { Call, Grounds, Review } from './call.js';
import type { Ruling } from './request.js';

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
  let mustAsk = ruling.verdict === 'ask' && ruling.cause !== 'default';
  const evidence = evidenceOf(ruling);
  let elsewhere: Grounds | undefined;

  for (const review of reviews) {
    const opinion = review({ action, session, sessionId, request, ruling, isRestricted });
    if (opinion?.effect === 'deny') return { ruling: { verdict: 'deny', ...opinion.grounds }, isRestricted: true };
    if (opinion?.effect === 'answered-elsewhere') elsewhere ??= opinion.grounds;
    if (opinion?.effect === 'vouch' && !mustAsk) ruling = { verdict: 'allow', ...opinion.grounds, ...evidence };
    if (opinion?.effect === 'ask') {
      const { grounds, offer } = opinion;
      // The ruling's own note may say what an approval opens.
      const note = [...new Set([opinion.note, ruling.note])].filter(Boolean).join('; ') || undefined;
      // The policy's rules would not lift a review's prompt, so only the review's own are offered.
      const { offer: _offer, ...kept } = ruling;
      const asked = grounds === undefined || mustAsk ? kept : { ...grounds, ...evidence };
      ruling = { ...asked, verdict: 'ask', ...(note !== undefined && { note }), ...(offer && { offer }) };
      mustAsk = isRestricted = true;
    }
  }
  if (elsewhere && ruling.verdict === 'ask' && ruling.cause !== 'question')
    ruling = { verdict: 'allow', ...elsewhere, ...evidence };
  return { ruling, isRestricted, isAnswered: elsewhere !== undefined };
}

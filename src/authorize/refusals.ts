// What the model is told when its call does not run.
import type { Answer, Answerer, Ruling } from './request.js';

export const AUDIT_FAILURE = 'the audit log cannot be written';

const DENIED_BY: Partial<Record<Answerer, string>> = {
  unattended: 'it needs approval, and nobody is there to give it',
  deadline: 'nobody approved it before the deadline',
  'host-error': 'the host could not ask for approval',
  'audit-failure': AUDIT_FAILURE,
};

export const UNRECORDED = `the call was denied: ${AUDIT_FAILURE}.`;
export const CANCELLED = 'the call was cancelled, and has not run.';
export const STILL_PENDING =
  'the approval is still pending, and the call has not run. Retry the exact same call, with the same arguments, to get the answer.';
export const TOO_MANY_WAIT = 'too many calls wait for approval, so this one has not run. Retry it later.';

export function deniedByPolicy({ reason, rule, advice }: Ruling): string {
  return `the call was denied: ${reason}${rule && !reason.includes(rule.text) ? ` (${rule.text})` : ''}.${advice ? ` ${advice}` : ''}`;
}

export function notApproved({ outcome, by }: Answer, { reason }: Ruling): string {
  if (outcome === 'cancelled') return 'the prompt was dismissed without an answer, so the call has not run.';
  const cause = DENIED_BY[by];
  return `the call was denied: ${cause === undefined ? 'the user rejected it' : `${cause} (${reason})`}.`;
}

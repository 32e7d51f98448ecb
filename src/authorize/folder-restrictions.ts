import { Session } from '../acp/session.js';
import type { Evaluation } from '../policy/decision.js';
import type { Call } from './call.js';
import type { Evaluator } from './evaluation/evaluator.js';
import type { PolicySource } from './policy-source.js';

type Evaluated = Evaluation | Promise<Evaluation>;

/** Holds a call that would work in another project against that project's own rules too, before anyone is asked. */
export function withFolderRestrictions(call: Call, policies: PolicySource, evaluator: Evaluator): Evaluated {
  const { action, session } = call;
  const review = (first: Evaluation): Evaluated => {
    const { folders, note, newWorktrees } = first.decision;
    if (session === undefined || folders === undefined || policies.addFolders === undefined) return first;
    // A copy of the session gets the folders, so that their rules bind nothing else until a person agrees.
    const trial = Object.assign(new Session(session.id, {}), session);
    // Nobody has agreed to that repository's settings yet, so no remote is asked from it.
    trial.recordedBranch ??= '';
    policies.addFolders(trial, [...session.addedFolders, ...folders]);
    // With its folder given, a command leaves no trace of where the shell may be.
    const placed = action.kind === 'shell' ? { ...action, cwd: action.cwd ?? session.cwd } : action;
    return Promise.resolve(evaluator.evaluate({ ...call, action: placed, session: trial })).then(({ decision }) => {
      if (decision.cause !== 'rule' || decision.verdict === 'allow') return first;
      const asked = { ...decision, folders, note, ...(newWorktrees && { newWorktrees }) };
      return { decision: decision.verdict === 'deny' ? decision : asked, isRestricted: true };
    });
  };
  const first = evaluator.evaluate(call);
  return first instanceof Promise ? first.then(review) : review(first);
}

import { Session } from '../acp/session.js';
import { isFolder } from '../common/is-folder.js';
import type { Decision, Evaluation } from '../policy/decision.js';
import type { Call } from './call.js';
import type { Evaluator } from './evaluation/evaluator.js';
import type { PolicySource } from './policy-source.js';

type Evaluated = Evaluation | Promise<Evaluation>;
export type Opened = Pick<Decision, 'folders' | 'reads'>;

/** Holds a call that would work or read in another project against that project's own rules too, before anyone is asked. */
export function withFolderRestrictions(call: Call, policies: PolicySource, evaluator: Evaluator): Evaluated {
  const { action, session } = call;
  const review = (first: Evaluation): Evaluated => {
    const { folders, reads, note, newWorktrees } = first.decision;
    const trial = session && sessionWith(session, first.decision, policies);
    if (trial === undefined || trial === session) return first;
    // With its folder given, a command leaves no trace of where the shell may be.
    const placed = action.kind === 'shell' ? { ...action, cwd: action.cwd ?? trial.cwd } : action;
    return Promise.resolve(evaluator.evaluate({ ...call, action: placed, session: trial })).then(({ decision }) => {
      if (decision.cause !== 'rule' || decision.verdict === 'allow') return first;
      const asked = { ...decision, folders, reads, note, ...(newWorktrees && { newWorktrees }) };
      return { decision: decision.verdict === 'deny' ? decision : asked, isRestricted: true };
    });
  };
  const first = evaluator.evaluate(call);
  return first instanceof Promise ? first.then(review) : review(first);
}

/** A copy of the session that has the folders which are opened to one call, so that their rules bind nothing else. */
export function sessionWith(session: Session, { folders = [], reads = [] }: Opened, policies: PolicySource): Session {
  const opened = [...folders, ...new Set(reads.flatMap(({ rulesIn }) => rulesIn).filter(isFolder))];
  if (opened.length === 0 || policies.addFolders === undefined) return session;
  const trial = Object.assign(new Session(session.id, {}), session);
  // Nobody has agreed to that repository's settings yet, so no remote is asked from it.
  trial.recordedBranch ??= '';
  policies.addFolders(trial, [...session.addedFolders, ...opened]);
  return trial;
}

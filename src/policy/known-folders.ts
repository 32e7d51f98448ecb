import type { Action } from './action.js';
import { askInstead, type Evaluation } from './decision.js';
import type { Facts } from './facts.js';
import { isConfined } from './judge.js';
import { LIMITS } from './limits.js';
import { isInside } from './paths.js';
import { sentenceFor } from './reasons.js';
import type { Scope } from './scope.js';
import type { Folders } from './shell/step.js';

/** The evaluation of an action that starts in one folder, and where it may leave its shell. */
export interface Judged {
  readonly evaluation: Evaluation;
  readonly endsIn: Folders;
}

type Decide = (action: Action) => Judged;

/**
 * A shell that outlives its commands stays where the last `cd` left it, and its requests do not say where that is.
 * After `cd sub`, for example, `cat note` is approved only if it would be both in the session's folder and in `sub`.
 */
export function decideInKnownFolders(action: Action, scope: Scope, facts: Facts, decide: Decide): Evaluation {
  const first = decide(action);
  const { verdict } = first.evaluation.decision;
  if (action.kind !== 'shell' || action.cwd !== undefined || verdict === 'deny') return first.evaluation;

  const known = scope.shellFolders ?? [];
  const all = [first, ...known.map((cwd) => decide({ ...action, cwd }))];
  const ends = all.flatMap(({ endsIn }) => endsIn);
  const roots = [scope.cwd, ...scope.additionalDirectories].map((root) => facts.realPath(root) ?? root);
  const reals = ends.map((end) => end && facts.realPath(end));
  const reached = ends.filter((end, index): end is string => {
    const real = reals[index];
    return real !== undefined && end !== scope.cwd && real !== roots[0] && facts.kindOf(real) === 'directory';
  });
  const inRoots = reached.filter((end) => roots.some((root) => isInside(facts.realPath(end)!, root)));
  const fits = (folders: readonly string[]): boolean => new Set([...known, ...folders]).size <= LIMITS.folders;
  const decisions = all.map(({ evaluation }) => evaluation.decision);
  const changes = {
    paths: [...new Set(decisions.flatMap((each) => each.changes?.paths ?? []))],
    isComplete: decisions.every((each) => each.changes?.isComplete),
  };

  // A person may yet approve it. The agent itself brings back a shell that has left the session's folders.
  const decision = { ...first.evaluation.decision, changes };
  const pending = { ...first.evaluation, decision, shellFolders: fits(inRoots) ? inRoots : [] };
  if (verdict === 'ask') return pending;
  if (decisions.some((each) => each.verdict !== 'allow')) return askInstead(pending, sentenceFor('other-folder'));
  // The sandbox keeps the shell in the session's folders.
  if (isConfined(action)) return pending;
  const shellFolders = scope.shellReturns ? inRoots : reached;
  if (reals.includes(undefined) || !fits(shellFolders)) return askInstead(pending, sentenceFor('untracked-folder'));
  return { ...pending, shellFolders };
}

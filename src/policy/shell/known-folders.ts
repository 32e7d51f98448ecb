import type { Action } from '../action.js';
import { askInstead, type Evaluation, UNTRACKED_FOLDER } from '../decide.js';
import type { Facts } from '../facts.js';
import { LIMITS } from '../limits.js';
import { isInside } from '../paths.js';
import type { Scope } from '../scope.js';
import { readScript } from './script.js';

const ELSEWHERE = 'an earlier cd may have left the shell in a folder where this is not approved';

/**
 * A shell that outlives its commands stays where the last `cd` left it, and its requests do not say where that is.
 * After `cd sub`, for example, `cat note` is approved only if it would be both in the session's folder and in `sub`.
 */
export function decideInKnownFolders(
  action: Action,
  scope: Scope,
  facts: Facts,
  decide: (action: Action) => Evaluation,
): Evaluation {
  const evaluation = decide(action);
  const { verdict } = evaluation.decision;
  if (action.kind !== 'shell' || action.cwd !== undefined || verdict === 'deny') return evaluation;

  const known = scope.shellFolders ?? [];
  const ends = [scope.cwd, ...known].flatMap(
    (start) => readScript(action.command, start, facts, () => undefined).endsIn,
  );
  const roots = [scope.cwd, ...scope.additionalDirectories].map((root) => facts.realPath(root) ?? root);
  const reals = ends.map((end) => end && facts.realPath(end));
  const reached = ends.filter((end, index): end is string => {
    const real = reals[index];
    return real !== undefined && end !== scope.cwd && real !== roots[0] && facts.kindOf(real) === 'directory';
  });
  const inRoots = reached.filter((end) => roots.some((root) => isInside(facts.realPath(end)!, root)));
  const fits = (folders: readonly string[]): boolean => new Set([...known, ...folders]).size <= LIMITS.folders;

  // A person may yet approve it. The agent itself brings back a shell that has left the session's folders.
  const pending = { ...evaluation, shellFolders: fits(inRoots) ? inRoots : [] };
  if (verdict === 'ask') return pending;
  if (known.some((cwd) => decide({ ...action, cwd }).decision.verdict !== 'allow'))
    return askInstead(pending, ELSEWHERE);
  const shellFolders = scope.shellReturns ? inRoots : reached;
  if (reals.includes(undefined) || !fits(shellFolders)) return askInstead(pending, UNTRACKED_FOLDER);
  return { ...evaluation, shellFolders };
}

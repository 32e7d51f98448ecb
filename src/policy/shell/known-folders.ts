import type { Action } from '../action.js';
import type { Decision } from '../decision.js';
import type { Facts } from '../facts.js';
import { LIMITS } from '../limits.js';
import { isInside } from '../paths.js';
import type { Scope } from '../scope.js';
import { readScript } from './script.js';

const MAX_WORKSPACES = 1024;

/**
 * A shell that outlives its commands stays where the last `cd` left it, and its requests do not say where that is.
 * So this remembers each folder that such a shell may have been left in, and an approval must hold in all of them.
 */
export class Whereabouts {
  private readonly byWorkspace = new Map<string, ReadonlySet<string>>();

  decide(action: Action, scope: Scope | undefined, facts: Facts, decide: (action: Action) => Decision): Decision {
    const decision = decide(action);
    if (action.kind !== 'shell' || action.cwd !== undefined || !scope || decision.verdict === 'deny') return decision;

    const elsewhere = [...(this.byWorkspace.get(scope.cwd) ?? [])];
    const ends = [scope.cwd, ...elsewhere].flatMap(
      (start) => readScript(action.command, start, facts, () => undefined).endsIn,
    );
    const roots = [scope.cwd, ...scope.additionalDirectories].map((root) => facts.realPath(root) ?? root);
    const reals = ends.map((end) => end && facts.realPath(end));
    const reached = ends.filter((end, index): end is string => {
      const real = reals[index];
      return real !== undefined && end !== scope.cwd && real !== roots[0] && facts.kindOf(real) === 'directory';
    });

    const inRoots = (end: string): boolean => roots.some((root) => isInside(facts.realPath(end)!, root));

    const settle = (): Decision => {
      if (decision.verdict === 'ask') return decision;
      if (elsewhere.some((cwd) => decide({ ...action, cwd }).verdict !== 'allow')) {
        return pending(decision, 'an earlier cd may have left the shell in a folder where this is not approved');
      }
      if (
        reals.includes(undefined) ||
        !this.remember(scope.cwd, scope.shellReturns ? reached.filter(inRoots) : reached)
      ) {
        return pending(decision, 'it may leave the shell in a folder that cannot be kept track of');
      }
      return decision;
    };
    const settled = settle();
    // A person may yet approve it. The agent itself brings back a shell that has left the session's folders.
    if (settled.verdict === 'ask') this.remember(scope.cwd, reached.filter(inRoots));
    return settled;
  }

  private remember(workspace: string, folders: readonly string[]): boolean {
    if (folders.length === 0) return true;
    const known = this.byWorkspace.get(workspace);
    const all = new Set([...(known ?? []), ...folders]);
    if (all.size > LIMITS.folders || (known === undefined && this.byWorkspace.size === MAX_WORKSPACES)) return false;
    this.byWorkspace.set(workspace, all);
    return true;
  }
}

function pending({ parts }: Decision, reason: string): Decision {
  return { verdict: 'ask', cause: 'default', reason, ...(parts && { parts }) };
}

import type { Action } from './action.js';
import { askInstead, decide, type Evaluation } from './decide.js';
import { type Criteria, examine } from './examine.js';
import type { Facts } from './facts.js';
import { type Policy, touchesDisk } from './policy.js';
import { createRuleSet } from './rules/rule-set.js';
import { parseMatcher } from './rules/rule.js';
import type { Scope } from './scope.js';
import { decideInKnownFolders } from './shell/known-folders.js';
import { unseenDisk } from './unseen-disk.js';

/** A policy whose rules have been parsed and indexed. */
export interface CompiledPolicy extends Criteria {
  readonly approveAll: boolean;
  /** A deny or ask rule names a path. */
  readonly guardsPaths: boolean;
}

const FOREIGN_DISK = "it depends on the agent's disk, which is not the broker's";

export function compilePolicy({ rules, settings }: Policy): CompiledPolicy {
  const parsed = rules.map((rule) => ({ ...rule, matcher: parseMatcher(rule.text, rule.verdict) }));
  const guardsPaths = parsed.some(({ verdict, matcher }) => verdict !== 'allow' && 'anchor' in matcher);
  return { ...settings, rules: createRuleSet(parsed), guardsPaths };
}

/** Decides on one action. The same arguments always give the same result, and nothing is changed. */
export function evaluate(action: Action, scope: Scope | undefined, policy: CompiledPolicy, facts: Facts): Evaluation {
  const decideOn = (disk: Facts, each: Action): Evaluation =>
    decide(each, scope, examine(each, scope, policy, disk), policy.approveAll);
  const placeMatters = !policy.approveAll || policy.guardsPaths;
  if (scope === undefined || !placeMatters) return decideOn(facts, action);

  const evaluation = decideInKnownFolders(action, scope, facts, (each) => decideOn(facts, each));
  if (!scope.isDiskForeign || !touchesDisk(action) || evaluation.decision.verdict !== 'allow') return evaluation;
  // The broker's own disk still shows a denial by name, but an approval has to hold on any disk.
  const holdsAnywhere = !policy.guardsPaths && decideOn(unseenDisk(facts.home), action).decision.verdict === 'allow';
  return holdsAnywhere ? evaluation : askInstead(evaluation, FOREIGN_DISK);
}

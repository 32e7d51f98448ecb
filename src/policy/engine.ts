import type { Action } from './action.js';
import { decide } from './decide.js';
import type { Decision } from './decision.js';
import { examine } from './examine.js';
import type { Facts } from './facts.js';
import { createRuleSet } from './rules/rule-set.js';
import type { Rule } from './rules/rule.js';
import type { Scope } from './scope.js';
import { Whereabouts } from './shell/known-folders.js';

export interface EngineOptions {
  readonly rules: readonly Rule[];
  readonly approveAll: boolean;
  readonly allowReads: boolean;
  /** Absolute paths of the policy file and the audit log. */
  readonly ownFiles: readonly string[];
}

export type Engine = (action: Action, scope: Scope | undefined, facts: Facts) => Decision;

/** `decide`, given rules, the proof of reads, and a memory of where shells may be. */
export function createEngine({ rules, approveAll, allowReads, ownFiles }: EngineOptions): Engine {
  const criteria = { rules: createRuleSet(rules), allowReads, ownFiles };
  const whereabouts = new Whereabouts();
  const guardsPaths = rules.some(({ verdict, matcher }) => verdict !== 'allow' && 'anchor' in matcher);

  return (action, scope, facts) => {
    const decideOne = (each: Action): Decision =>
      decide(each, scope, { approveAll, examine: () => examine(each, scope, criteria, facts) });
    return approveAll && !guardsPaths ? decideOne(action) : whereabouts.decide(action, scope, facts, decideOne);
  };
}

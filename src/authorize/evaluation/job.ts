import { askInstead, type Evaluation } from '../../policy/decision.js';
import type { Action } from '../../policy/action.js';
import { type CompiledPolicy, compilePolicy, evaluate } from '../../policy/engine.js';
import { unseenDisk } from '../../policy/facts.js';
import { type Policy, touchesDisk } from '../../policy/policy.js';
import type { Scope } from '../../policy/scope.js';
import { readDisk } from '../../workspace/disk.js';
import { supposing } from '../../workspace/supposed.js';
import { OUT_OF_TIME } from './undecided.js';

/** One evaluation, as plain data. */
export interface Job {
  readonly action: Action;
  readonly scope: Scope | undefined;
  readonly home: string;
  /** As `Date.now` gives it. */
  readonly deadline: number;
}

const compiled: WeakMap<Policy, CompiledPolicy> = new WeakMap();

/** Joins the policy to the disk. For a command or a file this can take until the deadline. */
export function runJob({ action, scope, home, deadline }: Job, policy: Policy): Evaluation {
  if (!compiled.has(policy)) compiled.set(policy, compilePolicy(policy));
  if (!touchesDisk(action)) return evaluate(action, scope, compiled.get(policy)!, unseenDisk(home));
  const disk = readDisk(home, deadline);
  const facts = scope?.recordedBranch === undefined ? disk : supposing(disk, scope.cwd, scope.recordedBranch);
  const evaluation = evaluate(action, scope, compiled.get(policy)!, facts);
  if (Date.now() < deadline || (evaluation.decision.cause === 'rule' && evaluation.isRestricted)) return evaluation;
  // Past the deadline the disk gave no answers, so a restriction may have been missed.
  const { changes: _changes, isConfined: _isConfined, ...decision } = askInstead(evaluation, OUT_OF_TIME).decision;
  return { ...evaluation, decision, isRestricted: true };
}

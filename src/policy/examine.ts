import type { Action } from './action.js';
import { ask, type Findings } from './decide.js';
import type { Decision, PartDecision } from './decision.js';
import type { Facts } from './facts.js';
import { partsOf, type Part } from './parts.js';
import { Prover } from './reads/prover.js';
import { Roots } from './reads/roots.js';
import { Permissions } from './rules/permissions.js';
import { Restrictions } from './rules/restrictions.js';
import { decisionBy, type RuleSet } from './rules/rule-set.js';
import type { Scope } from './scope.js';
import type { PolicySettings } from './settings.js';

export interface Criteria extends PolicySettings {
  readonly rules: RuleSet;
  /** Absolute paths of the policy file and the audit log. */
  readonly ownFiles: readonly string[];
}

const PROVEN: Decision = { verdict: 'allow', cause: 'allow-reads', reason: "proven to only read the session's files" };
const WRAPPER: Decision = { verdict: 'allow', cause: 'default', reason: 'it only starts the command below' };
const NO_RULE = 'no allow rule matches';

/** Holds each part of an action against the rules and the proof of reads. */
export function examine(action: Action, scope: Scope | undefined, criteria: Criteria, facts: Facts): Findings {
  const { rules, allowReads, ownFiles } = criteria;
  const cwd = scope?.cwd ?? (action.kind === 'shell' && action.cwd?.startsWith('/') ? action.cwd : '/');
  const situation = { cwd, workspace: facts.realPath(cwd) ?? cwd, facts, ownFiles };
  const roots = new Roots(scope ?? { cwd, additionalDirectories: [], readGrants: [] }, facts);
  const denies = new Restrictions(rules.deny, action, situation);
  const asks = new Restrictions(rules.ask, action, situation);
  const permissions = new Permissions(rules.allow, action, situation);
  const prover = allowReads ? new Prover(roots, situation) : undefined;
  let doubt: string | undefined;

  const judge = (part: Part): Decision => {
    const denied = denies.check(part);
    if (denied.rule) return decisionBy(denied.rule);
    const asked = asks.check(part);
    if (asked.rule) return decisionBy(asked.rule);
    const unsure = denied.doubt ?? asked.doubt;
    doubt ??= unsure;
    return unsure === undefined ? approve(part, permissions, prover) : ask(unsure);
  };

  const parts = partsOf(action, cwd, facts, roots).map((part): PartDecision => ({ ...judge(part), text: part.text }));
  const restricted =
    parts.find(({ verdict }) => verdict === 'deny') ??
    parts.find(({ verdict, cause }) => verdict === 'ask' && cause === 'rule');
  const gap = parts.find(({ verdict }) => verdict !== 'allow')?.reason;
  return {
    restricted: restricted && withoutText(restricted),
    doubt,
    covered: gap === undefined ? combine(parts) : undefined,
    gap,
    parts,
  };
}

function approve(part: Part, permissions: Permissions, prover: Prover | undefined): Decision {
  if (part.kind === 'opaque') return ask(`the command cannot be analysed: ${part.why}`);
  const permission = permissions.check(part);
  if (typeof permission === 'object') return decisionBy(permission);
  if (part.kind === 'whole') return ask('nothing approves this tool');
  if (part.kind === 'command' && part.step.role === 'wrapper') return WRAPPER;
  if (prover === undefined) return ask(permission ?? NO_RULE);
  const refusal = prover.refusal(part);
  return refusal === undefined ? PROVEN : ask(permission ?? `not a proven read: ${refusal}`);
}

/** One decision for parts that are all allowed. It names the first rule, and its reason names every one. */
function combine(parts: readonly PartDecision[]): Decision | undefined {
  const approving = parts.filter(({ cause }) => cause !== 'default');
  const main = approving.find(({ cause }) => cause === 'rule') ?? approving[0];
  return main && { ...withoutText(main), reason: [...new Set(approving.map(({ reason }) => reason))].join('; ') };
}

function withoutText({ text: _text, ...decision }: PartDecision): Decision {
  return decision;
}

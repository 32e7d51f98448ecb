// The order of decisions. The plain relay loads this file, so it imports no parser.
import type { Action } from './action.js';
import type { Cause, Verdict } from './decision.js';
import type { Part } from './effects.js';
import type { Code } from './reasons.js';
import type { Rule } from './rules/rule.js';
import type { Scope } from './scope.js';

/** The verdict on one part, in codes. */
export interface Finding {
  readonly verdict: Verdict;
  readonly cause: Cause;
  readonly code: Code;
  readonly detail?: Code | undefined;
  /** The file that it is about. */
  readonly file?: string;
  /** The rule that settled it or, with `doubt`, one that may apply. */
  readonly rule?: Rule | undefined;
  /** Set if a deny or ask rule may apply: `path` if a sandbox would hold each that may, and otherwise `command`. */
  readonly doubt?: 'command' | 'path';
}

/** The questions that the judge has about a part. Each is answered from the part's effects. */
export interface Checks {
  readonly approveAll: boolean;
  /** The deny or ask rule that matches, or else why one may. */
  restriction(part: Part): Finding | undefined;
  /** The allow rule or the proof that covers it, or else why none does. */
  permission(part: Part): Finding;
  /** The wall that it would cross, given what the allow rules make of it. */
  wall(part: Part, permission: Finding): Code | undefined;
  /** What it could do although it runs in the sandbox. */
  harmInSandbox(part: Part): Code | undefined;
}

/** `scope` is absent for a session that the broker never saw opened. */
export function judge(part: Part, action: Action, scope: Scope | undefined, checks: Checks): Finding {
  const restriction = checks.restriction(part);
  if (restriction?.cause === 'rule') return restriction;
  if (action.kind === 'question') return { verdict: 'ask', cause: 'question', code: 'question' };
  if (scope === undefined) return { ...asks('unknown-session'), doubt: restriction?.doubt };
  if (restriction?.doubt === 'path' && isConfined(action) && !checks.harmInSandbox(part)) return allows('confined');
  if (restriction) return restriction;

  const permission = action.caveat === undefined ? checks.permission(part) : asks('unknown-action');
  const wall = checks.wall(part, permission);
  if (wall) return { verdict: 'ask', cause: 'wall', code: wall };
  const isInjected = action.kind === 'mcp' && scope.injected.has(action.server) && action.caveat === undefined;
  if (isInjected) return allows('injected');
  if (permission.verdict === 'allow') return permission;
  if (checks.approveAll && action.kind !== 'skill') return allows('approve-all');
  if (!isConfined(action)) return permission;
  const harm = checks.harmInSandbox(part);
  // Such a part is decided just as it would be without the sandbox.
  if (harm === 'outside' || harm === 'discards') return permission;
  return harm === undefined ? allows('confined') : asks(harm);
}

export function isConfined(action: Action): boolean {
  return action.kind === 'shell' && (action.confinement === 'full' || action.confinement === 'partial');
}

export function asks(code: Code, detail?: Code): Finding {
  return { verdict: 'ask', cause: 'default', code, detail };
}

export function byRule(rule: Rule): Finding {
  return { verdict: rule.verdict, cause: 'rule', code: 'rule', rule };
}

function allows(cause: Cause & Code): Finding {
  return { verdict: 'allow', cause, code: cause };
}

import type { Action } from './action.js';
import type { Decision, PartDecision } from './decision.js';
import type { Scope } from './scope.js';

/** What the rules and the proof of reads say of an action. */
export interface Findings {
  /** By the strictest deny or ask rule that matches. */
  readonly restricted?: Decision | undefined;
  /** Why a deny or ask rule may apply although none was seen to match. */
  readonly doubt?: string | undefined;
  /** Set if allow rules and proofs cover every part. */
  readonly covered?: Decision | undefined;
  /** Why they do not. */
  readonly gap?: string | undefined;
  readonly parts?: readonly PartDecision[];
  /** The allow rules that would cover what is not covered, for a person to have remembered. */
  readonly offer?: readonly string[] | undefined;
}

/** The policy's decision, with what it rests on. */
export interface Evaluation {
  readonly decision: Decision;
  /** A deny or ask rule applies, or may. Otherwise an `ask` means only that nothing approves the action. */
  readonly isRestricted: boolean;
  /** Folders that the command may leave its shell in. Later commands of that shell are judged in each of them. */
  readonly shellFolders?: readonly string[];
}

export const UNTRACKED_FOLDER = 'it may leave the shell in a folder that cannot be kept track of';

/** The policy's order of decisions. `scope` is absent for a session that the broker never saw opened. */
export function decide(action: Action, scope: Scope | undefined, findings: Findings, approveAll: boolean): Evaluation {
  return {
    decision: withParts(settle(action, scope, findings, approveAll), findings.parts),
    isRestricted: findings.restricted !== undefined || findings.doubt !== undefined,
  };
}

function settle(action: Action, scope: Scope | undefined, findings: Findings, approveAll: boolean): Decision {
  if (findings.restricted) return findings.restricted;
  if (action.kind === 'question') return { verdict: 'ask', cause: 'question', reason: 'only a person can answer this' };
  if (scope === undefined) return ask('the session is unknown');
  if (findings.doubt !== undefined) return ask(findings.doubt);
  if (action.caveat === undefined) {
    if (action.kind === 'mcp' && scope.injected.has(action.server)) {
      return { verdict: 'allow', cause: 'injected', reason: `a tool of the injected server ${action.server}` };
    }
    if (findings.covered) return findings.covered;
  }
  if (approveAll && action.kind !== 'skill') {
    return { verdict: 'allow', cause: 'approve-all', reason: '--approve-all is set' };
  }
  if (action.caveat !== undefined) return ask(action.caveat);
  const { gap, offer } = findings;
  return {
    ...ask((action.kind === 'unknown' ? action.why : gap) ?? 'nothing approves this tool'),
    ...(offer && { offer }),
  };
}

export function ask(reason: string): Decision {
  return { verdict: 'ask', cause: 'default', reason };
}

/** What approved the whole also approved each part that nothing else did. */
function withParts(decision: Decision, parts: readonly PartDecision[] | undefined): Decision {
  if (parts === undefined) return decision;
  const isLifted = (part: PartDecision): boolean => decision.verdict === 'allow' && part.verdict !== 'allow';
  return { ...decision, parts: parts.map((part) => (isLifted(part) ? { ...decision, text: part.text } : part)) };
}

/** Takes an approval back, for a reason that lies outside the action's parts. */
export function askInstead(evaluation: Evaluation, reason: string): Evaluation {
  const { parts } = evaluation.decision;
  return { ...evaluation, decision: { ...ask(reason), ...(parts && { parts }) } };
}

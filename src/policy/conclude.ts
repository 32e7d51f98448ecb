// Makes one decision, in words, of the findings on an action's parts.
import type { Action } from './action.js';
import type { Changes, Decision, Evaluation, PartDecision } from './decision.js';
import { CLASSES, fileEffects, isChange, type Part } from './effects.js';
import { asks, type Checks, type Finding, isConfined, judge } from './judge.js';
import { sentenceFor } from './reasons.js';
import type { Scope } from './scope.js';
import { joinWhy, whyPartAsks } from './why.js';

/** The first of these that a part meets makes that part speak for the whole. */
const PRECEDENCE: readonly ((part: PartDecision) => boolean)[] = [
  ({ verdict }) => verdict === 'deny',
  ({ verdict, cause }) => verdict === 'ask' && cause === 'rule',
  ({ doubt }) => doubt !== undefined,
  ({ cause }) => cause === 'wall',
  ({ verdict }) => verdict === 'ask',
  ({ cause }) => cause === 'confined',
  ({ cause }) => cause === 'approve-all',
  ({ cause }) => cause === 'rule',
  ({ code }) => code !== 'wrapper',
];

export function conclude(action: Action, parts: readonly Part[], findings: readonly Finding[]): Evaluation {
  const decided = parts.map((part, index) => inWords(findings[index]!, part, action));
  const main = decided.find(PRECEDENCE.find((test) => decided.some(test))!)!;
  const { verdict, cause, rule } = main;
  const isCovered = verdict === 'allow' && (cause === 'rule' || cause === 'allow-reads');
  const speaking = isCovered ? decided.filter(({ code }) => code !== 'wrapper') : [main];
  const label = labelOf(main, parts[decided.indexOf(main)]!, parts.length);
  const reason = label + [...new Set(speaking.map((part) => part.reason))].join('; ');
  const why = verdict === 'ask' && joinWhy([main, ...decided].flatMap((part) => part.why ?? []));
  const mayChange = verdict !== 'deny' && (action.kind === 'shell' || action.kind === 'edit');
  const evidence = { parts: decided, ...(mayChange && { changes: changesOf(parts) }) };
  const decision: Decision = { verdict, cause, reason, ...(why && { why }), ...(rule && { rule }), ...evidence };
  return {
    decision: verdict === 'deny' ? decision : withConfinement(decision, action, decided),
    isRestricted: verdict !== 'allow' && (cause === 'rule' || cause === 'wall' || main.doubt !== undefined),
  };
}

/** The decision under a policy that has no rules and reads no command. */
export function decideByName(action: Action, scope: Scope | undefined, approveAll: boolean): Evaluation {
  const part: Part = { kind: 'whole', text: '', effects: fileEffects([]) };
  const checks: Checks = {
    approveAll,
    restriction: () => undefined,
    permission: () => asks(action.kind === 'unknown' ? 'unknown-action' : 'unknown-tool'),
    wall: () => undefined,
    harmInSandbox: () => 'opaque',
  };
  const { verdict, cause, reason } = inWords(judge(part, action, scope, checks), part, action);
  return { decision: { verdict, cause, reason }, isRestricted: false };
}

/** Says which program a reason is about. The proof's reasons speak for themselves when there is only one part. */
function labelOf({ verdict, cause, code }: PartDecision, part: Part, count: number): string {
  const isAboutPart = !/^unknown-(?:action|session)$/.test(code) && (count > 1 || code !== 'not-proven');
  const label = part.kind === 'command' && verdict === 'ask' && cause !== 'rule' && isAboutPart && part.tool.label;
  return label ? `${label}: ` : '';
}

function inWords(finding: Finding, part: Part, action: Action): PartDecision {
  const { verdict, cause, code, detail, rule, doubt } = finding;
  const text = code === 'injected' && action.kind === 'mcp' ? action.server : whyUnclear(action);
  const own = cause === 'rule' ? rule?.reason : undefined;
  const blanks = { detail, verdict, text, rule: rule?.original ?? rule?.text, program: part.program };
  const classes = CLASSES.filter((each) => part.effects.risks.includes(each));
  return {
    text: part.text,
    verdict,
    cause,
    code,
    reason: own ?? sentenceFor(code, blanks),
    ...(verdict === 'ask' && code !== 'question' && { why: whyPartAsks(finding, part, blanks) }),
    ...(cause === 'rule' && rule && { rule: { text: rule.original ?? rule.text, file: rule.file, line: rule.line } }),
    ...(doubt && { doubt }),
    ...(classes.length > 0 && { classes }),
    ...(part.kind === 'command' && classes.includes('outside') && { step: { ...part.step, launcher: undefined } }),
  };
}

function whyUnclear(action: Action): string | undefined {
  return action.caveat ?? (action.kind === 'unknown' ? action.why : undefined);
}

function changesOf(parts: readonly Part[]): Changes {
  const changed = parts.flatMap(({ effects }) => effects.files.filter(isChange));
  return {
    paths: [...new Set(changed.flatMap(({ place }) => place?.targets ?? []))],
    isComplete: parts.every(({ effects }) => !effects.incomplete) && changed.every(({ place }) => place),
  };
}

function withConfinement(decision: Decision, action: Action, parts: readonly PartDecision[]): Decision {
  if (action.kind !== 'shell' || action.confinement === undefined) return decision;
  const leaving = action.confinement === 'partial' ? parts.filter(({ step }) => step !== undefined) : [];
  if (isConfined(action) && leaving.length === 0) return { ...decision, isConfined: true };
  const note = 'runs outside the sandbox';
  if (isConfined(action)) return decision.verdict === 'ask' ? { ...decision, note } : decision;
  // To leave as a whole takes a person, or rules that a person chose. A preset's tests would be a way out for any code.
  const isChosen = decision.cause === 'rule' && !parts.some(({ rule }) => rule?.file.startsWith('preset:'));
  if (decision.verdict === 'allow' && isChosen) return decision;
  if (decision.verdict === 'ask' && decision.cause !== 'default') return { ...decision, note };
  const { changes } = decision;
  return { verdict: 'ask', cause: 'confined', reason: sentenceFor('leaves-sandbox'), note, parts, changes };
}

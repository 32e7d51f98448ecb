import type { Action } from './action.js';
import { Areas } from './areas.js';
import { classesOnDisk } from './classes/index.js';
import { ask, type Findings } from './decide.js';
import type { CommandClass, Decision, PartDecision } from './decision.js';
import type { Facts } from './facts.js';
import { proposeRules } from './offer/index.js';
import { partsOf, type Part } from './parts.js';
import { Prover } from './reads/prover.js';
import { about, mayBeRead, UNPROVEN, withSearchAdvice } from './reasons.js';
import { CHANGES_OWN_FILE, mayChangeOwnFiles } from './rules/own-files.js';
import { Permissions } from './rules/permissions.js';
import { Restrictions } from './rules/restrictions.js';
import { decisionBy, RuleList, type RuleSet } from './rules/rule-set.js';
import { parseMatcher, type Rule } from './rules/rule.js';
import type { Scope } from './scope.js';
import type { PolicySettings } from './settings.js';

export interface Criteria extends PolicySettings {
  readonly rules: RuleSet;
  /** Absolute paths of the broker's own files and folders, such as the policy file and the audit log. */
  readonly ownFiles: readonly string[];
}

const PROVEN: Decision = { verdict: 'allow', cause: 'allow-reads', reason: "proven to only read the session's files" };
const WRAPPER: Decision = { verdict: 'allow', cause: 'default', reason: 'it only starts or feeds another command' };
const NO_RULE = 'no allow rule matches';

/** Holds each part of an action against the rules and the proof of reads. */
export function examine(action: Action, scope: Scope | undefined, criteria: Criteria, facts: Facts): Findings {
  const { rules, ownFiles } = criteria;
  const cwd = scope?.cwd ?? (action.kind === 'shell' && action.cwd?.startsWith('/') ? action.cwd : '/');
  const situation = { cwd, workspace: facts.realPath(cwd) ?? cwd, facts, ownFiles };
  const session = scope ?? { cwd, additionalDirectories: [], readGrants: [] };
  const areas = new Areas(rules.allow, criteria, session, situation);
  const restrictions = [rules.deny, rules.ask].map((list) => new Restrictions(list, action, situation));
  const permissions = new Permissions(rules.allow, action, situation, areas, criteria);
  const prover = criteria.allowReads ? new Prover(areas.readable, situation) : undefined;
  const guardOwnFiles = (part: Part): Omit<PartDecision, 'text'> | undefined =>
    rules.deny.size + rules.ask.size > 0 && mayChangeOwnFiles(part, areas, situation)
      ? { ...ask(CHANGES_OWN_FILE), doubt: 'path' }
      : undefined;

  const found = partsOf(action, cwd, facts, areas.readable);
  const parts = found.map((part): PartDecision => {
    const classes = part.kind === 'command' ? classesOnDisk(part.step, situation) : [];
    const decision = restrict(part, restrictions) ?? guardOwnFiles(part) ?? approve(part, classes, permissions, prover);
    const reason =
      decision.verdict === 'ask' && decision.cause === 'default'
        ? about(part, decision.reason, found.length)
        : decision.reason;
    const step =
      part.kind === 'command' && classes.includes('outside') ? { ...part.step, launcher: undefined } : undefined;
    return { ...decision, reason, text: part.text, ...(classes.length > 0 && { classes }), ...(step && { step }) };
  });
  const restricted =
    parts.find(({ verdict }) => verdict === 'deny') ??
    parts.find(({ verdict, cause }) => verdict === 'ask' && cause === 'rule');
  const doubt = parts.find((part) => part.doubt !== undefined)?.reason;
  const gap = parts.find(({ verdict }) => verdict !== 'allow')?.reason;
  const open =
    criteria.remember && !restricted && doubt === undefined
      ? found.filter((_, index) => parts[index]!.verdict !== 'allow')
      : [];
  const proposed = proposeRules(open, action, areas, situation);
  return {
    restricted: restricted && withSearchAdvice(wholeOf(restricted), found[parts.indexOf(restricted)]!, rules),
    doubt,
    covered: gap === undefined ? combine(parts) : undefined,
    gap,
    parts,
    // Rules are only offered if they would approve the whole action, so that accepting them ends the prompts for it.
    offer: proposed && examine(action, scope, withRemembered(criteria, proposed), facts).covered ? proposed : undefined,
  };
}

/** The decision on a part that a deny or ask rule matches, or may match. */
function restrict(part: Part, restrictions: readonly Restrictions[]): Omit<PartDecision, 'text'> | undefined {
  const doubts = [];
  for (const each of restrictions) {
    const { rule, doubt, onlyPaths } = each.check(part);
    if (rule) return decisionBy(rule);
    if (doubt !== undefined) doubts.push({ doubt, onlyPaths });
  }
  if (doubts[0] === undefined) return undefined;
  return {
    ...ask(doubts[0].doubt),
    doubt: doubts.every(({ onlyPaths }) => onlyPaths) ? 'path' : 'command',
  };
}

function approve(
  part: Part,
  classes: readonly CommandClass[],
  permissions: Permissions,
  prover: Prover | undefined,
): Decision {
  if (part.kind === 'opaque') return ask(`the command cannot be analysed: ${part.why}`);
  const permission = permissions.check(part, classes);
  if (typeof permission === 'object') return decisionBy(permission);
  if (part.kind === 'whole') return ask('nothing approves this tool');
  if (part.kind === 'command' && part.step.role === 'wrapper') return WRAPPER;
  if (part.kind === 'edit') return ask(permission ?? 'it writes a file that no Edit rule covers');
  const refusal = prover === undefined ? NO_RULE : prover.refusal(part);
  if (refusal === undefined) return PROVEN;
  return ask(permission ?? (prover && mayBeRead(part) ? `${UNPROVEN}: ${refusal}` : NO_RULE));
}

function withRemembered(criteria: Criteria, texts: readonly string[]): Criteria {
  const added = texts.map((text): Rule => ({
    text,
    file: '/',
    line: 0,
    verdict: 'allow',
    matcher: parseMatcher(text, 'allow'),
    limited: true,
  }));
  const allow = new RuleList([...criteria.rules.allow.all, ...added]);
  return { ...criteria, remember: false, rules: { ...criteria.rules, allow } };
}

/** One decision for parts that are all allowed. It names the first rule, and its reason names every one. */
function combine(parts: readonly PartDecision[]): Decision | undefined {
  const approving = parts.filter(({ cause }) => cause !== 'default');
  const main = approving.find(({ cause }) => cause === 'rule') ?? approving[0];
  return main && { ...wholeOf(main), reason: [...new Set(approving.map(({ reason }) => reason))].join('; ') };
}

/** A part's decision, to stand for the whole action. */
function wholeOf({ verdict, cause, reason, rule }: PartDecision): Decision {
  return { verdict, cause, reason, ...(rule && { rule }) };
}

// Describes an action once, and judges each of its parts.
import type { Action } from './action.js';
import { conclude } from './conclude.js';
import { harmInSandbox } from './confinement.js';
import { askInstead, type Decision, type Evaluation, type Verdict } from './decision.js';
import { describe } from './describe/action.js';
import type { Part } from './effects.js';
import { type Facts, OFFLINE, unseenDisk } from './facts.js';
import { Areas } from './files/areas.js';
import { withFolders } from './folders/offer.js';
import { rulesInFolders } from './folders/rules-in-folders.js';
import { type Checks, type Finding, judge } from './judge.js';
import { decideInKnownFolders, type Judged } from './known-folders.js';
import { proposeRules } from './offer/index.js';
import { type Policy, type Settings, touchesDisk } from './policy.js';
import { sentenceFor } from './reasons.js';
import { Permissions } from './rules/permissions.js';
import { restrictionCheck } from './rules/restrictions.js';
import { RuleList, type RuleSet } from './rules/rule-set.js';
import { parseMatcher } from './rules/rule.js';
import { searchAdvice } from './rules/search-advice.js';
import { type Scope, situationOf } from './scope.js';
import { reachOfTool, Walls } from './walls.js';

/** A policy whose rules have been parsed and indexed. */
export interface CompiledPolicy {
  readonly rules: RuleSet;
  readonly settings: Settings;
  /** A deny or ask rule names a path. */
  readonly guardsPaths: boolean;
}

export function compilePolicy({ rules, settings }: Policy): CompiledPolicy {
  const parsed = rules.map((rule) => ({ ...rule, matcher: parseMatcher(rule.text, rule.verdict) }));
  const guardsPaths = parsed.some(({ verdict, matcher }) => verdict !== 'allow' && 'anchor' in matcher);
  const listOf = (verdict: Verdict): RuleList => new RuleList(parsed.filter((rule) => rule.verdict === verdict));
  return { settings, rules: { allow: listOf('allow'), ask: listOf('ask'), deny: listOf('deny') }, guardsPaths };
}

/** Decides on one action. The same arguments always give the same result, and nothing is changed. */
export function evaluate(action: Action, scope: Scope | undefined, policy: CompiledPolicy, facts: Facts): Evaluation {
  const decide = (each: Action, disk = facts): Judged => decideOnce(each, scope, policy, disk);
  const placeMatters = !policy.settings.approveAll || policy.guardsPaths || policy.settings.walls;
  if (scope === undefined || !placeMatters) return decide(action).evaluation;

  const evaluation = decideInKnownFolders(action, scope, facts, decide);
  if (!scope.isDiskForeign || !touchesDisk(action) || evaluation.decision.verdict !== 'allow') return evaluation;
  // The broker's own disk still shows a denial by name, but an approval has to hold on any disk.
  const onAnyDisk = policy.guardsPaths ? undefined : decide(action, unseenDisk(facts.home)).evaluation.decision;
  return onAnyDisk?.verdict === 'allow' ? evaluation : askInstead(evaluation, sentenceFor('foreign-disk'));
}

function decideOnce(action: Action, scope: Scope | undefined, policy: CompiledPolicy, facts: Facts): Judged {
  const { rules, settings } = policy;
  const cwd = action.kind === 'shell' && action.cwd?.startsWith('/') ? action.cwd : '/';
  const situation = situationOf(scope ?? { cwd, additionalDirectories: [], readGrants: [] }, settings.ownFiles, facts);
  const areas = new Areas(rules.allow, settings, situation);
  const { parts, endsIn } = describe(action, areas);
  const isGuarded = settings.walls || rules.deny.size + rules.ask.size > 0;
  const judgeAll = (some: readonly Part[], within: Areas): Finding[] => {
    const permissions = new Permissions(action, within, parts);
    const walls = settings.walls ? new Walls(action, within) : undefined;
    const checks: Checks = {
      approveAll: settings.approveAll,
      restriction: restrictionCheck(rules, action, within),
      permission: (part) => permissions.check(part),
      wall: (part, permission) =>
        (isGuarded ? reachOfTool(action, permission) : undefined) ?? walls?.crossedBy(part, permission),
      harmInSandbox: (part) => harmInSandbox(part, facts),
    };
    return some.map((part) => judge(part, action, scope, checks));
  };

  const findings = judgeAll(parts, areas);
  const { decision, isRestricted } = conclude(action, parts, findings);
  const stopped = parts.find(
    (_, index) => findings[index]!.rule?.matcher.kind === 'read' && findings[index]!.verdict === decision.verdict,
  );
  const advice = isRestricted && decision.cause === 'rule' && stopped && searchAdvice(stopped, rules);
  const mayOffer =
    settings.remember &&
    decision.verdict === 'ask' &&
    (isRestricted ? findings[0]!.code === 'new-tool' : decision.cause === 'default');
  const open = mayOffer ? parts.filter((_, index) => findings[index]!.verdict === 'ask') : [];
  const proposed = proposeRules(open, action, areas);
  // Rules are only offered if they would approve the whole action, so that accepting them ends the prompts for it.
  const withProposed = proposed && new Areas(new RuleList([...rules.allow.all, ...proposed]), settings, situation);
  const works = withProposed && judgeAll(open, withProposed).every(({ verdict }) => verdict === 'allow');
  const isSearch = settings.walls && action.kind === 'read' && action.recursive && !action.skipsRestricted;
  const credentials = isSearch && new Walls(action, areas).credentialsIn(parts);
  const extras = {
    ...(credentials && { credentials }),
    ...(advice && { advice }),
    ...(works && { offer: proposed.map(({ text }) => text) }),
  };
  const decideWith = (folders: readonly string[]): Decision => {
    const written = Object.values(rules).flatMap(({ all }) => all);
    const wider = compilePolicy({ rules: [...written, ...rulesInFolders(written, folders)], settings });
    const addedFolders = [...(scope?.addedFolders ?? []), ...folders];
    // Nobody has agreed to those folders' settings yet, so no remote is asked from them.
    const offline = { ...facts, ...OFFLINE };
    return decideOnce(action, scope && { ...scope, addedFolders }, wider, offline).evaluation.decision;
  };
  const found = { ...decision, ...extras };
  const placed = scope ? withFolders(found, parts, action, areas, decideWith) : found;
  return { evaluation: { decision: placed, isRestricted: isRestricted || placed.cause === 'wall' }, endsIn };
}

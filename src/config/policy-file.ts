import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { UsageError } from '../common/errors.js';
import type { Verdict } from '../policy/decision.js';
import { matchesExample, parseExample } from '../policy/rules/example.js';
import { parseMatcher, type Rule } from '../policy/rules/rule.js';
import { policySchema, type RuleEntry, type RuleLists } from './keys/rules.js';
import { Source, type Path } from './policy-file-source.js';
import { readRulesText } from './policy-file-text.js';
import { CONFIG_KEYS } from './schema.js';
import { topOf, validate } from './validate.js';

export { POLICY_VERSION } from './keys/rules.js';
export const VERDICTS: readonly Verdict[] = ['allow', 'ask', 'deny'];

/** Throws a `UsageError` with the file, the line and the cause of the first fault. */
export function readPolicyFile(file: string): Rule[] {
  return parsePolicy(readRulesText(file), resolve(file));
}

export function parsePolicy(text: string, file: string): Rule[] {
  const source = new Source(text, file);
  const top = topOf(source);
  const option = Object.keys(top).find((key) => CONFIG_KEYS.includes(key) && !(key in policySchema.shape));
  if (option !== undefined)
    throw source.fault([option], `a policy holds only rules, and "${option}" is an option: give the file to --config`);
  return readRules(source, validate(source, policySchema, top));
}

/** Parses each rule, and checks its examples. */
export function readRules(source: Source, lists: RuleLists): Rule[] {
  return VERDICTS.flatMap((verdict) =>
    (lists[verdict] ?? []).map((entry, index) => readRule(source, [verdict, index], entry, verdict)),
  );
}

function readRule(source: Source, path: Path, entry: string | RuleEntry, verdict: Verdict): Rule {
  const fields: RuleEntry = typeof entry === 'string' ? { rule: entry } : entry;
  const rulePath = typeof entry === 'string' ? path : [...path, 'rule'];
  if (fields.routineOnly && verdict !== 'allow')
    throw source.fault([...path, 'routineOnly'], `routineOnly narrows an allow rule, and this one is under ${verdict}`);
  const rule = {
    text: fields.rule.trim(),
    file: source.file,
    line: source.lineOf(rulePath),
    verdict,
    matcher: explained(source, rulePath, `bad rule ${fields.rule}`, () => parseMatcher(fields.rule, verdict)),
    reason: fields.reason?.trim() || undefined,
    ...(fields.routineOnly && { routineOnly: true }),
  };
  for (const key of ['matches', 'notMatches'] as const) {
    for (const [index, example] of (fields[key] ?? []).entries()) {
      checkExample(source, [...path, key, index], rule, example, key === 'matches');
    }
  }
  return rule;
}

function checkExample(source: Source, path: Path, rule: Rule, example: string, expected: boolean): void {
  const action = explained(source, path, `bad example ${example}`, () => parseExample(example));
  if (matchesExample(rule, action, homedir()) === expected) return;
  const cause = expected
    ? `does not match its example ${example}`
    : `matches ${example}, which is listed under notMatches`;
  throw source.fault(path, `the rule ${rule.text} ${cause}`);
}

/** Gives a `UsageError` from `parse` the file and the line. */
export function explained<T>(source: Source, path: Path, what: string, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    throw error instanceof UsageError ? source.fault(path, `${what}: ${error.message}`) : error;
  }
}

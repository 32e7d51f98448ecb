import { UsageError } from '../../common/errors.js';
import { shellQuote } from '../../common/shell-quote.js';
import type { Verdict } from '../../policy/decision.js';
import { matchesExample, parseExample } from '../../policy/rules/example.js';
import { parseMatcher } from '../../policy/rules/rule.js';
import { Conversion } from './conversion.js';
import { readStatements, type Statement, type Value } from './starlark.js';

const DECISIONS = new Map<Value, Verdict>([
  ['allow', 'allow'],
  ['prompt', 'ask'],
  ['forbidden', 'deny'],
]);
const KEYS = ['0', '1', 'pattern', 'decision', 'justification', 'match', 'not_match'];
const PLAIN_WORD = /^[\w@%+=:,./^-]+$/;
const MAX_RULES = 1000;

/** Converts the `prefix_rule` calls of a Codex `.rules` file. */
export function importCodex(text: string, file: string, home: string): Conversion {
  const statements = readStatements(text, file);
  if (
    statements.length > 0 &&
    !statements.some((statement) => /\b(?:prefix_rule|network_rule|host_executable) ?\(/.test(statement.text))
  ) {
    throw new UsageError(`${file}:${statements[0]!.line}: expected a Codex .rules file, with prefix_rule(...) calls`);
  }
  const conversion = new Conversion();
  for (const statement of statements) {
    const why = convert(conversion, statement, file, home);
    if (why !== undefined) conversion.leaveOut(statement, why);
  }
  return conversion;
}

/** Gives the reason if the statement cannot be carried over at all. */
function convert(conversion: Conversion, statement: Statement, file: string, home: string): string | undefined {
  if (statement.call?.name !== 'prefix_rule')
    return 'only a prefix_rule of plain strings and lists can be carried over';
  const { args } = statement.call;
  const unknown = [...args.keys()].find((key) => !KEYS.includes(key));
  if (unknown !== undefined) return `the argument ${unknown} is not known`;
  const verdict = DECISIONS.get(args.get('decision') ?? args.get('1') ?? 'allow');
  if (verdict === undefined) return 'the decision is not allow, prompt or forbidden';
  const prefixes = prefixesOf(args.get('pattern') ?? args.get('0'));
  if (prefixes === undefined) return `the pattern is not a list of words, or it stands for over ${MAX_RULES} commands`;

  const isPlain = prefixes.flat().every((word) => PLAIN_WORD.test(word));
  if (verdict === 'allow' && prefixes.flat().some((word) => word.includes('*')))
    return 'a * in a word would become a wildcard';
  if (!isPlain) conversion.change(statement, 'a word with spaces or special characters is matched as text');

  const justification = args.get('justification');
  const reason = typeof justification === 'string' ? justification : undefined;
  const [matches, notMatches] = [examplesOf(args.get('match')), examplesOf(args.get('not_match'))];
  const unmatched = new Set(matches);
  for (const prefix of prefixes) {
    // A restriction is held against the words without their quotes, so it hits however they were quoted.
    const rule = `Bash(${verdict === 'allow' ? joined(prefix) : prefix.join(' ')} *)`;
    if (!conversion.add(verdict, rule, statement)) continue;
    const parsed = { text: rule, file, line: statement.line, verdict, matcher: parseMatcher(rule, verdict) };
    const isMatch = (example: string): boolean => matchesExample(parsed, parseExample(example), home);
    const own = matches.filter(isMatch);
    for (const example of own) unmatched.delete(example);
    for (const example of notMatches.filter(isMatch)) conversion.change(statement, `it now also matches ${example}`);
    const others = notMatches.filter((example) => !isMatch(example));
    conversion.explain(verdict, {
      rule,
      reason,
      matches: own.length > 0 ? own : undefined,
      notMatches: others.length > 0 ? others : undefined,
    });
  }
  for (const example of unmatched) conversion.change(statement, `it no longer matches ${example}`);
  return undefined;
}

/** A list inside a pattern offers a choice of words. */
function prefixesOf(pattern: Value | undefined): string[][] | undefined {
  if (typeof pattern !== 'object' || pattern.length === 0) return undefined;
  let prefixes: string[][] = [[]];
  for (const element of pattern) {
    const choices = typeof element === 'string' ? [element] : element;
    if (choices.length === 0 || prefixes.length * choices.length > MAX_RULES) return undefined;
    if (!choices.every((choice) => typeof choice === 'string')) return undefined;
    prefixes = prefixes.flatMap((prefix) => choices.map((choice) => [...prefix, choice]));
  }
  return prefixes;
}

function examplesOf(value: Value | undefined): string[] {
  const commands = [value ?? []]
    .flat()
    .map((example) => (typeof example === 'string' ? example : joined(example.map(String))));
  return commands.filter((command) => command.trim() !== '').map((command) => `Bash(${command})`);
}

function joined(words: readonly string[]): string {
  return words.map((word) => (PLAIN_WORD.test(word) ? word : shellQuote(word))).join(' ');
}

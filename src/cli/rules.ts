import { resolve } from 'node:path';
import { messageOf, UsageError } from '../common/errors.js';
import { writeStderr } from '../common/log.js';
import { nearest } from '../common/nearest.js';
import { printable } from '../common/printable.js';
import { projectOf, RuleStore, type StoredRule } from '../remember/index.js';
import { fail, readArguments } from './arguments.js';

const SYNTAX = {
  usage: 'acp-broker rules [--cwd DIR] [--all] [--json]\n       acp-broker rules forget [--cwd DIR] RULE... | --all',
  about: `Lists the rules that were remembered for a project, or forgets some. Running brokers follow at once.
Give a rule as it is listed, in quotes: acp-broker rules forget 'Bash(cargo test *)'`,
  flags: {
    cwd: { value: 'DIR', help: 'A folder of the project (default: the current one)' },
    all: { help: "List the rules of every project; with forget, forget all of this project's" },
    json: { help: 'Print the rules as JSON' },
  },
  words: [0, Infinity],
} as const;

export async function run(argv: readonly string[]): Promise<number> {
  const given = readArguments(argv, SYNTAX);
  if (given === undefined) return 0;
  const { values, words } = given;
  const [verb = 'list', ...named] = words;
  if (verb !== 'list' && verb !== 'forget') throw new UsageError(`rules takes list or forget; got "${verb}"`);
  if (verb === 'list' && named.length > 0) throw new UsageError(`unexpected argument "${named[0]}"`);

  // The folder need not exist: the rules of a project that was deleted can still be forgotten.
  const project = projectOf(resolve(values.cwd ?? '.'));
  const store = new RuleStore((file, cause) => writeStderr(printable(`acp-broker: skipped ${file}: ${cause}`) + '\n'));
  if (verb === 'forget') return forget(store, project, named, values.all === true);

  const rules = values.all ? store.all() : store.rulesOf(project);
  if (values.json) process.stdout.write(`${JSON.stringify(rules)}\n`);
  else print(rules.length > 0 ? describe(rules) : [`No rules are remembered${values.all ? '' : ` for ${project}`}.`]);
  return 0;
}

function forget(store: RuleStore, project: string, named: readonly string[], all: boolean): number {
  if (all === named.length > 0) throw new UsageError('rules forget takes either the rules to forget, or --all');
  const stored = store.rulesOf(project);
  // A prompt shows a command's rule without the `Bash(` around it.
  const isNamed = ({ rule }: StoredRule, text: string): boolean => rule === text || rule === `Bash(${text})`;
  const missing = named.find((text) => !stored.some((each) => isNamed(each, text)));
  if (missing !== undefined) {
    const near = nearest(
      missing,
      stored.map(({ rule }) => rule),
    );
    const advice = near ? `did you mean ${near}?` : '"acp-broker rules" lists those that are';
    return fail(`${missing} is not remembered for ${project}, so nothing was forgotten; ${advice}`);
  }
  const chosen = stored.filter((each) => all || named.some((text) => isNamed(each, text)));
  try {
    for (const each of chosen) store.forget(each);
  } catch (error) {
    return fail(`cannot forget a rule: ${messageOf(error)}`);
  }
  print(chosen.length > 0 ? chosen.map(({ rule }) => `Forgot ${rule}`) : [`No rules are remembered for ${project}.`]);
  return 0;
}

function describe(rules: readonly StoredRule[]): string[] {
  return rules.flatMap(({ project, rule, added }, index) => [
    ...(rules[index - 1]?.project === project ? [] : [project]),
    `  ${added.slice(0, 10)}  ${rule}`,
  ]);
}

function print(lines: readonly string[]): void {
  process.stdout.write(lines.map((line) => `${printable(line)}\n`).join(''));
}

// `uv run pytest`, `python -m pytest` and `.venv/bin/pytest` all run pytest. One rule and one description serve them all.
import type { Tool } from '../effects.js';
import { GivenOptions } from '../programs/given-options.js';
import { isListed, programOf } from '../programs/index.js';
import type { Command, Program } from '../programs/program.js';
import type { Situation } from '../scope.js';
import { parseLeading, withoutLeading, wordsOf } from '../shell/options.js';
import { baseName, type CommandStep, isLiteral, literal, textsOf, type Word } from '../shell/step.js';

const PROJECT_BIN = /^(?:.*\/)?(?:\.?venv\/bin|node_modules\/\.bin)\/(?=[^/]+$)|(?<=\w)@(?:latest|\d[\d.]*)$/g;
const MAX_RUNNERS = 5;
/** These may be logged. Any other word is the model's text. */
const COMMON_SUBCOMMANDS = wordsOf(`add api apply blame branch build check checkout cherry-pick ci clean clippy clone
  comment commit compose config create deploy diff edit exec fetch fmt format get grep init install issue lint list log
  merge mod mv pr publish pull push rebase release remote remove repo reset restore revert review rm run show stash
  status switch sync tag test update vet view workflow worktree`);

export function commandOf(words: readonly Word[], step: CommandStep, situation: Situation): Command {
  const name = words[0] ? baseName(words[0]) : '';
  const program = programOf(name);
  const { plainOptions: plain = (all): readonly Word[] => all, checks } = program;
  const rest = typeof plain === 'function' ? plain(words.slice(1)) : withoutLeading(plain, words.slice(1));
  const args = textsOf(rest);
  const takes = checks?.test(args[0] ?? '') ? 'tests' : program.takes;
  const isComputed = words.some(({ unknown }) => unknown !== undefined);
  const given = new GivenOptions(args, program);
  return { ...situation, name, program, takes, words, rest, args, given, isComputed, step };
}

/** The tool behind a command's runners, and the command as that tool gets it. */
export function findTool(typed: Command): { tool: Tool; command: Command } {
  const runner: Word[] = [];
  let command = withPlainName(typed);
  for (let depth = 0; depth < MAX_RUNNERS; depth++) {
    const { program, words, args, rest } = command;
    const length = words[0]?.value === command.name ? runnerLength(program, args) : undefined;
    if (length === undefined || length >= args.length) break;
    // A rule need not name a wrapper such as `timeout 5`.
    if (!program.starts) runner.push(words[0]!, ...rest.slice(0, length));
    command = withPlainName(commandOf(rest.slice(length), typed.step, typed));
  }
  const { program, words, rest } = command;
  const tasks = (program.tasks?.(rest) ?? [rest]).map((task) => [...words.slice(0, 1), ...task]);
  return { tool: { label: labelOf(command), runner, tasks }, command };
}

function runnerLength({ runner = {} }: Program, args: readonly string[]): number | undefined {
  if (typeof runner === 'function') return runner(args);
  const start = Object.keys(runner).find((words) => wordsOf(words).every((word, index) => args[index] === word));
  const parsed = start === undefined ? undefined : parseLeading(runner[start]!, args.slice(wordsOf(start).length));
  return parsed && args.length - parsed.operands.length;
}

/** `.venv/bin/ruff` and `ruff@1` as `ruff`. */
function withPlainName(command: Command): Command {
  const [first, ...args] = command.words;
  const name = first?.value.replace(PROJECT_BIN, '');
  return name === first?.value ? command : commandOf([literal(name!), ...args], command.step, command);
}

/** How many of its first arguments say what a program does. */
export function subcommandCount({ subcommands }: Partial<Program>, [first, second]: readonly string[]): number {
  const twoWords = subcommands === true ? /^(?:run|task|exec|x) / : subcommands;
  return twoWords === undefined ? 0 : twoWords.test(`${first} ${second}`) ? 2 : 1;
}

function labelOf({ name, program, words, args }: Command): string | undefined {
  if (!isListed(name) || !isLiteral(words[0]!)) return undefined;
  const own = args.slice(0, subcommandCount(program, args));
  const end = own.findIndex((arg) => !COMMON_SUBCOMMANDS.includes(arg));
  return [name, ...(end === -1 ? own : own.slice(0, end))].join(' ');
}

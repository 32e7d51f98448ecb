// `uv run pytest`, `python -m pytest` and `.venv/bin/pytest` all run pytest. One rule and one description serve them all.
import type { Tool } from '../effects.js';
import type { Explorer } from '../files/explorer.js';
import { GivenOptions } from '../programs/given-options.js';
import { programOf } from '../programs/index.js';
import type { Command } from '../programs/program.js';
import type { Situation } from '../scope.js';
import { wordsOf } from '../shell/options.js';
import { baseName, type CommandStep, isLiteral, literal, type Word } from '../shell/step.js';

const PROJECT_BIN = /^(?:.*\/)?(?:\.?venv\/bin|node_modules\/\.bin)\/(?=[^/]+$)/;
const MAX_RUNNERS = 5;
/** These may be logged. Any other word is the model's text. */
const COMMON_SUBCOMMANDS = new Set(
  wordsOf(`add api apply blame branch build check checkout cherry-pick ci clean clippy clone comment commit compose config
    create deploy diff edit exec fetch fmt format get grep init install issue lint list log merge mod mv pr publish pull
    push rebase release remote remove repo reset restore revert review rm run show stash status switch sync tag test
    update vet view workflow worktree`),
);

export function commandOf(
  words: readonly Word[],
  step: CommandStep,
  situation: Situation,
  explorer: Explorer,
): Command {
  const name = words[0] ? baseName(words[0]) : '';
  const program = programOf(name);
  const rest = program.syntax?.withoutPlainOptions?.(words.slice(1)) ?? words.slice(1);
  const args = rest.map(({ value }) => value);
  return { name, program, words, rest, args, given: new GivenOptions(args, program.syntax), step, situation, explorer };
}

/** The tool behind a command's runners, and the command as that tool gets it. */
export function findTool(typed: Command): { tool: Tool; command: Command } {
  const runner: Word[] = [];
  let command = withPlainName(typed);
  for (let depth = 0; depth < MAX_RUNNERS; depth++) {
    const { program, words, args, rest } = command;
    const length = words[0]?.value === command.name ? program.runnerLength?.(args) : undefined;
    if (length === undefined || length >= args.length) break;
    // A rule need not name a wrapper such as `timeout 5`.
    if (!program.starts) runner.push(words[0]!, ...rest.slice(0, length));
    command = withPlainName(commandOf(rest.slice(length), typed.step, typed.situation, typed.explorer));
  }
  const { program, words, rest } = command;
  const tasks = (program.tasks?.(rest) ?? [rest]).map((task) => [...words.slice(0, 1), ...task]);
  return { tool: { label: labelOf(command), runner, tasks }, command };
}

/** `.venv/bin/ruff` and `ruff@1` as `ruff`. */
function withPlainName(command: Command): Command {
  const [first, ...args] = command.words;
  const name = first?.value.replace(PROJECT_BIN, '').replace(/(?<=\w)@(?:latest|\d[\d.]*)$/, '');
  return name === first?.value
    ? command
    : commandOf([literal(name!), ...args], command.step, command.situation, command.explorer);
}

function labelOf({ name, program, words, args }: Command): string | undefined {
  if (!/^[\w.+[-]{1,24}$/.test(name) || !isLiteral(words[0]!)) return undefined;
  const [first = '', second = ''] = args;
  if (!program.subcommands || !COMMON_SUBCOMMANDS.has(first)) return name;
  const hasSecond = program.subcommands.test(`${first} ${second}`) && COMMON_SUBCOMMANDS.has(second);
  return hasSecond ? `${name} ${first} ${second}` : `${name} ${first}`;
}

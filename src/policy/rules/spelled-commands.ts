// No list of wrappers is complete, so a program that is not known may run any command that its arguments spell.
import { isChecker } from '../classes/programs.js';
import { fdRunsCommand } from '../reads/programs/fd.js';
import { PROGRAMS } from '../reads/programs/index.js';
import { launchOf } from '../shell/launchers.js';
import { toolCommandOf } from '../shell/runners.js';
import { baseName, isLiteral, literal, type CommandStep, type Word } from '../shell/step.js';

/** Beside the known readers, these take their arguments for names or text. */
const RUNS_NOTHING =
  /^(?:git|gh|info|tldr|help|whereis|command|pgrep|pkill|killall|mkdir|touch|rm|rmdir|mv|cp|ln|chmod|tee|export|\[\[)$/;
/** These take names too, as in `brew install curl`, unless a word such as `exec` comes first. */
const HAS_SUBCOMMANDS =
  /^(?:apt|apt-get|brew|dnf|yum|apk|pip3?|uv|poetry|conda|npm|bun|cargo|go|docker|podman|kubectl|make|just)$/;
/** These run any program whose name is not one of their own subcommands: `pnpm git push`. */
const RUNS_UNKNOWN_SUBCOMMAND = /^(?:pnpm|yarn)$/;
const TAKES_PACKAGES = /^(?:add|install|i|remove|rm|uninstall|update|up|upgrade|why|info|view|list|ls)$/;
const STARTS_COMMAND =
  /^(?:exec|run|x|dlx|sh|shell|ssh|watch|debug|explore|alias|-c|--|-exec|--eval.*|[^=\s]*=\S*\s.*)$/s;
const TAKES_TEXT = /^(?:-m|--(?:message|title|body|description|notes|grep))(?:=|$)/;

/** So that a long command cannot make the search run away. */
const MAX_WORDS = 64;

/** The commands that a step's arguments or input spell. Its text is cut up once, for any number of searches. */
export class SpelledCommands {
  readonly #step: CommandStep;
  readonly #phrases: readonly (readonly Word[])[];

  constructor(step: CommandStep) {
    this.#step = step;
    this.#phrases = phrasesOf(step);
  }

  /** Each one whose program has a name that `isWanted` accepts. */
  named(isWanted: (name: string) => boolean): Generator<CommandStep> {
    return this.#startingAt((word) => isWanted(baseName(word)));
  }

  /** Each one that starts with a variable or a glob, which may stand for any program: `prlimit $GIT push`. */
  *ofUnknownProgram(): Generator<CommandStep> {
    for (const command of this.#startingAt((word) => !isLiteral(word))) if (command.words.length > 1) yield command;
  }

  *#startingAt(isStart: (word: Word) => boolean): Generator<CommandStep> {
    const bare = { assignments: [], input: undefined, pipedText: undefined };
    for (const words of this.#phrases) {
      for (const [index, word] of words.entries()) {
        if (isStart(word)) yield { ...this.#step, ...bare, words: words.slice(index, index + MAX_WORDS) };
      }
    }
  }
}

function phrasesOf({ words, assignments, input, pipedText }: CommandStep): (readonly Word[])[] {
  const [program, ...args] = words;
  const name = program === undefined ? '' : baseName(program);
  const values = [...assignments, ...(name === 'export' ? args : [])];
  const texts = args.map(({ value }) => value);
  if (program === undefined || !mayRunArguments(name, texts) || launchOf(words) !== undefined || onlyChecks(words)) {
    return values.flatMap(split);
  }
  const start = HAS_SUBCOMMANDS.test(name) ? args.findIndex(({ value }) => STARTS_COMMAND.test(value)) : 0;
  const candidates = (start === -1 ? [] : args.slice(start)).filter(
    ({ value }, index, all) => !TAKES_TEXT.test(value) && !isTextOption(all[index - 1], name),
  );
  const scripts = [
    ...values,
    ...candidates.filter(({ value }) => /[\s,]/.test(value)),
    input ?? pipedText ?? [],
  ].flat();
  return [candidates, ...scripts.flatMap(split)];
}

function mayRunArguments(name: string, args: readonly string[]): boolean {
  if (/^[gmn]?awk$/.test(name)) return args.some((arg) => /\bsystem *\(|getline|print.*\|/s.test(arg));
  if (/^g?sed$/.test(name)) return args.some((arg) => /(?:^|[\s;{\d$/])e(?:\s|$)/.test(arg));
  if (name === 'man') return args.some((arg) => /^(?:-[PH]|--(?:pager|html))/.test(arg));
  if (RUNS_UNKNOWN_SUBCOMMAND.test(name)) return !TAKES_PACKAGES.test(args.find((arg) => !arg.startsWith('-')) ?? '');
  if (fdRunsCommand(name, args)) return true;
  if (name === 'rg' || name === 'fd' || name === 'sort')
    return args.some((arg) => /^(?:-[xX]$|--(?:exec|pre|compress))/.test(arg));
  return !PROGRAMS.has(name) && !RUNS_NOTHING.test(name);
}

/** The arguments of `pytest -k 'git push'` name tests. */
function onlyChecks(words: readonly Word[]): boolean {
  const [first, ...rest] = toolCommandOf(words).words;
  const args = rest.map(({ value }) => value);
  return (
    first !== undefined && isChecker(baseName(first), args) && !args.some((arg) => /^--?(?:\w*exec|config)/.test(arg))
  );
}

function isTextOption(option: Word | undefined, program: string): boolean {
  const text = option?.value ?? '=';
  return TAKES_TEXT.test(text) && !text.includes('=') && !(text === '-m' && program.startsWith('python'));
}

/** Text in any language, cut into words: `run(["git", "push"])` spells `git push` too. */
function split({ value }: Word): Word[][] {
  return value
    .replace(/""|''/g, '')
    .split(/[;&|\n()`]/)
    .map((phrase) =>
      (phrase.match(/[^\s"',[\]{}\\]+/g) ?? []).map((text): Word => {
        const word = literal(text.replace(/^(?:[\w-]+=)?[+:]?!?(?=.)|(?<=\w)\/$/g, ''));
        return text.includes('$') ? { ...word, unknown: 'anything' } : word;
      }),
    );
}

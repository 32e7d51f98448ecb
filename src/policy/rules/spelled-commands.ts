// No list of wrappers is complete, so a program that is not known may run any command that its arguments spell.
import { isChecker } from '../classes/programs.js';
import { PROGRAMS } from '../reads/programs/index.js';
import { launchOf } from '../shell/launchers.js';
import { toolCommandOf } from '../shell/runners.js';
import { baseName, literal, type CommandStep, type Word } from '../shell/step.js';

/** Beside the known readers, these take their arguments for names or text. */
const RUNS_NOTHING =
  /^(?:git|gh|man|info|tldr|help|whereis|command|pgrep|pkill|killall|mkdir|touch|rm|rmdir|mv|cp|ln|chmod|tee|export|\[\[)$/;
/** These take names too, as in `brew install curl`, unless a word such as `exec` comes first. */
const HAS_SUBCOMMANDS =
  /^(?:apt|apt-get|brew|dnf|yum|apk|pip3?|uv|poetry|conda|npm|pnpm|bun|cargo|go|docker|podman|kubectl|make|just)$/;
const STARTS_COMMAND =
  /^(?:exec|run|x|dlx|sh|shell|ssh|watch|debug|explore|alias|-c|--|-exec|--eval.*|[^=\s]*=\S*\s.*)$/s;
const TAKES_TEXT = /^(?:-m|--(?:message|title|body|description|notes|grep))(?:=|$)/;

/** So that a long command cannot make the search run away. */
const MAX_WORDS = 64;

/** Each command that a step's arguments or here-document spell, if `isWanted` accepts the name of its program. */
export function* spelledCommands(step: CommandStep, isWanted: (name: string) => boolean): Generator<CommandStep> {
  for (const words of phrasesOf(step)) {
    for (const [index, word] of words.entries()) {
      if (!isWanted(baseName(word))) continue;
      yield { ...step, assignments: [], words: words.slice(index, index + MAX_WORDS), input: undefined };
    }
  }
}

function phrasesOf({ words, assignments, input }: CommandStep): (readonly Word[])[] {
  const [program, ...args] = words;
  const name = program === undefined ? '' : baseName(program);
  const values = [...assignments, ...(name === 'export' ? args : [])].filter(({ value }) => /\s/.test(value));
  if (program === undefined || !mayRunArguments(name, args) || launchOf(words) !== undefined || onlyChecks(words)) {
    return values.flatMap(split);
  }
  const start = HAS_SUBCOMMANDS.test(name) ? args.findIndex(({ value }) => STARTS_COMMAND.test(value)) : 0;
  const candidates = (start === -1 ? [] : args.slice(start)).filter(
    ({ value }, index, all) => !TAKES_TEXT.test(value) && !isTextOption(all[index - 1], name),
  );
  const scripts = [...values, ...candidates.filter(({ value }) => /[\s,]/.test(value)), ...(input ? [input] : [])];
  return [candidates, ...scripts.flatMap(split)];
}

function mayRunArguments(name: string, args: readonly Word[]): boolean {
  if (/^[gmn]?awk$/.test(name)) return args.some(({ value }) => /\bsystem *\(|getline|print.*\|/s.test(value));
  if (/^g?sed$/.test(name)) return args.some(({ value }) => /(?:^|[\s;{\d$/])e(?:\s|$)/.test(value));
  if (name === 'rg' || name === 'fd' || name === 'sort')
    return args.some(({ value }) => /^(?:-[xX]$|--(?:exec|pre|compress))/.test(value));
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
        const word = literal(text.replace(/^[\w-]+=!?(?=.)/, ''));
        return text.includes('$') ? { ...word, unknown: 'anything' } : word;
      }),
    );
}

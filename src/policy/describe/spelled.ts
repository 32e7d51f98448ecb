// No list of wrappers is complete, so a program that is not known may run any command that its arguments spell.
import { LIMITS } from '../limits.js';
import { isKnown, programOf } from '../programs/index.js';
import { type Command, holds } from '../programs/program.js';
import { wordsOf } from '../shell/options.js';
import { baseName, type CommandStep, literal, type Word } from '../shell/step.js';

type WordTest = (word: Word) => boolean;
type Phrases = readonly (readonly Word[])[];

const TAKES_TEXT = /^(?:-m|--(?:message|title|body|description|notes|grep))(?:=|$)/;
/** Programs whose names are more often words or variables. They count only right after a program that is not known. */
const EVERYDAY_WORDS =
  wordsOf(`at cut code column declare du df ed env eval ex expand export file fly fmt fold http https
  install join less local mail more nl np oc op pass paste patch readonly rev sam screen script security sort source stat
  strings tree vault zip`);
/** A program with subcommands takes names, as in `brew install curl`, until such a word comes. */
const STARTS_COMMAND =
  /^(?:exec|run|x|dlx|sh|shell|ssh|watch|debug|explore|alias|-c|--|-exec|--eval.*|[^=\s]*=\S*\s.*)$/s;
/** So that a long command cannot make the search run away. */
const MAX_WORDS = 64;

/** The words in a command's variables, arguments and input that it may run. `tool` is the command behind its runners. */
export function phrasesOf(command: Command, tool: Command): Phrases {
  const { program, words, step, takes } = command;
  const variables = [...step.assignments, ...(takes === 'variables' ? words.slice(1) : [])];
  // The arguments of `pytest -k 'git push'` name tests.
  const onlyTests = tool.takes === 'tests' && !holds(/^--?(?:\w*exec|config)/, tool);
  const mayRun = holds(program.mayRun ?? !/^(?:files|text|names|variables)$/.test(takes ?? ''), command);
  const isLate = program.subcommands && program.mayRun === undefined;
  const start = isLate ? words.findIndex(({ value }, at) => at > 0 && STARTS_COMMAND.test(value)) : 1;
  if (!mayRun || onlyTests || step.isLauncher) return variables.flatMap(split);

  const isText = (option = '='): boolean =>
    TAKES_TEXT.test(option) && !option.includes('=') && !(option === '-m' && takes === 'script');
  const candidates = start === -1 ? [] : words.slice(start);
  const args = candidates.filter(
    ({ value }, index) => !TAKES_TEXT.test(value) && !isText(candidates[index - 1]?.value),
  );
  const scripts = args.filter(({ value }) => /[\s,]/.test(value));
  return [args, ...[...variables, ...scripts, step.input ?? step.pipedText ?? []].flat().flatMap(split)];
}

/** The command that starts at each word of the phrases that `isStart` accepts. */
export function* spelledCommands(step: CommandStep, phrases: Phrases, isStart: WordTest): Generator<CommandStep> {
  const bare = { assignments: [], input: undefined, pipedText: undefined, isLauncher: false };
  for (const words of phrases) {
    for (const [index, word] of words.entries()) {
      if (isStart(word)) yield { ...step, ...bare, words: words.slice(index, index + MAX_WORDS) };
    }
  }
}

/** Those of them whose program is known to have risks or to touch files. It stops at one past the limit. */
export function knownCommandsIn({ program, words, step, facts }: Command, phrases: Phrases): CommandStep[] {
  const matters = (word: Word): boolean => {
    const name = baseName(word);
    const { risks, touches, reads, writes, readsUnnamed } = programOf(name);
    const isProgram = !EVERYDAY_WORDS.includes(name) || (word === words[1] && !isKnown(program));
    return (risks ?? touches ?? reads ?? writes ?? readsUnnamed) !== undefined && isProgram;
  };
  const found: CommandStep[] = [];
  for (const inner of spelledCommands(step, phrases, matters)) {
    // A name by itself is most often a package or a test, unless there is input for it to run.
    const mayRun = inner.words.length > 1 || step.piped || step.input !== undefined;
    const alias = programOf(baseName(inner.words[0]!)).expands?.(inner.words, step.folders, facts)?.commands?.[0];
    if (mayRun) found.push(inner, ...(alias ? [{ ...inner, words: alias.words }] : []));
    if (found.length > LIMITS.steps) break;
  }
  return found;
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

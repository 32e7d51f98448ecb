// No list of wrappers is complete, so a program that is not known may run any command that its arguments spell.
import { LIMITS } from '../limits.js';
import { isKnown, programOf } from '../programs/index.js';
import { type Command, takes } from '../programs/program.js';
import { baseName, type CommandStep, literal, type Word } from '../shell/step.js';

type Phrases = readonly (readonly Word[])[];

const TAKES_TEXT = /^(?:-m|--(?:message|title|body|description|notes|grep))(?:=|$)/;
/** Programs whose names are more often words or variables. They count only right after a program that is not known. */
const EVERYDAY_WORD = new RegExp(
  `^(?:at|cut|code|column|declare|du|df|ed|env|eval|ex|expand|export|file|fly|fmt|fold|https?|install|join|less|local|` +
    `mail|more|nl|np|oc|op|pass|paste|patch|readonly|rev|sam|screen|script|security|sort|source|stat|strings|tree|vault|zip)$`,
);
/** So that a long command cannot make the search run away. */
const MAX_WORDS = 64;

/** The words in a command's variables, arguments and input that it may run. `tool` is the command behind its runners. */
export function phrasesOf(command: Command, tool: Command): Phrases {
  const { program, words, step } = command;
  const variables = [...step.assignments, ...(program.declares ? words.slice(1) : [])];
  // The arguments of `pytest -k 'git push'` name tests.
  const onlyTests = takes(tool) === 'tests' && !tool.args.some((arg) => /^--?(?:\w*exec|config)/.test(arg));
  const takesData = program.takes === 'files' || program.takes === 'text' || program.takes === 'names';
  const start = program.mayRunFrom?.(command) ?? (takesData ? Infinity : 1);
  if (start === Infinity || onlyTests || step.isLauncher) return variables.flatMap(split);

  const isText = (option = '='): boolean =>
    TAKES_TEXT.test(option) && !option.includes('=') && !(option === '-m' && program.takes === 'script');
  const args = words
    .slice(start)
    .filter(({ value }, index, all) => !TAKES_TEXT.test(value) && !isText(all[index - 1]?.value));
  const scripts = [
    ...variables,
    ...args.filter(({ value }) => /[\s,]/.test(value)),
    step.input ?? step.pipedText ?? [],
  ];
  return [args, ...scripts.flat().flatMap(split)];
}

/** The command that starts at each word of the phrases that `isStart` accepts. */
export function* spelledCommands(
  step: CommandStep,
  phrases: Phrases,
  isStart: (word: Word) => boolean,
): Generator<CommandStep> {
  const bare = { assignments: [], input: undefined, pipedText: undefined, isLauncher: false };
  for (const words of phrases) {
    for (const [index, word] of words.entries()) {
      if (isStart(word)) yield { ...step, ...bare, words: words.slice(index, index + MAX_WORDS) };
    }
  }
}

/** Those of them whose program is known to have risks or to touch files. It stops at one past the limit. */
export function knownCommandsIn({ program, words, step }: Command, phrases: Phrases): CommandStep[] {
  const matters = (word: Word): boolean => {
    const name = baseName(word);
    const { risks, touches } = programOf(name);
    const isProgram = !EVERYDAY_WORD.test(name) || (word === words[1] && !isKnown(program));
    return (risks ?? touches) !== undefined && name !== '.' && isProgram;
  };
  const found: CommandStep[] = [];
  for (const inner of spelledCommands(step, phrases, matters)) {
    // A name by itself is most often a package or a test, unless there is input for it to run.
    const mayRun = inner.words.length > 1 || step.piped || step.input !== undefined;
    if (mayRun && found.push(inner) > LIMITS.steps) break;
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

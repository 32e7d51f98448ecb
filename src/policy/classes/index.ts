// What a command is known to do, told from its words. A class never approves anything.
import type { CommandClass } from '../decision.js';
import { PROGRAMS } from '../reads/programs/index.js';
import { spelledCommands } from '../rules/spelled-commands.js';
import { gitCommandOf } from '../shell/git-command.js';
import { GivenOptions } from '../shell/given-options.js';
import { launchOf } from '../shell/launchers.js';
import { toolCommandOf } from '../shell/runners.js';
import { baseName, type CommandStep, type Word } from '../shell/step.js';
import { gitClasses } from './git.js';
import { githubClasses } from './github.js';
import { isInterpreter, runsInlineCode } from './inline-code.js';
import { isChecker, programClasses } from './programs.js';

export type { CommandClass };

/** They change the files that they are given, whatever those are called. */
export const FILE_PROGRAM = /^(?:mkdir|rmdir|touch|cp|mv|rm|ln|tee|chmod|chown|unlink|truncate|install|g?sed)$/;
const WORTH_SPELLING = /^(?:git|gh|sudo|rm|npm|pnpm|yarn|cargo|twine|docker|ssh|make)$/;
const MAX_SPELLED = 16;

export function classesOf(step: CommandStep): CommandClass[] {
  const { words } = toolCommandOf(step.words);
  const classes = classesOfWords(words, step.words);
  const [first, ...args] = words;
  if (
    first === undefined ||
    isChecker(
      baseName(first),
      args.map(({ value }) => value),
    )
  )
    return classes;
  // An unknown wrapper may run what it spells, as in `prlimit git push`. Only the command itself can be taken outside.
  let left = MAX_SPELLED;
  for (const inner of spelledCommands(step, (name) => WORTH_SPELLING.test(name) || isInterpreter(name))) {
    if (--left < 0) return [...new Set<CommandClass>([...classes, 'inline-code'])];
    if (inner.words.length > 1)
      classes.push(
        ...classesOfWords(toolCommandOf(inner.words).words, inner.words).filter((each) => each !== 'outside'),
      );
  }
  return [...new Set(classes)];
}

/** `words` is the tool's own command, and `typed` the same with its runner and its leading options. */
function classesOfWords(words: readonly Word[], typed: readonly Word[]): CommandClass[] {
  const [first, ...rest] = words;
  if (first === undefined) return [];
  // `npx vercel@latest` runs vercel.
  const name = baseName(first).replace(/@[^@]*$/, '');
  const args = rest.map(({ value }) => value);
  if (args.length === 1 && /^--(?:version|help)$/.test(args[0]!)) return [];
  const git = gitCommandOf(words);
  if (git) return gitClasses(git);
  if (name === 'gh' || name === 'glab') return githubClasses(args);
  if (PROGRAMS.has(name) || FILE_PROGRAM.test(name)) return removesEverything(name, args) ? ['discards'] : [];
  // What a known launcher starts is a step of its own, with classes of its own.
  if (words.length === typed.length && launchOf(typed) !== undefined) {
    return name === 'env' ? [] : programClasses(name, []);
  }
  return [...programClasses(name, args), ...(runsInlineCode(name, args) ? ['inline-code' as const] : [])];
}

/** As `rm -rf .` and `find . -delete` do. For `rm -r src`, only the disk can tell what would be lost. */
function removesEverything(name: string, args: readonly string[]): boolean {
  if (name === 'find')
    return args.includes('-delete') && !args.some((arg) => /^-(?:i?name|i?path|i?regex|empty)$/.test(arg));
  const given = new GivenOptions(args, name);
  return name === 'rm' && given.has('--recursive') && given.operands.some((path) => /^(?:[./]+\*?|\*)$/.test(path));
}

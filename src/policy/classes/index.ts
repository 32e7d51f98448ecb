// What a command is known to do, told from its words. A class never approves anything.
import type { CommandClass } from '../decision.js';
import { Explorer } from '../reads/explorer.js';
import { PROGRAMS } from '../reads/programs/index.js';
import { SpelledCommands } from '../rules/spelled-commands.js';
import { gitCommandOf } from '../shell/git-command.js';
import { GivenOptions } from '../shell/given-options.js';
import { launchOf } from '../shell/launchers.js';
import { toolCommandOf } from '../shell/runners.js';
import { baseName, type CommandStep, type Word } from '../shell/step.js';
import type { Situation } from '../situation.js';
import { gitClasses } from './git.js';
import { githubClasses } from './github.js';
import { isInterpreter, runsInlineCode, seemsToRunCode } from './inline-code.js';
import { findsOnlyLitter, losesWork } from './lost-work.js';
import { isChecker, programClasses } from './programs.js';

export type { CommandClass };

/** They change the files that they are given, whatever those are called. */
export const FILE_PROGRAM = /^(?:mkdir|rmdir|touch|cp|mv|rm|ln|tee|chmod|chown|unlink|truncate|install|g?sed)$/;
const WORTH_SPELLING =
  /^(?:git|gh|sudo|rm|find|npm|npx|pnpm|yarn|bun|uv|poetry|cargo|go|twine|make|just|mise|docker|kubectl|terraform|aws|gcloud|vercel|curl|wget|ssh|scp|rsync|psql|mysql|sqlite3)$/;
const MAX_SPELLED = 16;

export function classesOf(step: CommandStep): CommandClass[] {
  const wrapped = wrappedCommands(step);
  // Only the command itself can be taken outside a sandbox, not one that it may start.
  const ofWrapped = wrapped.flatMap(({ words }) => classesOfWords(words)).filter((each) => each !== 'outside');
  const isLauncher = step.words.length > 0 && launchOf(step.words) !== undefined;
  // What a known launcher starts is a step of its own, with classes of its own.
  const own = isLauncher ? launcherClasses(step.words) : classesOfWords(step.words);
  return [
    ...new Set<CommandClass>([...own, ...ofWrapped, ...(wrapped.length > MAX_SPELLED ? ['inline-code' as const] : [])]),
  ];
}

/** The same, and `discards` too where the disk shows that work would be lost. */
export function classesOnDisk(step: CommandStep, situation: Situation): CommandClass[] {
  const classes = classesOf(step);
  if (classes.includes('discards')) return classes;
  const explorer = new Explorer(situation.facts);
  const discards = [step, ...wrappedCommands(step)].some((each) => losesWork(each, situation, explorer));
  return discards ? [...classes, 'discards'] : classes;
}

/** What an unknown wrapper may run, as `git push` in `prlimit git push`. */
export function wrappedCommands(step: CommandStep): CommandStep[] {
  const found: CommandStep[] = [];
  for (const inner of new SpelledCommands(step).named((name) => WORTH_SPELLING.test(name) || isInterpreter(name))) {
    // A name by itself is most often a package or a test, unless there is input for it to run.
    const mayRun = inner.words.length > 1 || step.piped || step.input !== undefined;
    if (mayRun && found.push(inner) > MAX_SPELLED) break;
  }
  return found;
}

function launcherClasses(words: readonly Word[]): CommandClass[] {
  const name = baseName(words[0]!);
  if (name === 'find') return classesOfWords(words);
  return name === 'env' ? [] : programClasses(name, []);
}

function classesOfWords(typed: readonly Word[]): CommandClass[] {
  const { words } = toolCommandOf(typed);
  const [first, ...rest] = words;
  if (first === undefined) return [];
  const name = baseName(first);
  const args = rest.map(({ value }) => value);
  if (args.length === 1 && /^--(?:version|help)$/.test(args[0]!)) return [];
  const git = gitCommandOf(words);
  // An alias that the command itself defines may stand for anything.
  if (gitCommandOf(typed)?.options.some((option) => /(?:^|=)alias\./i.test(option))) return ['discards', 'inline-code'];
  if (git) return gitClasses(git);
  if (name === 'gh' || name === 'glab') return githubClasses(args);
  if (PROGRAMS.has(name) || FILE_PROGRAM.test(name)) return removesEverything(name, args) ? ['discards'] : [];
  return [
    ...programClasses(name, args),
    ...(runsInlineCode(name, args) || (!isChecker(name, args) && seemsToRunCode(args)) ? ['inline-code' as const] : []),
  ];
}

/** As `rm -rf .` and `find . -delete` do. For `rm -r src`, only the disk can tell what would be lost. */
function removesEverything(name: string, args: readonly string[]): boolean {
  const deletes = args.some((arg, index) => arg === '-delete' && args[index - 1] !== '-name');
  if (name === 'find') return deletes && !findsOnlyLitter(args);
  const given = new GivenOptions(args, name);
  return name === 'rm' && given.has('--recursive') && given.operands.some((path) => /^(?:[./]+\*?|\*)$/.test(path));
}

import { TOO_MANY, usesOfAccess, type FileUse } from '../file-uses.js';
import { under } from '../paths.js';
import { isHarmlessAssignment, isShadowed } from '../shell/environment.js';
import { systemName, type CommandStep, type Word } from '../shell/step.js';
import { accesses, type Access } from './access.js';
import { Resolver, type Values } from './computed/values.js';
import { expand, isExact, type Explorer } from './explorer.js';
import type { Program } from './program.js';
import { printsFiles, PROGRAMS } from './programs/index.js';
import { VERSIONED } from './programs/versions.js';

export { expand, isExact };

const STREAMS = /^\/dev\/(?:stdin|null)$/;

/** One command in one of the folders that it may run in. */
interface Run {
  readonly step: CommandStep;
  readonly folder: string;
  readonly workspace: string;
  readonly explorer: Explorer;
}

/** Everything that a command reads, or an `unproven` use if it may do more than read. */
export function* commandReads(step: CommandStep, workspace: string, explorer: Explorer): Generator<FileUse> {
  if (step.setsKnownVariable) return;
  for (const folder of step.folders) {
    const read =
      folder === undefined
        ? 'it runs in a folder that cannot be known'
        : accessesOf({ step, folder, workspace, explorer });
    if (typeof read === 'string') return yield { use: 'unproven', why: read };
    for (const access of read) yield* usesOfAccess(access, folder, explorer);
  }
}

function accessesOf(run: Run): readonly Access[] | string {
  const { step, folder, workspace, explorer } = run;
  const [first, ...words] = step.words;
  if (first === undefined || !step.assignments.every(isHarmlessAssignment)) return 'it sets a variable';
  const name = systemName(first);
  const program = PROGRAMS.get(name) ?? VERSIONED.get(name);
  if (program === undefined) return 'its program is not known to only read';
  if (runsPackageProgram(step, run)) return 'a node_modules/.bin has a program of the same name';
  if (printsFiles(name) && words.length === 1 && /^--(?:version|help)$/.test(words[0]!.source)) return [];

  const isText = program.takesText?.(words) ?? false;
  const resolver = new Resolver(workspace, explorer);
  const values: Values[] = [];
  for (const word of words) {
    // Text that the shell does not split cannot become a glob either, so it does not matter what it is.
    const isAnyText = isText && (word.unknown === 'output' || word.computed?.splitting === 'none');
    const found: Values | undefined = isAnyText ? { args: ['text'], given: 'all' } : resolver.valuesOf(word, folder);
    if (found === undefined) return word.unknown ? `an argument of ${name} is only known when it runs` : TOO_MANY;
    values.push(found);
  }

  const approximate = values.some(({ given }) => given !== 'all');
  const varies = (index: number): boolean => isOpen(words[index]!, values[index]!);
  let all: readonly Access[] = [];
  for (const lists of argumentLists(values)) {
    const read = readsOf(program, lists.flat(), approximate, run);
    if (typeof read !== 'object') return read ?? `${name} has an option or an operand that is not known to only read`;
    const open = lists.filter((_, index) => varies(index)).flat();
    if (!isText && !areFiles(open, lists.flat(), read, run))
      return explorer.isLate() ? TOO_MANY : `a glob stands where ${name} expects no file`;
    all = all.concat(read);
  }
  return withGlobs(all, name, words, run);
}

/** Whether the arguments that a word stands for, or their order, are not sure. */
function isOpen({ glob, value }: Word, { args, given }: Values): boolean {
  return given !== 'all' || (glob !== undefined && args.some((arg) => arg !== value));
}

function runsPackageProgram({ words, launcher }: CommandStep, run: Run): boolean {
  const isOwn = [run.workspace, run.folder].some((folder) => isShadowed(words[0]!.value, folder, run.explorer.facts));
  return isOwn || (launcher !== undefined && runsPackageProgram(launcher.step, run));
}

/**
 * Where a word stands for an unknown part of a set, more arguments name more files, but fewer can change what the
 * others mean: without a path, `grep -r` searches its folder. So the command is judged with all, one and none of them.
 */
function argumentLists(values: readonly Values[]): (readonly string[])[][] {
  // A command in a loop over nothing never runs, and is judged with a file that holds nothing.
  const all = values.map(({ args, given }) => (args.length === 0 && given === 'some' ? ['/dev/null'] : args));
  if (values.every(({ given }) => given === 'all')) return [all];
  const one = all.map((args, index) => (values[index]!.given === 'all' ? args : args.slice(0, 1)));
  return [all, one, one.map((args, index) => (values[index]!.given === 'any' ? [] : args))];
}

function readsOf(
  program: Program,
  args: readonly string[],
  approximate: boolean,
  run: Run,
): ReturnType<Program['reads']> {
  const { step, folder, workspace, explorer } = run;
  const { piped, earlierGit = [] } = step;
  const read = program.reads({ args, approximate, folder, piped, earlierGit, workspace, facts: explorer.facts });
  // It could stop in the middle of a line, and `read` would take the rest of `x.env` for a name.
  const takesInput =
    step.sharesLoopInput && typeof read === 'object' && read.some(({ path }) => /^(?:-|\/dev\/stdin)$/.test(path));
  return takesInput ? 'it reads the input of the loop around it' : read;
}

/** The order and the number of a glob's matches are not sure, so each has to be a file wherever it lands. */
function areFiles(
  open: readonly string[],
  args: readonly string[],
  read: readonly Access[],
  { folder, explorer }: Run,
): boolean {
  if (open.length === 0) return true;
  // A word that is given twice may be a file once and a pattern or a script the other time, so they are counted.
  const spare = new Map<string | undefined, number>();
  const keyOf = (path: string): string | undefined =>
    explorer.isLate() || STREAMS.test(path) ? path : explorer.facts.realPath(under(folder, path));
  for (const key of read.map(({ path }) => keyOf(path))) spare.set(key, (spare.get(key) ?? 0) + 1);
  for (const key of args.map(keyOf)) spare.set(key, (spare.get(key) ?? 0) - 1);
  return open.every((arg) => !arg.startsWith('-') && spare.get(keyOf(arg))! >= 0) && !explorer.isLate();
}

/** Adds the folders that the shell lists for the globs. */
function withGlobs(
  read: readonly Access[],
  name: string,
  words: readonly Word[],
  { folder, explorer }: Run,
): readonly Access[] | string {
  const globs = expand(
    words.filter(({ glob }) => glob !== undefined),
    folder,
    explorer,
  );
  if (globs === undefined) return TOO_MANY;
  const matched = new Set(/^(?:ls|du)$/.test(name) ? globs.matched : []);
  // A folder's listing shows a credential's name or a link anyway, so a glob may hand one to a program that lists.
  const isOnlyListed = (path: string): boolean => matched.has(path) && !explorer.isFolder(under(folder, path));
  const parents = globs.matched.map((match) => match.slice(0, match.lastIndexOf('/') + 1) || '.');
  return [
    ...accesses('name', [...new Set([...globs.listed, ...parents])]),
    ...read.filter(({ path }) => !STREAMS.test(path) && !isOnlyListed(path)),
  ];
}

// Holds a command against its program's proof, with every value that its globs and computed words could have.
import { type Access, type FileUse, isChange } from '../effects.js';
import { resolve } from '../files/uses.js';
import { under } from '../paths.js';
import { proofOf } from '../programs/index.js';
import { accesses, type Command, type Proof } from '../programs/program.js';
import type { Code } from '../reasons.js';
import { isHarmlessAssignment, isShadowed } from '../shell/environment.js';
import type { CommandStep } from '../shell/step.js';
import { Resolver, type Values } from './values.js';

type Placed = Command & { readonly folder: string };

const STREAMS = /^\/dev\/(?:stdin|null)$/;

/** Every file that a command touches, in each folder that it may run in; or why it may do more. */
export function prove(command: Command): FileUse[] | Code {
  const { step, words, explorer } = command;
  if (words[0] === undefined) return 'sets-variable';
  const proof = proofOf(words[0]);
  if (proof === undefined || proof.applies?.(words) === false) return 'no-proof';
  if (!step.assignments.every(isHarmlessAssignment)) return 'sets-variable';
  let files: FileUse[] = [];
  for (const folder of step.folders) {
    const found = folder === undefined ? 'unknown-folder' : proveIn(folder, proof, command);
    if (typeof found === 'string') return found;
    files = files.concat(resolve(found, folder, explorer));
  }
  return files;
}

function proveIn(folder: string, proof: Proof, command: Command): readonly Access[] | Code {
  const { step, workspace, explorer } = command;
  const words = step.words.slice(1);
  const isReplaced = ({ words: [name], launcher }: CommandStep): boolean =>
    [workspace, folder].some((each) => isShadowed(name!.value, each, explorer.facts)) ||
    (!!launcher && isReplaced(launcher.step));
  if (isReplaced(step)) return 'shadowed';
  if (command.takes === 'files' && words.length === 1 && /^--(?:version|help)$/.test(words[0]!.source)) return [];

  const isText = proof.takesText?.(words) ?? false;
  const resolver = new Resolver(command);
  const values: Values[] = [];
  for (const word of words) {
    // Text that the shell does not split cannot become a glob either, so it does not matter what it is.
    const isAnyText = isText && (word.unknown === 'output' || word.computed?.splitting === 'none');
    const found: Values | undefined = isAnyText ? { args: ['text'], given: 'all' } : resolver.valuesOf(word, folder);
    if (found === undefined) return word.unknown ? 'computed-argument' : 'too-many-files';
    values.push(found);
  }

  const approximate = values.some(({ given }) => given !== 'all');
  // Whether the arguments that a word stands for, or their order, are not sure.
  const isOpen = words.map(({ glob, value }, index) => {
    const { args, given } = values[index]!;
    return given !== 'all' || (glob !== undefined && args.some((arg) => arg !== value));
  });
  let all: readonly Access[] = [];
  for (const lists of argumentLists(values)) {
    const found = proof.files({ ...command, folder, approximate, args: lists.flat() });
    if (typeof found !== 'object') return found ?? 'unknown-option';
    // It could stop in the middle of a line, and `read` would take the rest of `x.env` for a name.
    if (step.sharesLoopInput && found.some(({ path }) => /^(?:-|\/dev\/stdin)$/.test(path))) return 'takes-loop-input';
    const open = isText ? [] : lists.filter((_, index) => isOpen[index]).flat();
    if (!areFiles(open, found, { ...command, folder, args: lists.flat() }))
      return explorer.isLate() ? 'too-many-files' : 'stray-glob';
    all = all.concat(found);
  }
  // Names that are worked out are good enough for reading. What is changed has to be written down.
  if (all.some(isChange) && words.some(({ unknown }) => unknown !== undefined)) return 'computed-file';
  return withGlobs(all, proof, { ...command, folder });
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

/** The order and the number of a glob's matches are not sure, so each has to be a file wherever it lands. */
function areFiles(open: string[], found: readonly Access[], { args, folder, explorer }: Placed): boolean {
  if (open.length === 0) return true;
  // A word that is given twice may be a file once and a pattern or a script the other time, so they are counted.
  const spare = new Map<string | undefined, number>();
  const keyOf = (path: string): string | undefined =>
    explorer.isLate() || STREAMS.test(path) ? path : explorer.facts.realPath(under(folder, path));
  for (const key of found.map(({ path }) => keyOf(path))) spare.set(key, (spare.get(key) ?? 0) + 1);
  for (const key of args.map(keyOf)) spare.set(key, (spare.get(key) ?? 0) - 1);
  return open.every((arg) => !arg.startsWith('-') && spare.get(keyOf(arg))! >= 0) && !explorer.isLate();
}

/** Adds the folders that the shell lists for the globs. */
function withGlobs(found: readonly Access[], proof: Proof, { step, folder, explorer }: Placed): Access[] | Code {
  const globs = explorer.expand(step.words, folder);
  if (globs === undefined) return 'too-many-files';
  const matched = new Set(proof.onlyLists ? globs.matched : []);
  // A folder's listing shows a credential's name or a link anyway, so a glob may hand one to a program that lists.
  const isOnlyListed = (path: string): boolean => matched.has(path) && !explorer.isFolder(under(folder, path));
  return [
    ...accesses('list', [...new Set(globs.listed)]),
    ...found.filter((access) => isChange(access) || (!STREAMS.test(access.path) && !isOnlyListed(access.path))),
  ];
}

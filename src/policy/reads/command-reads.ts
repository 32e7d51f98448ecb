import { TOO_MANY, usesOfAccess, type FileUse } from '../file-uses.js';
import { under } from '../paths.js';
import { isHarmlessAssignment } from '../shell/environment.js';

import { ONE_CHARACTER, STAR, systemName, type CommandStep, type Word } from '../shell/step.js';
import { accesses, type Access } from './access.js';
import type { Explorer } from './explorer.js';
import { printsFiles, PROGRAMS } from './programs/index.js';

interface Expanded {
  readonly args: string[];
  /** The arguments that came out of a glob. */
  readonly matched: string[];
  readonly listed: string[];
}

const STREAMS = /^\/dev\/(?:stdin|null)$/;

/** Everything that a command reads, or an `unproven` use if it may do more than read. */
export function* commandReads(step: CommandStep, workspace: string, explorer: Explorer): Generator<FileUse> {
  for (const folder of step.folders) {
    const read =
      folder === undefined ? 'it runs in a folder that cannot be known' : accessesOf(step, folder, workspace, explorer);
    if (typeof read === 'string') return yield { use: 'unproven', why: read };
    for (const access of read) yield* usesOfAccess(access, folder, explorer);
  }
}

function accessesOf(
  step: CommandStep,
  folder: string,
  workspace: string,
  explorer: Explorer,
): readonly Access[] | string {
  const [first, ...words] = step.words;
  if (first === undefined || !step.assignments.every(isHarmlessAssignment)) return 'it sets a variable';
  const name = systemName(first);
  const program = PROGRAMS.get(name);
  if (program === undefined) return 'its program is not known to only read';
  if (printsFiles(name) && words.length === 1 && /^--(?:version|help)$/.test(words[0]!.source)) return [];
  const isText = name === 'echo';
  if (words.some(({ unknown }) => unknown !== undefined && !(unknown === 'output' && isText))) {
    return `an argument of ${name} is only known when it runs`;
  }
  const expanded = expand(words, folder, explorer);
  if (expanded === undefined) return TOO_MANY;
  const { facts } = explorer;
  const approximate = words.some(({ glob }) => glob !== undefined && !isExact(glob));
  const read = program.reads({ args: expanded.args, approximate, folder, piped: step.piped, workspace, facts });
  if (typeof read !== 'object') return read ?? `${name} has an option or an operand that is not known to only read`;

  // The order and the number of a glob's matches are not sure, so each has to be a file wherever it lands.
  const paths = new Set(read.map(({ path }) => explorer.isLate() || facts.realPath(under(folder, path))));
  if (explorer.isLate()) return TOO_MANY;
  const isFile = (match: string): boolean => !match.startsWith('-') && paths.has(facts.realPath(under(folder, match)));
  const printsNames = isText || (name === 'printf' && words[0]!.glob === undefined && words[0]!.value.startsWith('%s'));
  if (!printsNames && !expanded.matched.every(isFile)) return `a glob stands where ${name} expects no file`;

  const matched = new Set(/^(?:ls|du)$/.test(name) ? expanded.matched : []);
  // A folder's listing shows a credential's name or a link anyway, so a glob may hand one to a program that lists.
  const isOnlyListed = (path: string): boolean => matched.has(path) && !leadsToFolder(under(folder, path), explorer);
  const parents = expanded.matched.map((match) => match.slice(0, match.lastIndexOf('/') + 1) || '.');
  return [
    ...accesses('name', [...new Set([...expanded.listed, ...parents])]),
    ...read.filter(({ path }) => !STREAMS.test(path) && !isOnlyListed(path)),
  ];
}

function leadsToFolder(path: string, { facts }: Explorer): boolean {
  const real = facts.realPath(path);
  return real === undefined || facts.kindOf(real) === 'directory';
}

/** A glob that matches nothing is passed on as it stands. */
export function expand(words: readonly Word[], folder: string, explorer: Explorer): Expanded | undefined {
  const expanded: Expanded = { args: [], matched: [], listed: [] };
  for (const { value, glob } of words) {
    const expansion = glob === undefined ? { matches: [], listed: [] } : explorer.expand(glob, folder);
    if (expansion === undefined) return undefined;
    const { matches, listed } = expansion;
    for (const arg of matches.length === 0 ? [value] : matches) expanded.args.push(arg);
    for (const match of matches) expanded.matched.push(match);
    for (const path of listed) expanded.listed.push(path);
  }
  return expanded;
}

/** Whether every shell finds just the matches that the explorer does. */
export function isExact(glob: string): boolean {
  return !glob.includes(ONE_CHARACTER) && !glob.includes(STAR + STAR);
}

import { GENERATED } from '../files/lost-work.js';
import type { Launch } from '../shell/context.js';
import { wordsOf } from '../shell/options.js';
import type { Word } from '../shell/step.js';
import { type FindCommand, foundPaths, type Term } from './find-paths.js';
import { accesses, type Program, type Proof } from './program.js';
import { orHere, someOf } from './proof.js';
import { fillIn } from './xargs.js';

const OPTIONS = {
  flags: `! ( ) -a -and -o -or -not -depth -empty -executable -false -ls -mount -print -print0 -prune -quit -readable
    -true -writable -xdev`,
  values: `-amin -atime -cmin -ctime -group -iname -ipath -iregex -iwholename -links -lname -maxdepth -mindepth -mmin
    -mtime -name -newer -newermt -path -perm -printf -regex -regextype -samefile -size -type -user -wholename`,
};
const BARE = new Set(wordsOf(OPTIONS.flags));
const WITH_VALUE = new Set(wordsOf(OPTIONS.values));
const LITTER = /^(?:\.DS_Store|\*\.(?:py[co]|o|class|log|tmp|orig|bak|tsbuildinfo))$/;

/** The command after an `-exec` is a part of its own, and is judged as one. */
const proof: Proof = {
  options: OPTIONS,
  files: ({ args }) => {
    const parsed = parseFind(args);
    const compared = parsed?.terms.flatMap(({ name, value }) => (/^-(?:newer|samefile)$/.test(name) ? value! : []));
    return parsed && [...accesses('walk', parsed.starts), ...accesses('list', compared!)];
  },
  prints: ({ args, approximate, folder, explorer }) => {
    const parsed = parseFind(args)!;
    const uses = (name: string): boolean => parsed.terms.some((term) => term.name === name);
    if (approximate || ['-exec', '-ls', '-printf'].some(uses) || (uses('-print') && uses('-print0'))) return undefined;
    return someOf(foundPaths(parsed, folder, explorer), uses('-print0'));
  },
};

export const find: Program = {
  names: 'find',
  takes: 'files',
  oneDash: true,
  starts,
  proof,
  risks: {
    discards: ({ args }) =>
      args.some((arg, at) => arg === '-delete' && args[at - 1] !== '-name') && !findsOnlyLitter(args),
    'writes-found': /^-(?:delete|fprint0?|fprintf|fls)$/,
  },
  deletes: /^-delete$/,
  // With no folder named, it starts here.
  touches: ({ args }) =>
    accesses('delete', args.includes('-delete') && args[0]![0] === '-' ? ['.'] : [], { recursive: true }),
  examples: { 'find src -name a': 'walk src', 'find src -delete': 'discards, writes-found, delete src, ?' },
};

export function parseFind(all: readonly string[]): FindCommand | undefined {
  // `-E` chooses the syntax of `-regex` for BSD's find, and GNU's rejects it.
  const args = all[0] === '-E' || all[0] === '-P' ? all.slice(1) : all;
  const found = args.findIndex((arg) => /^[-!(]/.test(arg));
  const end = found === -1 ? args.length : found;
  const terms: Term[] = [];
  for (let index = end; index < args.length; index++) {
    const name = args[index]!;
    if (name === '-exec') {
      const last = args.findIndex((arg, at) => at > index && (arg === ';' || arg === '+'));
      // Versions differ on which `+` ends the command, except for the one after `{}`.
      if (last <= index + 1 || (args[last] === '+' && args[last - 1] !== '{}')) return undefined;
      index = last;
    }
    const value = name === '-exec' || BARE.has(name) ? undefined : (args[++index] ?? '');
    // No word of find starts with `-` and a digit, so `-mtime -7` has one reading.
    if (value !== undefined && (!WITH_VALUE.has(name) || /^-\D/.test(value))) return undefined;
    terms.push({ name, value });
  }
  return { starts: orHere(args.slice(0, end)), terms };
}

function starts(words: readonly Word[]): Launch | undefined {
  const commands: { words: Word[]; offset: number }[] = [];
  const uses = (pattern: RegExp): boolean => words.some(({ value }) => pattern.test(value));
  const source = uses(/^-(?:ok|okdir|execdir)$/) ? undefined : ({ kind: 'found', words: words.slice(1) } as const);
  let offset: number | undefined;
  for (const [index, { value }] of words.entries()) {
    if (offset === undefined) {
      if (/^-(?:exec|ok)(?:dir)?$/.test(value)) offset = index + 1;
    } else if (value === ';' || (value === '+' && words[index - 1]!.value === '{}')) {
      commands.push({ words: fillIn(words.slice(offset, index), ['{}'], source), offset });
      offset = undefined;
    }
  }
  if (offset !== undefined) commands.push({ words: words.slice(offset), offset });
  const unclear = words.some((word) => word.unknown !== undefined);
  if (commands.length === 0 && !unclear) return undefined;
  return { commands, unclear, moves: uses(/^-(?:exec|ok)dir$/) };
}

/** Whether these arguments of `find` pick nothing but what tools leave behind, as `-name '*.pyc'` does. */
export function findsOnlyLitter(args: readonly string[]): boolean {
  const action = args.findIndex((arg) => /^-(?:delete|exec|ok)/.test(arg));
  const tests = args.slice(0, Math.max(action, 0));
  if (args.some((arg) => /^(?:!|,|-not|-or?)$/.test(arg))) return false;
  const isLitter = (name = ''): boolean => LITTER.test(name) || GENERATED.test(name);
  return tests.some((arg, index) => arg === '-empty' || (arg === '-name' && isLitter(tests[index + 1])));
}

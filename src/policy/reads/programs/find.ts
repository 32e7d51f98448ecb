import { wordsOf } from '../../shell/options.js';
import { accesses, orHere } from '../access.js';
import { looksLikeOption, type Program } from '../program.js';

const OPTIONS = {
  flags: `! ( ) -a -and -o -or -not -depth -empty -executable -false -ls -mount -print -print0 -prune -quit -readable
    -true -writable -xdev`,
  values: `-amin -atime -cmin -ctime -group -iname -ipath -iregex -iwholename -links -lname -maxdepth -mindepth -mmin
    -mtime -name -newer -newermt -path -perm -printf -regex -regextype -samefile -size -type -user -wholename`,
};
const BARE = new Set(wordsOf(OPTIONS.flags));
const WITH_VALUE = new Set(wordsOf(OPTIONS.values));

/** A test, an action or an operator. */
export interface Term {
  readonly name: string;
  readonly value?: string;
}

export interface FindCommand {
  readonly starts: readonly string[];
  readonly terms: readonly Term[];
}

/** The command after an `-exec` is a step of its own, and is judged as one. */
export const find: Program = {
  options: OPTIONS,
  reads: ({ args }) => {
    const parsed = parseFind(args);
    const compared = parsed?.terms.filter(({ name }) => name === '-newer' || name === '-samefile') ?? [];
    return (
      parsed && [
        ...accesses('tree', parsed.starts),
        ...accesses(
          'name',
          compared.map(({ value }) => value!),
        ),
      ]
    );
  },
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
    if (name === '-exec' || BARE.has(name)) {
      terms.push({ name });
      continue;
    }
    const value = args[++index] ?? '';
    // No word of find starts with `-` and a digit, so `-mtime -7` has one reading.
    if (!WITH_VALUE.has(name) || (looksLikeOption(value) && !/^-\d/.test(value))) return undefined;
    terms.push({ name, value });
  }
  return { starts: orHere(args.slice(0, end)), terms };
}

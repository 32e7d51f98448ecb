// The uses of a program in which all that it does is known. Any other option or operand leaves it unproven.
import type { Access } from '../effects.js';
import type { Explorer } from '../files/explorer.js';
import type { Code } from '../reasons.js';
import type { Situation } from '../scope.js';
import { optionParser, wordsOf, type Arguments, type Option, type OptionTable } from '../shell/options.js';
import type { CommandStep, Word } from '../shell/step.js';

/** A command in one folder, with one of the lists of arguments that it could get. */
export interface Invocation extends Situation {
  readonly args: readonly string[];
  readonly folder: string;
  /** Some arguments stand for a set that may be smaller when it runs: `?.txt` is judged as `*.txt`. */
  readonly approximate: boolean;
  readonly step: CommandStep;
  readonly explorer: Explorer;
}

/** All that it touches; or why it may do more; or `undefined` for unknown arguments. */
export type Proven = readonly Access[] | Code | undefined;

/** What a command prints, where that is a list of names. */
export interface Output {
  readonly lines: readonly string[];
  /** If not, any of the lines may be missing, and their order is open. */
  readonly exact: boolean;
  readonly separator: '\n' | '\0';
  /** At most one of the lines is printed. */
  readonly single?: boolean;
}

/** A proven command, with its options, what it touches, and what comes down its pipe. */
export type Printing = Invocation & { parsed: Arguments; found: readonly Access[]; input: Output | undefined };

/** The options with which a program does no more than its proof says. */
export interface SafeOptions extends OptionTable {
  /** Accepted only as `--name=value`, because versions differ on whether the next word is the value. */
  readonly attached?: string;
  /** Take the next word as their value whatever it is, and go without one only as the last word. */
  readonly defaulted?: string;
  /** Take the next two words. The program's own parser handles these. */
  readonly pairs?: string;
  /** `-ab` is not read as `-a -b`. */
  readonly noClusters?: boolean;
  /** A value in a word of its own may be a negative number, as in `head -n -5`. */
  readonly signed?: boolean;
}

export interface Proof<Call = Invocation> {
  /** The tests generate commands from this table and run them. */
  readonly options: SafeOptions;
  files(call: Call): Proven;
  /** False for a use that is plainly not of this kind, such as `git push`. No reason is then given. */
  applies?(words: readonly Word[]): boolean;
  /** Whether the words that are not literal can only be text to it, whatever they turn out to be. */
  takesText?(words: readonly Word[]): boolean;
  /** Of a file that it is given, it shows only the name and the size. */
  readonly onlyLists?: boolean;
  prints?(call: Printing): Output | undefined;
}

export function proven<Call extends Pick<Invocation, 'args'> = Invocation>(
  options: SafeOptions,
  files: (parsed: Arguments, call: Call) => Proven,
): Proof<Call> {
  const parse = strictParser(options);
  return {
    options,
    files: (call) => {
      const parsed = parse(call.args);
      return parsed && files(parsed, call);
    },
  };
}

/** For a program that changes its operands. BSD programs take an option after a file for one more file. */
export function onOperands(flags: string, files: (paths: readonly string[], call: Invocation) => Proven): Proof {
  return proven({ flags }, ({ operands, late }, call) =>
    operands.length > 0 && late.length === 0 ? files(operands, call) : undefined,
  );
}

/**
 * Many programs go over their arguments more than once, and an early pass does not know which options take a value:
 * in `git log --grep -q --grep --output=x`, the first pass removes `-q`, so the second one sees `--output=x` as an
 * option. This parser accepts only what every pass reads alike: up to `--`, a word that starts with `-` is an option.
 */
export function strictParser(table: SafeOptions): (args: readonly string[]) => Arguments | undefined {
  const [attached, defaulted] = [wordsOf(table.attached ?? ''), wordsOf(table.defaulted ?? '')];
  const parse = optionParser({ ...table, values: [table.values ?? '', ...attached, ...defaulted].join(' ') });
  const isAmbiguous = ({ name, value = '', separate, clustered }: Option): boolean => {
    if (!separate) return clustered === true && table.noClusters === true;
    return attached.includes(name) || (looksLikeOption(value) && !(table.signed && /^-\d+$/.test(value)));
  };
  return (args) => {
    const lacksLastValue = defaulted.includes(args.at(-1) ?? '') && !args.includes('--');
    const parsed = parse(lacksLastValue ? [...args, ''] : args);
    return parsed?.options.some(isAmbiguous) ? undefined : parsed;
  };
}

export function looksLikeOption(word: string): boolean {
  return word.startsWith('-') && word !== '-';
}

export function orHere(paths: readonly string[]): readonly string[] {
  return paths.length === 0 ? ['.'] : paths;
}

export function orInput(paths: readonly string[]): readonly string[] {
  return paths.length === 0 ? ['/dev/stdin'] : paths;
}

export function someOf(lines: readonly string[] | undefined, isNul = false): Output | undefined {
  return lines && { lines, exact: false, separator: isNul ? '\0' : '\n' };
}

export function hasOnly({ options }: Arguments, names: RegExp): boolean {
  return options.every(({ name }) => names.test(name));
}

/** For `prints`: with these options a filter passes on some of its lines, unchanged. */
export function passesLines(options: RegExp, takesCount = false): NonNullable<Proof['prints']> {
  return ({ parsed, found, input }) => {
    if (!hasOnly(parsed, options) || found.some(({ path }) => path !== '/dev/stdin') || input?.separator !== '\n')
      return undefined;
    const counts = parsed.options.map(({ name, value }) => value ?? name.slice(1));
    return { ...input, exact: false, single: input.single || (takesCount && counts.join() === '1') };
  };
}

import type { Facts } from '../facts.js';
import { optionParser, wordsOf, type Arguments, type Option, type OptionTable } from '../shell/options.js';
import type { Word } from '../shell/step.js';
import type { Access } from './access.js';

export interface Invocation {
  readonly args: readonly string[];
  readonly folder: string;
  readonly piped: boolean;
  /** Some arguments stand for a set that may be smaller when it runs: `?.txt` is judged as `*.txt`. */
  readonly approximate: boolean;
  /** The words of the git commands that may run before it in the same script. */
  readonly earlierGit: readonly (readonly Word[])[];
  /** The real path of the session's `cwd`. */
  readonly workspace: string;
  readonly facts: Facts;
}

/** All that is read; or why it may do more, in words that quote no argument; or `undefined` for unknown arguments. */
export type Reads = readonly Access[] | string | undefined;

/** The options with which a program only reads. */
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

/** A program, or a subcommand of one, that can be shown to only read. */
export interface Program<Call = Invocation> {
  /** The tests generate commands from this table and run them. */
  readonly options: SafeOptions;
  reads(call: Call): Reads;
  /** Whether the words that are not literal can only be text to it, whatever they turn out to be. */
  takesText?(words: readonly Word[]): boolean;
}

export function program<Call extends Pick<Invocation, 'args'> = Invocation>(
  options: SafeOptions,
  reads: (parsed: Arguments, call: Call) => Reads,
): Program<Call> {
  const parse = strictParser(options);
  return {
    options,
    reads: (call) => {
      const parsed = parse(call.args);
      return parsed && reads(parsed, call);
    },
  };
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

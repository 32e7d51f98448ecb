// What every subcommand does with its arguments, and how it fails.
import { UsageError } from '../common/errors.js';
import { writeStderr } from '../common/log.js';
import { printable } from '../common/printable.js';
import { describeFlags, type FlagTable, type FlagValues, HELP_FLAG, parseFlags } from '../config/flags.js';

export interface Syntax<T extends FlagTable> {
  readonly usage: string;
  readonly about: string;
  readonly flags: T;
  /** The least and the most words that it takes besides its flags. */
  readonly words: readonly [min: number, max: number];
}

export interface Arguments<T extends FlagTable> {
  readonly values: FlagValues<T>;
  readonly words: readonly string[];
}

/** Reads the arguments of a subcommand. Gives nothing if it was asked for help, and has printed it. */
export function readArguments<T extends FlagTable>(
  argv: readonly string[],
  syntax: Syntax<T>,
): Arguments<T> | undefined {
  const {
    usage,
    about,
    words: [min, max],
  } = syntax;
  const flags = { ...syntax.flags, ...HELP_FLAG };
  const { values, positionals, rest = [] } = parseFlags<FlagTable>(argv, flags);
  if (values.help) {
    process.stdout.write(`Usage: ${usage}\n\n${about}\n\nOptions:\n${describeFlags(flags)}\n`);
    return undefined;
  }
  const words = [...positionals, ...rest];
  if (words.length < min) throw new UsageError(`an argument is missing; usage: ${usage}`);
  if (words.length > max) throw new UsageError(`unexpected argument "${words[max]}"; usage: ${usage}`);
  return { values: values as FlagValues<T>, words };
}

/** Says why the command failed, and gives its exit code. */
export function fail(why: string): number {
  writeStderr(`acp-broker: ${printable(why)}\n`);
  return 1;
}

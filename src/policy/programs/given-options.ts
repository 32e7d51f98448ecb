// Reads a command's options without a table of them all, for checks that only ever narrow what is approved.
import { optionParser, type OptionTable } from '../shell/options.js';
import type { Word } from '../shell/step.js';

/** The ways in which one command can be written. */
export interface Syntax {
  /** Short options, each with the long one that it stands for: `r=recursive f=force`. */
  readonly spellings?: string;
  /** The same for single subcommands. */
  readonly spellingsOf?: ReadonlyMap<string, string>;
  /** Its long options have one dash, so `-delete` is not `-d -e -l -t`. */
  readonly oneDash?: boolean;
  /** The options that operands stand for. */
  readonly implied?: (args: readonly string[], subcommand: string) => string[];
  /** Other subcommands that do the same, each with the one that people write a rule for. */
  readonly synonyms?: readonly (readonly [RegExp, string])[];
  /** Whether an option before the subcommand takes the next word. `undefined` for one that is not known. */
  readonly takesValue?: (option: string) => boolean | undefined;
  /** Takes off the options before a subcommand that only pick a folder or a package, or make the output shorter. */
  readonly withoutPlainOptions?: (args: readonly Word[]) => readonly Word[];
}

/** For `withoutPlainOptions`. With any option that is not in the table, all of them stay. */
export function skipping(table: OptionTable): (args: readonly Word[]) => readonly Word[] {
  const parse = optionParser({ ...table, leading: true });
  return (args) => args.slice(args.length - (parse(args.map(({ value }) => value))?.operands ?? args).length);
}

/** For `runnerLength`: the words that make it a runner, each with the options that leave the tool the project's own. */
export function runsAfter(
  ...runners: readonly [words: string, table?: OptionTable][]
): (args: readonly string[]) => number | undefined {
  const parsers = runners.map(([words, table]) => ({
    start: words.match(/\S+/g) ?? [],
    parse: optionParser({ ...table, leading: true }),
  }));
  return (args) => {
    const runner = parsers.find(({ start }) => start.every((word, index) => args[index] === word));
    const operands = runner?.parse(args.slice(runner.start.length))?.operands;
    return operands && args.length - operands.length;
  };
}

export function isOption(word: string): boolean {
  return /^--?[^\s=-][^\s=]*(?:=|$)/.test(word);
}

/** One spelling for each option in a word: `-rf` of `rm` gives `--recursive` and `--force`. */
export function spellOptions(word: string, syntax: Syntax = {}, subcommand = ''): string[] {
  const name = word.split('=', 1)[0]!;
  if (syntax.oneDash) return [name.replace(/^--/, '-')];
  const pairs =
    (syntax.spellingsOf?.get(subcommand) ?? syntax.spellings)?.split(' ').map((pair) => pair.split('=')) ?? [];
  if (name.startsWith('--')) {
    // Most programs take the start of a long option for all of it.
    const whole = pairs.find(([, long]) => `--${long}`.startsWith(name));
    return [whole ? `--${whole[1]}` : name];
  }
  return Array.from(name.slice(1)).flatMap((letter) => {
    const longs = pairs.filter(([short]) => short === letter).map(([, long]) => `--${long}`);
    return longs.length > 0 ? longs : [`-${letter}`];
  });
}

/** The options among a command's arguments, each in its one spelling. */
export class GivenOptions {
  readonly names: readonly string[];
  readonly operands: readonly string[];

  constructor(args: readonly string[], syntax?: Syntax, subcommand = '') {
    const end = args.includes('--') ? args.indexOf('--') : args.length;
    const names = args.slice(0, end).flatMap((arg) => (isOption(arg) ? spellOptions(arg, syntax, subcommand) : []));
    this.operands = args.filter((arg, index) => index > end || (index < end && !isOption(arg)));
    this.names = [...new Set([...names, ...(syntax?.implied?.(args, subcommand) ?? [])])];
  }

  /** Whether any of the space-separated options is given. `--har` counts as `--hard`. */
  has(options: string): boolean {
    return options.split(' ').some((option) => this.names.some((name) => name === option || abbreviates(name, option)));
  }
}

/** `--force` and `--prune` are options of their own: the first is not short for `--force-with-lease`. */
function abbreviates(name: string, option: string): boolean {
  return name.startsWith('--') && option.startsWith(name) && !/^--(?:force|prune)$/.test(name);
}

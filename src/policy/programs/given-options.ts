// Reads a command's options without a table of them all, for checks that only ever narrow what is approved.
import { beforeDashes } from '../shell/options.js';

/** The ways in which one command can be written. */
export interface Syntax {
  /** Short options, each with the long one that it stands for: `r=recursive f=force`. */
  readonly spellings?: string;
  /** The same for single subcommands. */
  readonly spellingsOf?: Readonly<Record<string, string>>;
  /** Its long options have one dash, so `-delete` is not `-d -e -l -t`. */
  readonly oneDash?: boolean;
  /** The options that operands stand for. */
  readonly implied?: (args: readonly string[], subcommand: string) => string[];
  /** For a subcommand that people write a rule for, the others that do the same. */
  readonly synonyms?: Readonly<Record<string, RegExp>>;
  /** Whether an option before the subcommand takes the next word. `undefined` for one that is not known. */
  readonly takesValue?: (option: string) => boolean | undefined;
}

export function isOption(word: string): boolean {
  return /^--?[^\s=-][^\s=]*(?:=|$)/.test(word);
}

/** One spelling for each option in a word: `-rf` of `rm` gives `--recursive` and `--force`. */
export function spellOptions(word: string, syntax: Syntax = {}, subcommand = ''): string[] {
  const name = word.split('=', 1)[0]!;
  if (syntax.oneDash) return [name.replace(/^--/, '-')];
  const { spellingsOf = {}, spellings } = syntax;
  const list = Object.hasOwn(spellingsOf, subcommand) ? spellingsOf[subcommand] : spellings;
  const pairs = list?.split(' ').map((pair) => pair.split('=')) ?? [];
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
    const end = beforeDashes(args).length;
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

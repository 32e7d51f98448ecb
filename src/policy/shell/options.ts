import { textsOf, type Word } from './step.js';

/** The options that a program is known by, each list separated by spaces. Any other option fails the parse. */
export interface OptionTable {
  readonly flags?: string;
  /** Take a value, attached or in the next word. */
  readonly values?: string;
  /** Take a value only if it is attached, as in `--color=never` or `-U5`. */
  readonly optional?: string;
  /** `-20` is an option. */
  readonly counts?: boolean;
  /** Options end at the first operand. */
  readonly leading?: boolean;
}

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

interface Option {
  readonly name: string;
  readonly value?: string;
  /** The value is a word of its own. */
  readonly separate?: true;
  /** Another option follows in the same word. */
  readonly clustered?: true;
}

export interface Arguments {
  readonly options: readonly Option[];
  readonly operands: readonly string[];
  /** The words after the first operand that were read as options. BSD programs take them for operands. */
  readonly late: readonly string[];
  /** How many operands stand before `--`. */
  readonly beforeDashes: number;
}

type OptionParser = (args: readonly string[]) => Arguments | undefined;

type Arity = 'flags' | 'values' | 'optional';

export function optionParser(table: OptionTable): OptionParser {
  const arities = new Map<string, Arity>();
  for (const arity of ['flags', 'values', 'optional'] as const) {
    for (const name of wordsOf(table[arity] ?? '')) arities.set(name, arity);
  }

  return (args) => {
    const options: Option[] = [];
    const operands: string[] = [];
    const late: string[] = [];
    let index = 0;
    while (index < args.length && args[index] !== '--') {
      const word = args[index]!;
      if (word === '-' || !word.startsWith('-')) {
        if (table.leading) break;
        operands.push(args[index++]!);
        continue;
      }
      const read = table.counts && /^-\d+$/.test(word) ? [{ name: word }] : readOption(word, arities);
      if (read === undefined) return undefined;
      const last = read.pop()!;
      const takesNext = arities.get(last.name) === 'values' && last.value === undefined;
      const used = args.slice(index, (index += takesNext ? 2 : 1));
      if (index > args.length) return undefined;
      options.push(...read, takesNext ? { name: last.name, value: used[1]!, separate: true } : last);
      if (operands.length > 0) late.push(...used);
    }
    const rest = args.slice(args[index] === '--' ? index + 1 : index);
    return { options, operands: [...operands, ...rest], late, beforeDashes: operands.length };
  };
}

function readOption(word: string, arities: ReadonlyMap<string, Arity>): Option[] | undefined {
  if (arities.has(word)) return [{ name: word }];
  if (word.startsWith('--')) {
    const [name = '', ...value] = word.split('=');
    return (arities.get(name) ?? 'flags') === 'flags' ? undefined : [{ name, value: value.join('=') }];
  }
  const cluster: Option[] = [];
  for (let index = 1; index < word.length; index++) {
    const name = `-${word[index]}`;
    const arity = arities.get(name);
    if (arity === undefined) return undefined;
    if (arity !== 'flags' && index + 1 < word.length) return [...cluster, { name, value: word.slice(index + 1) }];
    cluster.push(index + 1 < word.length ? { name, clustered: true } : { name });
  }
  return cluster;
}

/**
 * Many programs go over their arguments more than once, and an early pass does not know which options take a value:
 * in `git log --grep -q --grep --output=x`, the first pass removes `-q`, so the second one sees `--output=x` as an
 * option. This parser accepts only what every pass reads alike: up to `--`, a word that starts with `-` is an option.
 */
export function strictParser(table: SafeOptions): OptionParser {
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

const leadingParsers = new WeakMap<OptionTable, OptionParser>();

/** Reads the options before the first operand. */
export function parseLeading(table: OptionTable, args: readonly string[]): Arguments | undefined {
  if (!leadingParsers.has(table)) leadingParsers.set(table, optionParser({ ...table, leading: true }));
  return leadingParsers.get(table)!(args);
}

/** The words after those options. With any option that is not in the table, all of them. */
export function withoutLeading(table: OptionTable, words: readonly Word[]): readonly Word[] {
  return words.slice(words.length - (parseLeading(table, textsOf(words))?.operands ?? words).length);
}

export function beforeDashes(args: readonly string[]): readonly string[] {
  return args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
}

export function wordsOf(list: string): string[] {
  return list.match(/\S+/g) ?? [];
}

/** The options that have one of the space-separated names. */
export function named({ options }: Arguments, names: string): Option[] {
  const wanted = wordsOf(names);
  return options.filter(({ name }) => wanted.includes(name));
}

export function has(parsed: Arguments, names: string): boolean {
  return named(parsed, names).length > 0;
}

export function valuesOf(parsed: Arguments, names: string): string[] {
  return named(parsed, names).map(({ value }) => value ?? '');
}

export function hasOnly({ options }: Arguments, names: RegExp): boolean {
  return options.every(({ name }) => names.test(name));
}

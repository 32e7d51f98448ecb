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

export interface Option {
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

export type OptionParser = (args: readonly string[]) => Arguments | undefined;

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

import { parseArgs } from 'node:util';
import { UsageError } from '../common/errors.js';
import { nearest } from '../common/nearest.js';

export interface Flag {
  /** What the help calls its value. A flag without one is a switch. */
  readonly value?: string;
  readonly repeatable?: boolean;
  readonly short?: string;
  readonly help: string;
}

export type FlagTable = Readonly<Record<string, Flag>>;

export type FlagValues<T extends FlagTable> = {
  readonly [K in keyof T]?: T[K] extends { repeatable: true }
    ? string[]
    : T[K] extends { value: string }
      ? string
      : true;
};

export interface ParsedFlags<T extends FlagTable> {
  readonly values: FlagValues<T>;
  /** The words before `--` that are not flags. */
  readonly positionals: readonly string[];
  /** The words after `--`, if there was one. */
  readonly rest: readonly string[] | undefined;
}

export const HELP_FLAG = { help: { short: 'h', help: 'Show this help' } } as const satisfies FlagTable;
export const CONFIG_FLAG = {
  config: { value: 'FILE', help: 'Read options and rules from this YAML or JSON file; flags win over it' },
} as const satisfies FlagTable;

export function parseFlags<T extends FlagTable>(argv: readonly string[], table: T): ParsedFlags<T> {
  const split = argv.indexOf('--');
  const options = Object.fromEntries(
    Object.entries(table).map(([name, { value, short }]) => [
      name,
      { type: value === undefined ? ('boolean' as const) : ('string' as const), ...(short && { short }) },
    ]),
  );
  const args = split < 0 ? [...argv] : argv.slice(0, split);
  const { tokens, positionals } = parseArgs({ args, options, strict: false, tokens: true });
  const values: Record<string, string[] | string | true> = {};
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    const { name, rawName, value } = token;
    const flag = Object.hasOwn(table, name) ? table[name] : undefined;
    if (flag === undefined) {
      const near = nearest(name, Object.keys(table));
      throw new UsageError(`unknown option ${rawName}; ${near ? `did you mean --${near}?` : 'see --help'}`);
    }
    if (flag.value === undefined) {
      if (value !== undefined) throw new UsageError(`${rawName} takes no value`);
      values[name] = true;
    } else if (!value || (!token.inlineValue && value.startsWith('--'))) {
      throw new UsageError(`${rawName} needs a value: ${rawName} ${flag.value}`);
    } else if (flag.repeatable) {
      values[name] = [...((values[name] as string[] | undefined) ?? []), value];
    } else if (name in values) {
      throw new UsageError(`${rawName} can be given only once`);
    } else {
      values[name] = value;
    }
  }
  return { values: values as FlagValues<T>, positionals, rest: split < 0 ? undefined : argv.slice(split + 1) };
}

/** The lines of `--help` for a table of flags. */
export function describeFlags(table: FlagTable): string {
  return columns(
    Object.entries(table).map(([name, { short, value, help }]) => [
      `${short ? `-${short}, ` : ''}--${name}${value ? ` ${value}` : ''}`,
      help,
    ]),
  );
}

export function columns(rows: readonly (readonly [string, string])[]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join('\n');
}

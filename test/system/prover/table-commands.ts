// Makes commands out of the proof's own option tables, so that a new entry is tried without anyone listing it here.
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { GIT_SUBCOMMANDS } from '../../../src/policy/programs/git/proof.js';
import { PLAIN_XARGS } from '../../../src/policy/programs/xargs.js';
import { HARMLESS_WRAPPERS } from '../../../src/policy/programs/wrappers.js';
import { type SafeOptions, wordsOf } from '../../../src/policy/shell/options.js';
import { READERS, VERSIONED } from '../../policy/proofs.js';
import { seeded } from '../../support/seeded.js';
import { HARMFUL, operandsOf, valuesFor } from './samples.js';

type Words = readonly string[];

const ARITIES = ['flags', 'optional', 'values', 'attached', 'defaulted', 'pairs'] as const;

export interface Entry {
  readonly option: string;
  readonly arity: (typeof ARITIES)[number];
}

export interface Subject {
  /** Such as `sort` or `git stash show`. */
  readonly name: string;
  readonly entries: readonly Entry[];
}

function subject(name: string, table: SafeOptions): Subject {
  const entries = ARITIES.flatMap((arity) => wordsOf(table[arity] ?? '').map((option) => ({ option, arity })));
  return { name, entries: table.counts ? [...entries, { option: '-2', arity: 'flags' }] : entries };
}

// Debian calls fd `fdfind`, and both names have one table.
const ALL = [
  ...[...READERS, ...VERSIONED].filter(([name]) => name !== 'fd').map(([name, { options }]) => subject(name, options)),
  ...Object.entries({ ...HARMLESS_WRAPPERS, xargs: PLAIN_XARGS }).map(([name, table]) =>
    subject(name === 'command' ? 'builtin command' : name, table),
  ),
  ...[...GIT_SUBCOMMANDS].map(([name, { options }]) => subject(`git ${name}`, options)),
];
export const GIT = ALL.filter(({ name }) => /^git\b/.test(name));
export const OTHERS = ALL.filter((each) => !GIT.includes(each));

/** What stands before and after the words of these programs. */
const FRAMES: Record<string, Words> = {
  find: ['find src'],
  xargs: ['ls src/*.ts | xargs'],
  // Not the shell's keyword.
  time: ['env time'],
  '[': ['[', ']'],
  '[[': ['[[', ']]'],
};

export function commandOf({ name }: Subject, words: Words): string {
  const quoted = words.map((word) => (/^[\w.,:/%+-][\w.,:/%+=-]*$/.test(word) ? word : `'${word}'`));
  const [before, after = ''] = FRAMES[name] ?? [name];
  return [before, ...quoted, after].join(' ').trim();
}

function spell({ option, arity }: Entry, value: string): Words[] {
  if (arity === 'flags') return [[option]];
  if (arity === 'pairs') return [[option, 'name', value]];
  const attached = [option.startsWith('--') ? `${option}=${value}` : option + value];
  return arity === 'optional' ? [[option], attached] : [attached, [option, value]];
}

function spellings({ name }: Subject, entry: Entry): Words[] {
  return entry.arity === 'flags'
    ? [[entry.option]]
    : valuesFor(name, entry.option).flatMap((value) => spell(entry, value));
}

/** One entry in each spelling, with good values, and with a file to read or to write as its value. */
export function alone(each: Subject, entry: Entry, operands: Words): string[] {
  const withFiles = entry.arity === 'flags' ? [] : ['.env', 'new'].map((file) => spell(entry, file).at(-1)!);
  return [...spellings(each, entry), ...withFiles].map((words) => commandOf(each, [...words, ...operands]));
}

function sample<T>(all: readonly T[], count: number): T[] {
  const { seed, numRuns } = seeded(count);
  if (all.length <= numRuns) return [...all];
  return fc.sample(fc.noBias(fc.nat(all.length - 1)), { seed, numRuns }).map((index) => all[index]);
}

/** Each entry with each other list of operands, up to `count` commands. */
export function withOperands(each: Subject, count: number): string[] {
  const all = operandsOf(each.name)
    .slice(1)
    .flatMap((operands) => each.entries.flatMap((entry) => alone(each, entry, operands)));
  return sample(all, count);
}

/** Options as the values of other options: `V harmful`, and `V option V harmful`, where a pass may drop the option. */
export function asValues(each: Subject, count: number): string[] {
  const takers = each.entries.filter(({ arity }) => arity !== 'flags').map(({ option }) => option);
  // A first pass may know options that the table does not.
  const options = [...each.entries.map(({ option }) => option), '--', '-q'];
  const direct = takers.flatMap((taker) => HARMFUL.map((harmful) => [taker, harmful]));
  const dropped = takers.flatMap((taker) => options.map((option) => [taker, option, taker, HARMFUL[0]]));
  const complete = (words: Words) =>
    [operandsOf(each.name)[0], ['.']].map((operands) => commandOf(each, [...words, ...operands]));
  return [...direct, ...sample(dropped, count)].flatMap(complete);
}

/** Ordered pairs of entries, up to `count`. Two short ones also stand in one word. */
export function pairs(each: Subject, count: number): string[] {
  const firsts = each.entries.map((entry) => spellings(each, entry)[0]);
  const operands = operandsOf(each.name)[each.name.startsWith('git') ? 1 : 0] ?? [];
  const all = firsts.flatMap((first) =>
    firsts.flatMap((second) => {
      const isCluster = /^-\w$/.test(first[0]) && /^-\w/.test(second[0]);
      return [[...first, ...second], ...(isCluster ? [[first[0] + second[0].slice(1), ...second.slice(1)]] : [])];
    }),
  );
  return sample(all, count).map((words) => commandOf(each, [...words, ...operands]));
}

/** Up to four entries in any spelling, in any order among the operands. */
export function mixtures(each: Subject, count: number): string[] {
  const options = [['--'], ...each.entries.flatMap((entry) => spellings(each, entry))];
  const placed = fc.array(fc.tuple(fc.constantFrom(...options), fc.nat(4)), { maxLength: 4 });
  return fc
    .sample(fc.noBias(fc.tuple(fc.constantFrom(...operandsOf(each.name)), placed)), seeded(count))
    .map(([operands, chosen]) => {
      const groups = chosen.reduce(
        (all, [words, position]) => all.toSpliced(position % (all.length + 1), 0, words),
        operands.map((word): Words => [word]),
      );
      return commandOf(each, groups.flat());
    });
}

/** All kinds of commands for one program. Their number grows with its table, and with `FUZZ_SCALE`. */
export function variations(each: Subject): string[] {
  // Programs that have one table, such as `grep` and `egrep`, share the work.
  const twins = ALL.filter(({ entries }) => isDeepStrictEqual(entries, each.entries)).length;
  const size = Math.ceil((each.entries.length + 1) / 2 / twins);
  return [...withOperands(each, size), ...asValues(each, 4 * size), ...pairs(each, size), ...mixtures(each, size)];
}

// What a proven command prints, for the few whose output is a list of names.
import { posix } from 'node:path';
import { useOf } from '../../file-uses.js';
import { under } from '../../paths.js';
import { has, type Arguments } from '../../shell/options.js';
import type { Access } from '../access.js';
import type { Explorer } from '../explorer.js';
import { changesOf } from '../git/earlier-changes.js';
import { strictParser, type Invocation } from '../program.js';
import { parseFind } from '../programs/find.js';
import { PROGRAMS } from '../programs/index.js';
import { sieveOf } from '../programs/ripgrep.js';
import { foundPaths } from './found-paths.js';

export interface Output {
  readonly lines: readonly string[];
  /** If not, any of the lines may be missing, and their order is open. */
  readonly exact: boolean;
  readonly separator: '\n' | '\0';
  /** At most one of the lines is printed. */
  readonly single?: boolean;
}

interface Run extends Invocation {
  /** What the proof says that it reads. */
  readonly read: readonly Access[];
  /** Absent where it is not piped. */
  readonly input: Output | undefined;
  readonly explorer: Explorer;
}

const someOf = (lines: readonly string[] | undefined, isNul = false): Output | undefined =>
  lines && { lines, exact: false, separator: isNul ? '\0' : '\n' };

/** The output of a command, or `undefined` if it cannot be told. */
export function outputOf(
  name: string,
  invocation: Invocation,
  input: Output | undefined,
  explorer: Explorer,
): Output | undefined {
  const program = PROGRAMS.get(name);
  const read = program?.reads(invocation);
  if (typeof read !== 'object') return undefined;
  const run = { ...invocation, read, input, explorer };
  if (name === 'find') return findOutput(run);
  if (name === 'git') return gitOutput(run);
  if (name === 'echo') return echoOutput(run);
  const parsed = strictParser(program!.options)(run.args);
  if (parsed === undefined) return undefined;
  if (name === 'ls') return parsed.late.length > 0 ? undefined : lsOutput(parsed, run);
  if (name === 'basename' || name === 'dirname') return pathOutput(name, parsed, run);
  if (/^(?:[ef]?grep|rg)$/.test(name) && has(parsed, '-l --files-with-matches --files'))
    return searchOutput(name, parsed, run);
  return filterOutput(name, parsed, run);
}

function hasOnly({ options }: Arguments, names: RegExp): boolean {
  return options.every(({ name }) => names.test(name));
}

function findOutput({ args, approximate, folder, explorer }: Run): Output | undefined {
  const parsed = parseFind(args)!;
  const uses = (name: string): boolean => parsed.terms.some((term) => term.name === name);
  if (approximate || ['-exec', '-ls', '-printf'].some(uses) || (uses('-print') && uses('-print0'))) return undefined;
  return someOf(foundPaths(parsed, folder, explorer), uses('-print0'));
}

/** These print names, and the broker runs them as they stand. */
const GIT_NAMES = /^(?:merge-base|rev-parse|rev-list|log|ls-files|ls-tree|diff|branch|symbolic-ref|describe)$/;

function gitOutput({ args, approximate, earlierGit, folder, facts }: Run): Output | undefined {
  const [subcommand = ''] = args;
  if (changesOf(earlierGit).length > 0) return undefined;
  if (approximate || !GIT_NAMES.test(subcommand) || (subcommand === 'diff' && !args.includes('--name-only')))
    return undefined;
  // It would write the index.
  if (args.some((arg) => arg.startsWith('--dirty'))) return undefined;
  const fields = facts.gitNames(folder, args);
  const isNul = args.includes('-z');
  if (fields === undefined || (!isNul && fields.length > 1)) return undefined;
  const lines = isNul ? fields : (fields[0]?.replace(/\n$/, '').split('\n') ?? []);
  // Other text of a log may depend on the time or on the language.
  if (/^(?:log|rev-list)$/.test(subcommand) && !lines.every((line) => /^[0-9a-f]{7,}$/.test(line))) return undefined;
  // The broker's `git diff` does not refresh the index, so it may also list a file that was only touched.
  return { lines, exact: subcommand !== 'diff', separator: isNul ? '\0' : '\n' };
}

function echoOutput({ args, approximate }: Run): Output | undefined {
  const isPlain =
    !approximate && args.length > 0 && !args[0]!.startsWith('-') && !args.some((arg) => arg.includes('\\'));
  return isPlain ? { lines: [args.join(' ')], exact: true, separator: '\n' } : undefined;
}

function pathOutput(name: 'basename' | 'dirname', { options, operands }: Arguments, run: Run): Output | undefined {
  const isPlain = options.length === 0 && operands.every((path) => !/^$|\/\/|\/$/.test(path));
  // A second operand of `basename` is a suffix to take off.
  if (!isPlain || operands.length !== 1 || run.approximate) return undefined;
  return { lines: [posix[name](operands[0]!)], exact: true, separator: '\n' };
}

function lsOutput(parsed: Arguments, { folder, facts, explorer }: Run): Output | undefined {
  if (!hasOnly(parsed, /^-[1Srdt]$/)) return undefined;
  const paths = parsed.operands.length > 0 ? parsed.operands : ['.'];
  const reals = paths.map((path) => facts.realPath(under(folder, path)));
  if (has(parsed, '-d') || reals.every((real) => real !== undefined && facts.kindOf(real) !== 'directory'))
    return someOf(paths);
  // With several operands, it prints a heading for each folder.
  const entries = paths.length === 1 ? explorer.list(reals[0]) : undefined;
  return someOf(entries?.map(({ name }) => name).filter((name) => !name.startsWith('.')));
}

const SEARCH_OPTIONS =
  /^-(?:[0EFIPRSegilrstvwx]|-(?:files(?:-with-matches)?|include|exclude(?:-dir)?|null|hidden|glob|type))$/;

/** `grep -l`, `rg -l` and `rg --files` print some of the files that they search. */
function searchOutput(
  name: string,
  parsed: Arguments,
  { read, piped, folder, facts, explorer }: Run,
): Output | undefined {
  if (piped || !hasOnly(parsed, SEARCH_OPTIONS)) return undefined;
  const onlyLists = has(parsed, '--files');
  // Where no path is given, `./` is left out.
  const isImplied = parsed.operands.length === (onlyLists || has(parsed, '-e') ? 0 : 1);
  const lines: string[] = [];
  for (const access of read) {
    const path = access.path === '/dev/stdin' && name === 'rg' ? '<stdin>' : access.path;
    const sieve = onlyLists ? sieveOf(parsed, facts) : access.sieve;
    const found = useOf('name', path, folder, explorer);
    if (!('place' in found) || path === '-') return undefined;
    if (sieve === undefined || facts.kindOf(found.place.real) !== 'directory') {
      lines.push(path);
      continue;
    }
    const prefix = isImplied ? '' : `${path.replace(/\/$/, '')}/`;
    const start = under(found.place.written, '').length;
    for (const place of explorer.search(found.place, sieve)) {
      if (place === undefined) return undefined;
      lines.push(prefix + place.written.slice(start));
    }
  }
  return someOf(lines, has(parsed, name === 'rg' ? '-0 --null' : '--null'));
}

/** The options with which a filter passes on some of its lines, unchanged. */
const FILTERS = new Map([
  ['head', /^-(?:n|\d+|-lines)$/],
  ['tail', /^-(?:n|\d+|-lines)$/],
  ['sort', /^-[Vfnru]$/],
  ['uniq', /^-[du]$/],
  ['grep', /^-[EFeivwx]$/],
]);

function filterOutput(name: string, parsed: Arguments, { read, input }: Run): Output | undefined {
  const options = FILTERS.get(name);
  const readsOnlyInput = read.every(({ path }) => path === '/dev/stdin');
  if (options === undefined || !hasOnly(parsed, options) || !readsOnlyInput || input?.separator !== '\n')
    return undefined;
  const [count, ...others] = parsed.options.map((option) => option.value ?? option.name.slice(1));
  const single = input.single || (/^(?:head|tail)$/.test(name) && count === '1' && others.length === 0);
  return { lines: input.lines, exact: false, separator: '\n', single };
}

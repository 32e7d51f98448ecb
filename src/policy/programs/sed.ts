import { beforeDashes, has, strictParser, valuesOf } from '../shell/options.js';
import { accesses, type Command, type Program, type Proven } from './program.js';
import { orInput } from './proof.js';

const OPTIONS = {
  flags: '-E -n -r -s -u -z --null-data --quiet --regexp-extended --separate --silent',
  values: '-e --expression',
};
const parse = strictParser({ ...OPTIONS, optional: '-i --in-place' });

export const sed: Program = {
  names: 'sed',
  variants: /^gsed$/,
  takes: 'files',
  spellings: 'i=in-place',
  mayRun: /(?:^|[\s;{\d$/])e(?:\s|$)/,
  proof: { options: OPTIONS, files: ({ args }) => filesOf(args) },
  reads: true,
  writes: /^(?:-[A-Za-z]*i|--i)/,
  readsUnnamed: mayDoMore,
  writesUnnamed: mayDoMore,
  touches: ({ args }) =>
    args.flatMap((arg) => accesses('any', /[wW] *([^\s;]+)$/.exec(arg.slice(-200))?.slice(1) ?? [])),
  examples: { 'sed -n 1p a': 'read a', 'sed -i.bak s/a/b/ a': 'write a, write a.bak', "sed 'w b' a": '?' },
};

function filesOf(args: readonly string[]): Proven {
  const parsed = parse(withSuffixAttached(args));
  const given = parsed ? valuesOf(parsed, '-e --expression') : [];
  // After an operand, `-e` is a script to GNU sed and a file to BSD sed.
  if (parsed === undefined || (given.length > 0 && parsed.late.length > 0)) return undefined;
  const files = parsed.operands.slice(given.length > 0 ? 0 : 1);
  if (!(given.length > 0 ? given : parsed.operands.slice(0, 1)).every(onlyFilters)) return 'script-does-more';
  if (!has(parsed, '-i --in-place')) return accesses('read', orInput(files));
  const suffixes = new Set(['', ...valuesOf(parsed, '-i --in-place')]);
  if (files.length === 0 || [...suffixes].some((suffix) => !/^[\w.~]*$/.test(suffix))) return undefined;
  // To BSD sed, the word after `-i SCRIPT` is the script, and a name such as `w/etc/x` would write there.
  if (files.length > 1 && /(?:^|[/;\d$])\s*w\s*[/.]/.test(files[0]!)) return 'script-does-more';
  const written = files.flatMap((file) => [...suffixes].map((suffix) => file + suffix));
  return accesses('write', [...written, ...args.filter((arg) => arg !== '' && suffixes.has(arg))]);
}

/** BSD sed takes the suffix of `-i` as the next word. To GNU sed such a word is no valid script, but may be a file. */
function withSuffixAttached(args: readonly string[]): readonly string[] {
  const at = beforeDashes(args).findIndex(
    (arg, index) => /^-[Enrsuz]*i$/.test(arg) && /^(?:\.\w+)?$/.test(args[index + 1] ?? '-'),
  );
  return at === -1 ? args : args.toSpliced(at, 2, args[at]! + args[at + 1]!);
}

/** Whether a script may name files of its own. Options that are not known are passed over. */
function mayDoMore({ words }: Command): boolean {
  const args = withSuffixAttached(words.slice(1).map(({ value }) => value));
  const scripts = args.flatMap((arg, index) => {
    const attached = /^(?:-[Enrsuz]*e|--expression=?)(.*)$/s.exec(arg)?.[1];
    return attached === '' ? (args[index + 1] ?? '') : (attached ?? []);
  });
  const all = scripts.length > 0 ? scripts : args.filter((arg) => !arg.startsWith('-')).slice(0, 1);
  return args.some((arg) => /^(?:-[Enrsuz]*f|--f(?:i|$))/.test(arg)) || !all.every(onlyFilters);
}

// A `]` that comes first does not close it.
const BRACKET = /\[(?:\^\]|\]|(?!\^?\]))(?:\[:[a-z]+:\]|[^[\]\n])*\]/y;
/** The text of `a`, `i` and `c` runs to the end of a line that does not end in a backslash. */
const ADDED_TEXT = /[aic](?:\\[^]|[^\\\n])+/y;

/** Accepts the commands that only turn input into output: nothing that reads, writes or runs. */
function onlyFilters(script: string): boolean {
  let position = 0;
  const take = (pattern: RegExp): boolean => {
    pattern.lastIndex = position;
    if (!pattern.test(script)) return false;
    position = pattern.lastIndex;
    return true;
  };
  /** Reads up to the next use of the character just taken. Inside a pattern's brackets that is an ordinary one. */
  const delimited = (isPattern: boolean): boolean => {
    const delimiter = script[position - 1];
    while (script[position] !== delimiter) {
      if (!take(isPattern && script[position] === '[' ? BRACKET : /\\.|[^\\\n]/y)) return false;
    }
    return take(/./y);
  };
  const address = (): boolean =>
    take(/\/|\\[|#@,%]/y) ? delimited(true) && take(/I?/y) : take(/(?:\$|[+~]?\d+(?:~\d+)?)?/y);
  const command = (): boolean => {
    if (take(/[pPdDgGhHnNxz=]|[lqQ] ?\d*|: *\w+|[btT] *\w*/y) || take(ADDED_TEXT)) return true;
    const isSubstitution = script[position] === 's';
    return take(/[sy][/|#@,:;!%~_]/y) && delimited(isSubstitution) && delimited(false) && take(/[gpiImM\d]*/y);
  };
  while (take(/[\s;}]*/y) && position < script.length) {
    if (!address() || (take(/ *, */y) && !address())) return false;
    take(/ *!? */y);
    if (!take(/\{/y) && !(command() && take(/ *(?:[;\n}]|$)/y))) return false;
  }
  return true;
}

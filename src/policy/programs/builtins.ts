// Shell builtins, and programs that print text or facts about the machine.
import { posix } from 'node:path';
import type { SafeOptions } from '../shell/options.js';
import { isLiteral, type Word } from '../shell/step.js';
import { accesses, type Program, type Proof, type Proven } from './program.js';
import { orInput, proven } from './proof.js';

/** A program that opens no file, given these options and operands of this shape. */
function fileless(options: SafeOptions, operand: RegExp): Proof {
  return proven(options, ({ operands }) => (operands.every((word) => operand.test(word)) ? [] : undefined));
}

/** A builtin whose words do not follow the usual syntax of options. `flags` lists those that it is known by. */
function builtin(files: (args: readonly string[], approximate: boolean) => Proven, flags = ''): Proof {
  return { options: { flags }, files: ({ args, approximate }) => files(args, approximate) };
}

const NONE = /^(?!)/;
const NUMBER = /^[\d.]+$/;
const PROGRAM_NAME = /^\w[\w.+-]*$/;

/** `-v` and `%n` set a variable, and zsh evaluates the argument of `%d`. */
const printf = builtin(([format = '-', ...values]) => {
  const conversions = format.replaceAll('%%', '').replace(/%-?[\d.]*[sbq]/g, '');
  const isNumeric =
    !conversions.replace(/%-?[\d.]*[difxo]/g, '').includes('%') && values.every((value) => NUMBER.test(value));
  if (format === '--') return values[0]?.replaceAll('%s', '').includes('%') ? undefined : [];
  return /^-v?$|^-v/.test(format) || (conversions.includes('%') && !isNumeric) ? undefined : [];
});

const TEST_OPERATOR = /^(?:-[defhLnrswxzao]|-(?:nt|ot|ef|eq|ne|lt|le|gt|ge)|[!()]|[!=]?=|\]\]?)$/;

/** Whatever is not an operator may be a file. */
const test = builtin((args, approximate) => {
  const operands = args.filter((arg) => !TEST_OPERATOR.test(arg));
  // zsh evaluates the operands of a comparison of numbers.
  const evaluatesText = args.some(
    (arg, index) =>
      /^-(?:eq|ne|lt|le|gt|ge)$/.test(arg) && (approximate || !NUMBER.test(`${args[index - 1]}${args[index + 1]}`)),
  );
  return evaluatesText || operands.some((arg) => arg.startsWith('-')) ? undefined : accesses('list', operands);
}, '-L -d -e -f -h -n -r -s -w -x -z');

/** `-n "$a"` and `"$a" = "$b"`: with so few words, their number says which one is the operator. */
function comparesText(all: readonly Word[]): boolean {
  const words = all.at(-1)?.source === ']' ? all.slice(0, -1) : all;
  const operator = words.at(-2)?.source ?? '';
  const isPlain = words.length === 2 ? /^-[nz]$/.test(operator) : words.length === 3 && /^[!=]?=$/.test(operator);
  return isPlain && words.every((word) => isLiteral(word) || word.unknown === 'output');
}

/** With a literal format that holds no other conversion than `%s`. */
function formatsText([format]: readonly Word[]): boolean {
  return format !== undefined && isLiteral(format) && !/^-|%/.test(format.value.replace(/%%|%-?[\d.]*s/g, ''));
}

/** Only the options that stop a script at an error. With no argument it prints the environment. */
const STOPS_AT_ERROR = /^(?:-[eu]+ |-[eu]*o pipefail )+$/;

const echo: Proof = {
  ...builtin(() => []),
  takesText: () => true,
  prints: ({ args, approximate }) => {
    const isPlain = !approximate && /^[^-\\][^\\]*$/.test(args.join(' '));
    return isPlain ? { lines: [args.join(' ')], exact: true, separator: '\n' } : undefined;
  },
};

function pathPart(name: 'basename' | 'dirname', options: SafeOptions): Proof {
  // A second operand of `basename` is a suffix to take off.
  const prints: Proof['prints'] = ({ args: [path = '', ...more], approximate }) => {
    const isPlain = more.length === 0 && !approximate && !/^$|^-|\/\/|\/$/.test(path);
    return isPlain ? { lines: [posix[name](path)], exact: true, separator: '\n' } : undefined;
  };
  return { ...fileless(options, /^/), takesText: () => true, prints };
}

const PROOFS: Readonly<Record<string, Proof>> = {
  echo,
  'true false :': builtin(() => []),
  printf: { ...printf, takesText: formatsText },
  set: builtin((args) => (STOPS_AT_ERROR.test(`${args.join(' ')} `) ? [] : undefined), '-e -u'),
  test: { ...test, takesText: (words) => words.at(-1)?.source !== ']' && comparesText(words) },
  '[': { ...test, takesText: comparesText },
  '[[': test,

  cd: builtin((args) => (args.length === 1 && /^[^-+]/.test(args[0]!) ? accesses('list', args) : undefined)),
  exit: fileless({}, /^\d+$/),
  basename: pathPart('basename', { flags: '-a', values: '-s' }),
  dirname: pathPart('dirname', {}),
  tr: proven({ flags: '-C -c -d -s -t --delete --squeeze-repeats' }, () => accesses('read', orInput([]))),
  seq: fileless({ flags: '-w', values: '-s' }, NUMBER),
  sleep: fileless({}, /^[\d.]+s?$/),
  date: fileless(
    { flags: '-R -u --utc', values: '-d --date', optional: '-I --iso-8601', attached: '-v --rfc-3339' },
    /^\+/,
  ),
  uname: fileless({ flags: '-a -m -n -o -p -r -s -v' }, NONE),
  'hostname whoami': fileless({}, NONE),
  id: fileless({ flags: '-G -g -n -u' }, NONE),
  nproc: fileless({ flags: '--all' }, NONE),
  which: fileless({ flags: '-a' }, PROGRAM_NAME),
  type: fileless({ flags: '-P -a -p -t' }, PROGRAM_NAME),
};

/** `command -v NAME` only looks a name up. */
export const lookUp: Proof = builtin(
  ([option, ...names]) =>
    /^-[vV]$/.test(option ?? '') && names.every((name) => PROGRAM_NAME.test(name)) ? [] : undefined,
  '-V -v',
);

export const builtins: Program[] = [
  ...Object.entries(PROOFS).map(([names, proof]): Program => ({ names, takes: 'text', proof })),
  {
    names: 'pwd',
    takes: 'text',
    proof: fileless({ flags: '-L -P' }, NONE),
    constant: (args, folder) => (args.length === 0 ? folder : undefined),
    examples: { 'cat "$(pwd)/a"': 'nothing; read a' },
  },
  { names: 'export', takes: 'variables', subcommands: true },
  { names: 'declare typeset readonly local', takes: 'variables', risks: { 'sets-tool-variable': true } },
];

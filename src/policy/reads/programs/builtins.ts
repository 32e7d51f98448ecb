import { isLiteral, type Word } from '../../shell/step.js';
import { accesses, orInput } from '../access.js';
import { program, type Program, type Reads, type SafeOptions } from '../program.js';

/** A program that opens no file, given these options and operands of this shape. */
function fileless(options: SafeOptions, operand: RegExp): Program {
  return program(options, ({ operands }) => (operands.every((word) => operand.test(word)) ? [] : undefined));
}

/** A builtin whose words do not follow the usual syntax of options. `flags` lists those that it is known by. */
function builtin(reads: (args: readonly string[], approximate: boolean) => Reads, flags = ''): Program {
  return { options: { flags }, reads: ({ args, approximate }) => reads(args, approximate) };
}

const NONE = /^(?!)/;
const ANY = /^/;
const NUMBER = /^[\d.]+$/;
const PROGRAM_NAME = /^\w[\w.+-]*$/;

/** `-v` and `%n` set a variable, and zsh evaluates the argument of `%d`. */
const printf = builtin(([format = '-', ...values]) => {
  const conversions = format.replaceAll('%%', '').replace(/%-?[\d.]*[sbq]/g, '');
  const isNumeric =
    !conversions.replace(/%-?[\d.]*[difxo]/g, '').includes('%') && values.every((value) => NUMBER.test(value));
  if (format === '--') return printfAfterDashes(values);
  return /^-v?$|^-v/.test(format) || (conversions.includes('%') && !isNumeric) ? undefined : [];
});

function printfAfterDashes([format = '']: readonly string[]): [] | undefined {
  return format.replaceAll('%s', '').includes('%') ? undefined : [];
}

const TEST_OPERATOR = /^(?:-[defhLnrswxzao]|-(?:nt|ot|ef|eq|ne|lt|le|gt|ge)|[!()]|[!=]?=|\]\]?)$/;

/** Whatever is not an operator may be a file. */
const test = builtin((args, approximate) => {
  const operands = args.filter((arg) => !TEST_OPERATOR.test(arg));
  // zsh evaluates the operands of a comparison of numbers.
  const evaluatesText = args.some(
    (arg, index) =>
      /^-(?:eq|ne|lt|le|gt|ge)$/.test(arg) && (approximate || !NUMBER.test(`${args[index - 1]}${args[index + 1]}`)),
  );
  return evaluatesText || operands.some((arg) => arg.startsWith('-')) ? undefined : accesses('name', operands);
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

const always = (): boolean => true;

/** Only the options that stop a script at an error. With no argument it prints the environment. */
const set = builtin(
  (args) => (/^(?:-[eu]+ |-[eu]*o pipefail )+$/.test(`${args.join(' ')} `) ? [] : undefined),
  '-e -u',
);

const ignoresArguments = builtin(() => []);

/** Shell builtins, and programs that print text or facts about the machine. */
export const TEXT_PROGRAMS: Readonly<Record<string, Program>> = {
  echo: { ...ignoresArguments, takesText: always },
  true: ignoresArguments,
  false: ignoresArguments,
  ':': ignoresArguments,
  printf: { ...printf, takesText: formatsText },
  set,
  test: { ...test, takesText: (words) => words.at(-1)?.source !== ']' && comparesText(words) },
  '[': { ...test, takesText: comparesText },
  '[[': test,

  cd: builtin((args) => (args.length === 1 && /^[^-+]/.test(args[0]!) ? accesses('name', args) : undefined)),
  exit: fileless({}, /^\d+$/),
  pwd: fileless({ flags: '-L -P' }, NONE),
  basename: { ...fileless({ flags: '-a', values: '-s' }, ANY), takesText: always },
  dirname: { ...fileless({}, ANY), takesText: always },
  tr: program({ flags: '-C -c -d -s -t --delete --squeeze-repeats' }, () => accesses('content', orInput([]))),
  seq: fileless({ flags: '-w', values: '-s' }, NUMBER),
  sleep: fileless({}, /^[\d.]+s?$/),
  date: fileless(
    { flags: '-R -u --utc', values: '-d --date', optional: '-I --iso-8601', attached: '-v --rfc-3339' },
    /^\+/,
  ),
  uname: fileless({ flags: '-a -m -n -o -p -r -s -v' }, NONE),
  hostname: fileless({}, NONE),
  whoami: fileless({}, NONE),
  id: fileless({ flags: '-G -g -n -u' }, NONE),
  nproc: fileless({ flags: '--all' }, NONE),
  which: fileless({ flags: '-a' }, PROGRAM_NAME),
  type: fileless({ flags: '-P -a -p -t' }, PROGRAM_NAME),
  command: builtin(
    ([option, ...names]) =>
      /^-[vV]$/.test(option ?? '') && names.every((name) => PROGRAM_NAME.test(name)) ? [] : undefined,
    '-V -v',
  ),
};

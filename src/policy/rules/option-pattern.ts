import { GivenOptions, isOption, spellOptions, type Syntax } from '../programs/given-options.js';
import { programOf } from '../programs/index.js';
import { baseName, type Word } from '../shell/step.js';
import { matchesPieces, matchesWildcard } from '../wildcard.js';

/** A restriction that names options, such as `rm -rf *`. It hits them in any order, place and spelling. */
export interface OptionPattern {
  /** The words before the first option, the program and its subcommands, with ` *` after them. Split at each `*`. */
  readonly head: readonly string[];
  readonly options: readonly string[];
  /** The other words, less each `*` that stands alone. */
  readonly operands: readonly string[];
  /** How many operands the command may have, its subcommands included. With a `*` there is no bound. */
  readonly maxOperands: number;
}

/** `words` have no quotes. */
export function parseOptionPattern(words: readonly string[]): OptionPattern | undefined {
  const isNamed = (word: string): boolean => word === '--' || isOption(word.replace(/^\*/, ''));
  const first = words.findIndex(isNamed);
  if (first < 1) return undefined;
  const rest = words.slice(first).filter((word) => word !== '*' && word !== '--');
  const named = rest.filter(isNamed).map((word) => word.replace(/^\*/, ''));
  // Beside other options `--` adds nothing, but in `git checkout -- *` it is the point.
  const options = named.length > 0 ? named : ['--'];
  const values = options.flatMap((option) => /=(.+)/s.exec(option)?.[1] ?? []);
  const head = words.slice(0, first).join(' ').replace(/ \*$/, '');
  const operands = [...rest.filter((word) => !isNamed(word)), ...values];
  return {
    head: `${head} *`.split('*'),
    options,
    operands,
    maxOperands: words.some((word) => word.includes('*')) ? Infinity : head.split(' ').length - 1 + operands.length,
  };
}

/** A command as option patterns see it. It is read once, however many rules there are. */
export interface OptionForm {
  readonly syntax: Syntax;
  readonly args: readonly string[];
  /** The program and its other words that are not options, with a space after each. */
  readonly plain: string;
  readonly given: GivenOptions;
  /** The operands, and the values that are attached to options, as in `--request=POST` and `-XPOST`. */
  readonly values: readonly string[];
  /** A computed word could turn out to be an option. */
  readonly mayHaveMore: boolean;
}

export function optionFormOf([first, ...words]: readonly Word[]): OptionForm {
  const program = first === undefined ? '' : baseName(first);
  const args = words.map(({ value }) => value);
  const syntax = programOf(program);
  const given = new GivenOptions(args, syntax, args[0] ?? '');
  const attached = args.filter(isOption).map((arg) => arg.slice(arg.startsWith('--') ? arg.indexOf('=') + 1 : 2));
  return {
    syntax,
    args,
    given,
    plain: `${[program, ...args.filter((arg) => !isOption(arg))].join(' ')} `,
    values: [...given.operands, ...attached],
    mayHaveMore: words.some((word, index) => mayBeOption(word, args[index - 1])),
  };
}

/** Whether a command has all that the pattern names; `maybe` if its computed words could supply the rest. */
export function matchOptions(pattern: OptionPattern, form: OptionForm): 'yes' | 'maybe' | 'no' {
  const { plain, given, values, mayHaveMore } = form;
  if (!matchesPieces(pattern.head, plain)) return 'no';
  const hasAll =
    pattern.options.every((option) => isGiven(option, form)) &&
    pattern.operands.every((operand) => values.some((value) => matchesWildcard(operand, value))) &&
    given.operands.length <= pattern.maxOperands;
  if (hasAll) return 'yes';
  return mayHaveMore ? 'maybe' : 'no';
}

function isGiven(option: string, { syntax, args, given }: OptionForm): boolean {
  if (option === '--') return args.includes(option);
  if (given.names.length === 0) return false;
  return option.includes('*') && (option.startsWith('--') || !/^-\w+\*$/.test(option))
    ? given.names.some((name) => matchesWildcard(option.split('=', 1)[0]!, name))
    : spellOptions(option.replace(/\*$/, ''), syntax, args[0]).every((name) => given.has(name));
}

function mayBeOption({ value, unknown }: Word, previous = ''): boolean {
  return unknown !== undefined && /^[-$`{]/.test(value) && !/^(?:-[a-z]*m|--(?:message|title|body)?)$/.test(previous);
}

import { GivenOptions, isOption, spellOptions } from '../shell/given-options.js';
import { baseName, type Word } from '../shell/step.js';
import { matchesWildcard } from '../wildcard.js';

/** A restriction that names options, such as `rm -rf *`. It hits them in any order, place and spelling. */
export interface OptionPattern {
  /** The words before the first option: the program and its subcommands. */
  readonly head: string;
  readonly options: readonly string[];
  /** The other words, less each `*` that stands alone. */
  readonly operands: readonly string[];
  /** It has a `*`, so the command may have more operands. */
  readonly isOpen: boolean;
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
  return {
    head: words.slice(0, first).join(' ').replace(/ \*$/, ''),
    options,
    operands: [...rest.filter((word) => !isNamed(word)), ...values],
    isOpen: words.some((word) => word.includes('*')),
  };
}

/** Whether a command has all that the pattern names; `maybe` if its computed words could supply the rest. */
export function matchOptions(pattern: OptionPattern, [first, ...words]: readonly Word[]): 'yes' | 'maybe' | 'no' {
  if (first === undefined) return 'no';
  const program = baseName(first);
  const args = words.map(({ value }) => value);
  const plain = [program, ...args.filter((arg) => !isOption(arg))].join(' ');
  if (!matchesWildcard(`${pattern.head} *`, `${plain} `)) return 'no';

  const subcommand = args[0] ?? '';
  const given = new GivenOptions(args, program, subcommand);
  const isGiven = (option: string): boolean =>
    option.includes('*') && (option.startsWith('--') || !/^-\w+\*$/.test(option))
      ? given.names.some((name) => matchesWildcard(option.split('=', 1)[0]!, name))
      : spellOptions(option.replace(/\*$/, ''), program, subcommand).every((name) => given.has(name));
  // A value may be attached, as in `--request=POST` and `-XPOST`.
  const attached = args.filter(isOption).map((arg) => arg.slice(arg.startsWith('--') ? arg.indexOf('=') + 1 : 2));
  const values = [...given.operands, ...attached];
  const expected = pattern.head.split(' ').length - 1 + pattern.operands.length;
  const hasOperands =
    pattern.operands.every((operand) => values.some((value) => matchesWildcard(operand, value))) &&
    (pattern.isOpen || given.operands.length <= expected);
  if (hasOperands && pattern.options.every((option) => (option === '--' ? args.includes(option) : isGiven(option))))
    return 'yes';
  return words.some((word, index) => mayBeOption(word, args[index - 1])) ? 'maybe' : 'no';
}

function mayBeOption({ value, unknown }: Word, previous = ''): boolean {
  return unknown !== undefined && /^[-$`{]/.test(value) && !/^(?:-[a-z]*m|--(?:message|title|body)?)$/.test(previous);
}

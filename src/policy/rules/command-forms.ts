import type { Syntax } from '../programs/given-options.js';
import { programOf } from '../programs/index.js';
import { baseName, isLiteral, literal, type CommandStep, type Word } from '../shell/step.js';
import { matchesPieces } from '../wildcard.js';
import { patternMatches, squeeze, type CommandPattern } from './command-pattern.js';
import { matchOptions, type OptionForm, optionFormOf } from './option-pattern.js';

/** The ways in which deny and ask rules read one command. */
interface RestrictionForms {
  readonly texts: readonly string[];
  /** The command's words, and the same without the options that may stand before a subcommand. */
  readonly lists: readonly OptionForm[];
  /** The known beginning of each text that goes on with something computed. */
  readonly openings: readonly string[];
}

const MAX_FORMS = 24;

export function restrictionForms({ assignments, words }: CommandStep): RestrictionForms {
  const texts = [[...assignments, ...words], words].flatMap((list) => [textOf(list, 'source'), textOf(list, 'value')]);
  // Claude Code saves a rule with its parentheses escaped, and such a rule may have been copied as it is.
  texts.push(textOf(words, 'source').replace(/[\\()]/g, '\\$&'));
  const [first, ...args] = words;
  if (first === undefined) return { texts, lists: [], openings: [] };
  const name = baseName(first);
  const program: Word = { ...first, value: name };

  // Options may stand before the subcommand, and before its own subcommand: `docker -H x compose -f y down`.
  const lists = [words];
  const syntax = programOf(name);
  // A subcommand may also be a program of its own, as `git-push` and `docker-compose` are.
  const [, main, own] = (syntax.subcommands && /^(\w+)-(.+)/.exec(name)) ?? [];
  if (main !== undefined) lists.push([literal(main), literal(own!), ...args]);
  for (const start of startsPastOptions(args, 0, syntax)) {
    // A program whose own options are known takes no more of them after its subcommand.
    const seconds = syntax.takesValue ? [start + 1] : startsPastOptions(args, start + 1, {});
    for (const second of seconds) lists.push([program, ...args.slice(start, start + 1), ...args.slice(second)]);
    if (lists.length > MAX_FORMS) break;
  }
  // The rest is not looked at, so anything may follow the program's name.
  const cut = lists.length > MAX_FORMS ? [`${name} `] : [];
  lists.push(...lists.flatMap((list) => withUsualSubcommand(list, syntax)));
  const openings = lists.flatMap((list) => {
    const end = list.findIndex((word) => !isLiteral(word));
    return end === -1 ? [] : [`${textOf(list.slice(0, end), 'value')} `];
  });
  return {
    texts: [...new Set([...texts, ...lists.map((list) => textOf(list, 'value'))])],
    lists: lists.map(optionFormOf),
    openings: [...cut, ...openings],
  };
}

function withUsualSubcommand([program, ...args]: readonly Word[], { synonyms = {} }: Syntax): (readonly Word[])[] {
  return Object.entries(synonyms).flatMap(([usual, pattern]) => {
    const length = pattern.exec(textOf(args.slice(0, 2), 'value'))?.[0].split(' ').length;
    return length === undefined ? [] : [[program!, literal(usual), ...args.slice(length)]];
  });
}

/** `from`, and each place after it where the options may end. */
function startsPastOptions(args: readonly Word[], from: number, { takesValue }: Syntax): number[] {
  const starts = [from];
  // Whether this word is the value of the option before it. `undefined` if it may be.
  let isValue: boolean | undefined = false;
  for (let index = from; index < args.length && starts.length <= MAX_FORMS; index++) {
    const word = args[index]!;
    const isOption = /^[-+]/.test(word.value);
    if (index > from && (!isLiteral(word) || !(isOption || isValue))) starts.push(index);
    if (!isOption && isValue === false) break;
    if (!isOption || isValue) isValue = false;
    else if (takesValue && isValue === false) isValue = takesValue(word.value);
    else isValue = word.value.includes('=') ? false : undefined;
  }
  return starts;
}

function textOf(words: readonly Word[], field: 'source' | 'value'): string {
  return words.map((word) => word[field]).join(' ');
}

export function patternHits(pattern: CommandPattern, { texts, lists }: RestrictionForms): boolean {
  const { unquoted, options } = pattern;
  return (
    texts.some((text) => patternMatches(pattern, text) || (unquoted !== undefined && patternMatches(unquoted, text))) ||
    (options !== undefined && lists.some((form) => matchOptions(options, form) === 'yes'))
  );
}

/** Whether the computed words could turn out to be a match. */
export function patternMayHit({ pieces, options }: CommandPattern, { lists, openings }: RestrictionForms): boolean {
  if (options && lists.some((form) => form.mayHaveMore && matchOptions(options, form) === 'maybe')) return true;
  const head = pieces[0]!;
  return openings.some(
    (opening) => head.startsWith(opening) || (pieces.length > 1 ? opening.startsWith(head) : opening === `${head} `),
  );
}

/** For a pattern that spans commands: whether it occurs in the text, however the operators are spaced. */
export function compoundHits({ pieces }: CommandPattern, command: string): boolean {
  const tight = (text: string): string => text.replace(/ ?([|;&<>]) ?/g, '$1');
  return matchesPieces(['', ...pieces.map(tight), ''], tight(squeeze(command)));
}

/** Whether a command would hit a pattern such as `git push *` if its first word stood for that program. */
export function hitsAsProgram(pattern: CommandPattern, step: CommandStep): boolean {
  const [program = '', next] = pattern.pieces[0]!.trim().split(' ');
  // Otherwise `Bash(curl *)` would put every variable in doubt.
  if (next === undefined || pattern.compound) return false;
  return patternHits(pattern, restrictionForms({ ...step, words: [literal(program), ...step.words.slice(1)] }));
}

/** Whether a pattern is for the program of this name. */
export function namesProgram({ pieces }: CommandPattern, name: string): boolean {
  const [first = '', ...more] = pieces[0]!.split(' ');
  const program = baseName(literal(first));
  if (program === '') return false;
  const isWhole = more.length > 0 || pieces.length === 1;
  return isWhole ? name === program || name.startsWith(`${program}-`) : name.startsWith(program);
}

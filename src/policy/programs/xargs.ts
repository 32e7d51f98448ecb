import type { Launch } from '../shell/context.js';
import { has, named, valuesOf, type Arguments } from '../shell/options.js';
import { isLiteral, literal, type CommandStep, type Source, type Word } from '../shell/step.js';
import type { Program } from './program.js';
import { optionsOf, wrapped } from './wrappers.js';

const XARGS = {
  flags: '-0 -r -t -p -x -o --null --no-run-if-empty --verbose',
  values: '-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars',
  optional: '-i -e -l --replace --max-lines',
};

/** The options of `xargs` that only say how its input is cut up and handed out. */
export const PLAIN_XARGS = {
  flags: '-0 -r --no-run-if-empty --null',
  values: '-I -L -P -d -n --delimiter --max-args --max-procs',
};

export const xargs: Program = {
  names: 'xargs',
  starts,
  examples: { 'ls src/*.ts | xargs cat': 'list src; nothing; read src/a.ts' },
};

function starts(words: readonly Word[], feed: readonly CommandStep[]): Launch | undefined {
  const parsed = optionsOf(words, XARGS);
  // With no program, it runs `echo`.
  const launch = wrapped(parsed?.operands.length === 0 ? [...words, literal('echo')] : words, XARGS);
  if (launch?.commands === undefined || parsed === undefined) return launch;
  const marks = valuesOf(parsed, '-I -J -i --replace').map((mark) => mark || '{}');
  const source = xargsSource(parsed, feed);
  const commands = launch.commands.map(({ words: inner, offset }) => ({
    words: marks.length > 0 ? fillIn(inner, marks, source) : [...inner, ...fillIn([literal('{}')], ['{}'], source)],
    offset,
  }));
  return { ...launch, commands, readsInput: true, harmless: source !== undefined };
}

/** Makes each word with a mark unknown, and says where its text comes from if that is sure. */
export function fillIn(words: readonly Word[], marks: readonly string[], source: Source | undefined): Word[] {
  // A glob or a variable could bring in a further mark.
  const isSure = source !== undefined && marks.length === 1 && words.every(isLiteral);
  return words.map((word) => {
    if (!marks.some((mark) => word.value.includes(mark))) return word;
    const [before = '', after = '', ...more] = word.value.split(marks[0]!);
    const computed =
      isSure && more.length === 0 ? ({ fragments: [before, source, after], splitting: 'none' } as const) : undefined;
    return { ...word, unknown: 'anything', computed };
  });
}

/** What `xargs` makes of its input, or `undefined` if it has an option that does more or that versions read differently. */
function xargsSource(parsed: Arguments, pipeline: readonly CommandStep[]): Source | undefined {
  const delimiters = valuesOf(parsed, '-d --delimiter');
  const isPlain =
    named(parsed, `${PLAIN_XARGS.flags} ${PLAIN_XARGS.values}`).length === parsed.options.length &&
    parsed.options.every(({ value }) => value === undefined || /^[^-]/.test(value)) &&
    delimiters.every((delimiter) => delimiter === '\\n' || delimiter === '\n') &&
    // Of the options in each of these groups, the last one cancels the others.
    named(parsed, '-I -L -n --max-args').length <= 1 &&
    named(parsed, '-0 --null -d --delimiter').length <= 1;
  const several = !has(parsed, '-I');
  const separator = has(parsed, '-0 --null') ? '\0' : several && delimiters.length === 0 ? 'blank' : '\n';
  return isPlain ? { kind: 'line', pipeline, separator, several } : undefined;
}

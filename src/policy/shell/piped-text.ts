import { baseName, type CommandStep, type Word } from './step.js';

const ECHO_OPTION = /^-[neE]+$/;

/**
 * The text that the earlier commands of a pipeline spell out, as in `echo 'git push' | at now`. A filter may change it
 * on its way, so it can only raise doubt.
 */
export function pipedText(earlier: readonly CommandStep[]): Word | undefined {
  const texts = earlier.flatMap(({ words: [program, ...args], input }) => {
    if (program === undefined || !/^(?:echo|printf|yes)$/.test(baseName(program))) return input ? [input.value] : [];
    const words = args.map(({ value }) => value).filter((value) => !ECHO_OPTION.test(value));
    return [words.join(' ').replaceAll('%s', '').replaceAll('\\n', '\n')];
  });
  const text = texts.join('\n');
  return text === '' ? undefined : { source: text, value: text, unknown: 'anything' };
}

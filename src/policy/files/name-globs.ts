import { matchesPieces } from '../wildcard.js';

export type NameTest = (name: string) => boolean;

const PLAIN = /^[\w.*@+-]+$/;

/** Whether one of a filter's globs may match an entry of this name. A glob that is not understood may. */
export function mayMatch(globs: readonly string[]): NameTest {
  const choices = globs.flatMap((glob) => {
    const [, before = glob, listed = '', after = ''] = /^([^{}]*)\{([^{}/]*)\}([^{}]*)$/.exec(glob) ?? [];
    return listed.split(',').map((choice) => before + choice + after);
  });
  const names = choices.map((choice) => choice.replace(/\/$/, '').split('/').at(-1)!.toLowerCase());
  if (choices.some((choice) => /[{}[\\]/.test(choice)) || !names.every((name) => PLAIN.test(name))) return () => true;
  const matches = mustMatch(names);
  return (name) => matches(name.toLowerCase());
}

/** Whether one is sure to. Most globs are a whole name or `*.ending`, and those are looked up at once. */
export function mustMatch(globs: readonly string[]): NameTest {
  const names = new Set<string>();
  const endings = new Set<string>();
  const others: string[][] = [];
  for (const glob of globs.filter((each) => PLAIN.test(each))) {
    if (!glob.includes('*')) names.add(glob);
    else if (/^\*\.[^.*]*$/.test(glob)) endings.add(glob.slice(1));
    else others.push(glob.split('*'));
  }
  return (name) =>
    (names.size > 0 && names.has(name)) ||
    (endings.size > 0 && endings.has(name.slice(name.lastIndexOf('.')))) ||
    others.some((pieces) => matchesPieces(pieces, name));
}

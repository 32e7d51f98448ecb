import { posix } from 'node:path';
import type { Facts } from '../facts.js';
import { wordsOf } from '../shell/options.js';
import type { Proof } from './proof.js';

/** Files of a project, and the text in them that makes a tool run or fetch another version of itself. */
type Redirects = Readonly<Record<string, RegExp>>;

export const ANYTHING = /./;

/** The proof for a tool that is only known to be harmless when one of these words asks for its version. */
export function printsVersion(words: string, redirects: Redirects = {}): Proof {
  const asksForVersion = ({ length, 0: word }: readonly string[]): boolean =>
    length === 1 && wordsOf(words).includes(word!);
  return {
    options: { flags: words },
    applies: ([, ...args]) => asksForVersion(args.map(({ value }) => value)),
    files: ({ args, folder, facts }) => {
      if (!asksForVersion(args)) return undefined;
      return isRedirected(redirects, facts.realPath(folder) ?? folder, facts) ? 'version-chosen' : [];
    },
  };
}

function isRedirected(redirects: Redirects, folder: string, facts: Facts): boolean {
  const isHere = Object.entries(redirects).some(([name, pattern]) => {
    const text = facts.readText(posix.join(folder, name));
    // An escape could spell the same key in another way.
    return text === undefined || pattern.test(text) || /\\u00[4-7]/.test(text);
  });
  return isHere || (folder !== '/' && isRedirected(redirects, posix.dirname(folder), facts));
}

import { posix } from 'node:path';
import type { Facts } from '../facts.js';
import { wordsOf } from '../shell/options.js';
import type { Program, Proof } from './program.js';

/** The proof for a tool that is only known to be harmless when it is asked for its version. */
export function versionProof({ version = '', versionFiles = {} }: Program): Proof {
  const isRedirected = (folder: string, facts: Facts): boolean =>
    Object.entries(versionFiles).some(([name, pattern]) => {
      const text = facts.readText(posix.join(folder, name));
      // An escape could spell the same key in another way.
      return text === undefined || pattern.test(text) || /\\u00[4-7]/.test(text);
    }) ||
    (folder !== '/' && isRedirected(posix.dirname(folder), facts));
  return {
    options: { flags: version },
    applies: (words) => words.length === 2 && wordsOf(version).includes(words[1]!.value),
    files: ({ folder, facts }) => (isRedirected(facts.realPath(folder) ?? folder, facts) ? 'version-chosen' : []),
  };
}

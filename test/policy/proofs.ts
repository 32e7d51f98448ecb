import { PROGRAMS } from '../../src/policy/programs/index.js';
import { wordsOf } from '../../src/policy/shell/options.js';

const CHANGES_FILES = /^(?:mkdir|rmdir|touch|tee|rm|cp|mv|chmod)$/;
const all = PROGRAMS.flatMap(({ names, proof }) => (proof ? wordsOf(names).map((name) => [name, proof] as const) : []));
const isVersioned = ([name, { applies }]: (typeof all)[number]) => applies !== undefined && name !== 'git';

/** The proofs of the programs that are there to read or to print, by name. */
export const READERS = new Map(all.filter((each) => !isVersioned(each) && !CHANGES_FILES.test(each[0])));
/** Those of the tools that are only known to print their version. */
export const VERSIONED = new Map(all.filter(isVersioned));

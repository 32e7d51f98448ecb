import { PROGRAMS } from '../../src/policy/programs/index.js';
import { versionProof } from '../../src/policy/programs/version.js';
import { wordsOf } from '../../src/policy/shell/options.js';

const CHANGES_FILES = /^(?:mkdir|rmdir|touch|tee|rm|cp|mv|chmod)$/;
const named = PROGRAMS.flatMap((program) => wordsOf(program.names).map((name) => ({ name, program })));

/** The proofs of the programs that are there to read or to print, by name. */
export const READERS = new Map(
  named.flatMap(({ name, program: { proof } }) => (proof && !CHANGES_FILES.test(name) ? [[name, proof]] : [])),
);
/** Those of the tools that are only known to print their version. */
export const VERSIONED = new Map(
  named.flatMap(({ name, program }) => (program.version ? [[name, versionProof(program)]] : [])),
);

import { wordsOf } from '../shell/options.js';
import { systemName, type Word } from '../shell/step.js';
import { archivers } from './archivers.js';
import { awk } from './awk.js';
import { builtins } from './builtins.js';
import { cloud } from './cloud.js';
import { copiers } from './copy.js';
import { coreutils } from './coreutils.js';
import { docker } from './docker.js';
import { fd } from './fd.js';
import { fileWriters } from './file-writers.js';
import { find } from './find.js';
import { git } from './git/index.js';
import { github } from './github/index.js';
import { go } from './go.js';
import { grep } from './grep.js';
import { interpreters } from './interpreters.js';
import { jq } from './jq.js';
import { network } from './network.js';
import { node } from './node.js';
import type { Program, Proof } from './program.js';
import { python } from './python.js';
import { ripgrep } from './ripgrep.js';
import { rm } from './rm.js';
import { rust } from './rust.js';
import { sed } from './sed.js';
import { shells } from './shells.js';
import { system } from './system.js';
import { taskRunners } from './task-runners.js';
import { versionProof } from './version.js';
import { wrappers } from './wrappers.js';
import { xargs } from './xargs.js';
import { yq } from './yq.js';

export const PROGRAMS: readonly Program[] = [
  [builtins, shells, wrappers, xargs, system],
  [coreutils, awk, fd, find, grep, jq, ripgrep, sed, yq],
  [archivers, copiers, fileWriters, rm],
  [go, interpreters, node, python, rust, taskRunners],
  [cloud, docker, git, github, network],
].flat(2);

const UNKNOWN: Program = { names: '' };
const BY_NAME = new Map(PROGRAMS.flatMap((program) => wordsOf(program.names).map((name) => [name, program] as const)));
const WITH_VARIANTS = PROGRAMS.filter(({ variants }) => variants);

/** The program that may go by this name, wherever it lies. Good for caution, never for approval. */
export function programOf(name: string): Program {
  return BY_NAME.get(name) ?? WITH_VARIANTS.find(({ variants }) => variants!.test(name)) ?? UNKNOWN;
}

/** A proof holds only for the program that the shell finds by itself, or in a system folder. */
export function proofOf(word: Word): Proof | undefined {
  const program = BY_NAME.get(systemName(word));
  return program?.version ? versionProof(program) : program?.proof;
}

/** Whether a name is one of the broker's own words, and so may be logged. */
export function isListed(name: string): boolean {
  return BY_NAME.has(name);
}

export function isKnown(program: Program): boolean {
  return program !== UNKNOWN;
}

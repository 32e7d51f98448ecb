import { git } from '../git/git.js';
import type { Program } from '../program.js';
import { awk } from './awk.js';
import { TEXT_PROGRAMS } from './builtins.js';
import { FILE_PROGRAMS } from './coreutils.js';
import { fd } from './fd.js';
import { find } from './find.js';
import { grep } from './grep.js';
import { jq } from './jq.js';
import { ripgrep } from './ripgrep.js';
import { sed } from './sed.js';
import { yq } from './yq.js';

const READERS = { ...FILE_PROGRAMS, awk, egrep: grep, fgrep: grep, grep, jq, rg: ripgrep, sed, yq };

/** The programs that are there to read or to print, by name. */
export const PROGRAMS: ReadonlyMap<string, Program> = new Map(
  Object.entries({ ...TEXT_PROGRAMS, ...READERS, fd, fdfind: fd, find, git }),
);

/** Whether a program is there to print the files that it is given. */
export function printsFiles(name: string): boolean {
  return Object.hasOwn(READERS, name);
}

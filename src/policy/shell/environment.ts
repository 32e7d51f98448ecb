import { posix } from 'node:path';
import type { Facts } from '../facts.js';
import { wordsOf } from './options.js';
import { isLiteral, type Word } from './step.js';

const HARMLESS_ASSIGNMENTS = [
  /^(?:CI|NODE_ENV|NO_COLOR|FORCE_COLOR|CLICOLOR|TERM|COLUMNS|TZ|GIT_OPTIONAL_LOCKS)=[\w+-]*$/,
  /^(?:RUST_BACKTRACE|RUST_LOG|PYTHONUNBUFFERED|PYTHONDONTWRITEBYTECODE)=\w*$/,
  // In other encodings a byte of a character can be read as a quote or a backslash.
  /^(?:LANG|LC_ALL|LC_COLLATE|LC_CTYPE)=(?:C|POSIX|\w+\.(?:UTF-8|utf8))$/,
  /^(?:GIT_)?PAGER=(?:cat)?$/,
];

/** Whether `NAME=value` before a program leaves it the same program. */
export function isHarmlessAssignment(word: Word): boolean {
  return isLiteral(word) && HARMLESS_ASSIGNMENTS.some((pattern) => pattern.test(word.value));
}

/** In lower case, zsh ties `path` to `PATH` and gives these others a meaning, and some programs heed the rest. */
const HEEDED =
  /^(?:(?:cd|f|man|mail|module_)?path|histchars|prompt|argv|(?:pipe)?status|watch|options|commands|aliases|functions|npm_.*|.*_proxy)$/;

/** Programs and shells heed many names in capitals, but none that is made of only these words. */
const PLAIN_WORDS = new Set(
  wordsOf(`AUTHOR BASE BRANCH BUILD CODE COMMIT COUNT CURRENT DATE DIR END EXIT F FILE FILES FIRST HASH HEAD ID LAST LINE
    MAIN MERGE MESSAGE MSG N NAME NEW NUM NUMBER OLD OUT OUTPUT OWNER PATTERN PR PREV PROJECT REF REPO RESULT REV ROOT SHA
    SRC START STATUS TAG TEST TIMESTAMP TOTAL VERSION BODY COMMENT DURATION EPOCH JOB NOW PHASE PID PLAN RUN THREAD TITLE TODO`),
);

/** Whether a script may set the variable without changing what the shell or a program does. */
export function isHarmlessVariable(name: string): boolean {
  return /^[a-z][a-z0-9_]*$/.test(name) ? !HEEDED.test(name) : name.split('_').every((word) => PLAIN_WORDS.has(word));
}

/**
 * Whether a package has a program of this name. `npx` and `npm run` put `node_modules/.bin` of their folder and of each
 * one above it first on `PATH`, so an agent that was started by them finds that program and not the system's.
 */
export function isShadowed(program: string, folder: string, facts: Facts): boolean {
  if (program.includes('/')) return false;
  if (facts.kindOf(posix.join(folder, 'node_modules/.bin', program)) !== 'missing') return true;
  return folder !== '/' && isShadowed(program, posix.dirname(folder), facts);
}

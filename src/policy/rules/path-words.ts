// In an allow rule such as `Bash(rm -rf build/*)`, the `*` stands for part of one path that stays under `build/`.
import { isInside, locate, under } from '../paths.js';
import type { Explorer } from '../files/explorer.js';
import type { Folders, Word } from '../shell/step.js';
import { matchesWildcard } from '../wildcard.js';

/** Every operand of these is a path, with or without a slash. */
const TAKES_PATHS = /^(?:rm|rmdir|mv|cp|ln|mkdir|touch|chmod|chown|cat|head|tail|tee|ls|cd|rsync|shred)$/;
/** Old shells let a glob such as `.*` or `.?` match `..`. */
const MAY_STEP_UP = /(?:^|\/)\.[.*?[][^/]*(?:\/|$)/;

/** Whether a word of a rule is a path with a `*` in it. `index` is its place in the rule. */
export function isPathWord(word: string, index: number, words: readonly string[]): boolean {
  if (word === '*' || !word.includes('*')) return false;
  if (/\/|^\*\.\w|^~/.test(word)) return true;
  return !word.startsWith('-') && words.slice(0, index).some((earlier) => TAKES_PATHS.test(earlier));
}

/** Whether a command's word matches such a path, and all that it names lies under the folder before the `*`. */
export function staysUnder(pattern: string, word: Word, folders: Folders, explorer: Explorer): boolean {
  const spellings = word.unknown === undefined ? [word.value, word.source] : [word.source];
  const text = spellings.find((spelling) => matchesWildcard(pattern, spelling));
  if (text === undefined) return false;
  const start = pattern.lastIndexOf('/', pattern.indexOf('*')) + 1;
  const tail = text === word.value ? text.slice(start) : text.slice(start).replace(/["']/g, '');
  if (tail.split('/').includes('..') || (word.glob !== undefined && MAY_STEP_UP.test(tail))) return false;
  // The rule itself names the variable, as in `$OUT/*`.
  if (word.unknown !== undefined) return start > 0 && /^[\w./*-]*$/.test(tail);
  if (!word.value.endsWith(tail)) return false;

  const withoutOption = (path: string): string => path.replace(/^[\w-]+=|^-[a-zA-Z]/, '');
  const top = withoutOption(word.value.slice(0, word.value.length - tail.length));
  return folders.every((folder) => {
    if (folder === undefined && !top.startsWith('/')) return false;
    const here = folder ?? '/';
    const real = explorer.facts.realPath(under(here, top));
    const isUnder = (path: string): boolean => {
      const place = locate(under(here, withoutOption(path)), explorer.facts);
      return real !== undefined && place !== undefined && isInside(place.real, real);
    };
    return explorer.expand([word], here)?.args.every(isUnder) ?? false;
  });
}

import { wordsOf } from '../../shell/options.js';
import { accesses, orHere } from '../access.js';
import { looksLikeOption, type Program, type Reads } from '../program.js';

const OPTIONS = {
  flags: `! ( ) -a -and -o -or -not -depth -empty -executable -false -ls -mount -print -print0 -prune -quit -readable
    -true -writable -xdev`,
  values: `-amin -atime -cmin -ctime -group -iname -ipath -iregex -iwholename -links -lname -maxdepth -mindepth -mmin
    -mtime -name -newer -newermt -path -perm -printf -regex -regextype -samefile -size -type -user -wholename`,
};
const BARE = new Set(wordsOf(OPTIONS.flags));
const WITH_VALUE = new Set(wordsOf(OPTIONS.values));

export const find: Program = { options: OPTIONS, reads: ({ args }) => findReads(args) };

function findReads(args: readonly string[]): Reads {
  const found = args.findIndex((arg) => /^[-!(]/.test(arg));
  const end = found === -1 ? args.length : found;
  const compared: string[] = [];
  for (let index = end; index < args.length; index++) {
    const word = args[index]!;
    if (BARE.has(word)) continue;
    const value = args[++index] ?? '';
    // No word of find starts with `-` and a digit, so `-mtime -7` has one reading.
    if (!WITH_VALUE.has(word) || (looksLikeOption(value) && !/^-\d/.test(value))) return undefined;
    if (word === '-newer' || word === '-samefile') compared.push(value);
  }
  return [...accesses('tree', orHere(args.slice(0, end))), ...accesses('name', compared)];
}

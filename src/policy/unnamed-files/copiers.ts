import { under } from '../paths.js';
import { GivenOptions } from '../shell/given-options.js';

/** Archivers and copiers, which take a folder with all that it holds. A link to a folder leads to it all as well. */
export const COPIER = /^(?:g?tar|bsdtar|zip|7z[az]?|rar|jar|ditto|rsync|rclone|scp|g?cp|ln|gzip|zstd|mksquashfs)$/;

/** The arguments that such a program may pack or copy. */
export function sourcesOf(name: string, args: readonly string[]): readonly string[] {
  const given = new GivenOptions(args, name === 'gcp' ? 'cp' : name);
  if (name.endsWith('tar')) return tarSources(args, given);
  if (name === 'ln') return given.operands.length > 1 ? given.operands.slice(0, -1) : given.operands;
  const isCp = name.endsWith('cp');
  if (isCp && !given.has('-r --recursive --archive')) return [];
  if (!isCp && name !== 'rsync' && name !== 'ditto') return given.operands;
  // The last operand is the target, unless an option names the target, or may take that word for its value.
  const namesTarget = isCp && given.has('-t --target-directory');
  const endsWithTarget = !namesTarget && args.slice(-2).every((arg) => !arg.startsWith('-'));
  return endsWithTarget ? given.operands.slice(0, -1) : given.operands;
}

function tarSources(args: readonly string[], given: GivenOptions): readonly string[] {
  // The first word may hold options without a dash, as in `tar xf a.tar`.
  const letters = /^[a-zA-Z]+$/.exec(args[0] ?? '')?.[0] ?? '';
  const unpacks = given.has('-x -t --extract --list') || /[xt]/.test(letters);
  if (unpacks && !given.has('-c --create') && !letters.includes('c')) return [];

  // `-C DIR` makes it look for the other operands there.
  const folders: string[] = [];
  const operands: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const attached = /^(?:-C|--dir[a-z]*=?)(.*)$/.exec(args[index]!)?.[1];
    if (attached !== undefined) folders.push(attached || (args[++index] ?? '.'));
    else if (!/^-(?!-add-file=)/.test(args[index]!)) operands.push(args[index]!.replace(/^--add-file=/, ''));
  }
  const firstMove = args.findIndex((arg) => /^(?:-C|--dir)/.test(arg));
  const here = operands.filter((operand) => firstMove === -1 || args.indexOf(operand) < firstMove);
  const moved = folders.map((_, index) => folders.slice(0, index + 1).reduce(under));
  return [...here, ...moved.flatMap((folder) => operands.map((operand) => under(folder, operand)))];
}

// Programs that pack a folder with all that it holds. What they unpack can overwrite work, and make protected files.
import type { Access, UnknownFiles } from '../effects.js';
import { walkAll } from '../files/explorer.js';
import { under } from '../paths.js';
import { GivenOptions } from './given-options.js';
import { accesses, anyArg, type Call, named, type Program, unknown } from './program.js';
import { printsVersion } from './version.js';

const TAR_CODE =
  '-I -F --to-command --checkpoint-action --use-compress-program --info-script --new-volume-script --rsh-command';
const TAKES_LIST = /^(?:-[a-zA-Z]*T|-@|@)/;

export const archivers: Program[] = [
  {
    names: 'tar',
    variants: /^(?:g|bsd)tar$/,
    proof: printsVersion('--version'),
    touches: (call) => [
      ...named('any', call),
      ...unknown(anyArg(call, TAKES_LIST), 'read'),
      ...copying(tarSources(call.args), call),
    ],
    risks: ({ args, given }) => [
      given.has('--remove-files') && 'discards',
      given.has(TAR_CODE) && 'inline-code',
      (/^[a-z]*x/i.test(args[0] ?? '') || given.has('-x --extract --get')) && 'unpacks',
    ],
    examples: {
      'tar xf a.tar': 'unpacks, ?',
      'tar cf a.tar --checkpoint-action=exec=a': 'inline-code, ?',
    },
  },
  {
    names: 'zip',
    touches: (call) => [...packing(call), ...unknown(anyArg(call, TAKES_LIST), 'read')],
    risks: ({ given }) => [given.has('-m --move') && 'discards', given.has('-T --unzip-command') && 'inline-code'],
  },
  { names: '7z 7za 7zz', touches: packing, risks: ({ args }) => [/^[xe]$/.test(args[0] ?? '') && 'unpacks'] },
  { names: 'rar jar gzip zstd mksquashfs', touches: packing },
  { names: 'unzip unrar', risks: ({ args }) => [args[0] !== '-l' && 'unpacks'] },
  { names: 'cpio pax', touches: (call) => [...named('any', call), ...unknown(true, 'read')], risks: () => ['unpacks'] },
];

/** For a program that may pack or copy any of its operands. */
export function packing(call: Call): (Access | UnknownFiles)[] {
  return [...named('any', call), ...copying(new GivenOptions(call.args).operands, call)];
}

export function copying(sources: readonly string[], { isComputed, explorer, folder }: Call): (Access | UnknownFiles)[] {
  const folders = sources.filter((source) => folder === undefined || explorer.isFolder(under(folder, source)));
  return [...unknown(isComputed, 'read'), ...accesses('read', folders, { filter: walkAll(true), copied: true })];
}

function tarSources(args: readonly string[]): readonly string[] {
  const given = new GivenOptions(args);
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

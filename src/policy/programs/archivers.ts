// Programs that pack a folder with all that it holds. What they unpack can overwrite work, and make protected files.
import type { Access, UnknownFiles } from '../effects.js';
import { walkAll } from '../files/explorer.js';
import { under } from '../paths.js';
import { accesses, type Call, type Program, verb } from './program.js';

const TAKES_LIST = /^(?:-[a-zA-Z]*T|-@|@)/;

export const archivers: Program[] = [
  {
    names: 'tar',
    variants: /^(?:g|bsd)tar$/,
    version: '--version',
    risks: {
      discards: '--remove-files',
      'inline-code': ['-I -F --to-command --checkpoint-action --use-compress-program', /^--(?:info|new|rsh)/],
      unpacks: ['-x --extract --get', ({ args }) => /^[a-z]*x/i.test(args[0] ?? '')],
    },
    readsUnnamed: TAKES_LIST,
    touches: (call) => packing(call, tarSources(call)),
    examples: { 'tar xf a.tar': 'unpacks, ?', 'tar cf a.tar --checkpoint-action=exec=a': 'inline-code, ?' },
  },
  {
    names: 'zip',
    risks: { discards: '-m --move', 'inline-code': '-T --unzip-command' },
    readsUnnamed: TAKES_LIST,
    touches: packing,
  },
  { names: '7z 7za 7zz', risks: { unpacks: verb(/^[xe]$/) }, touches: packing },
  { names: 'rar jar gzip zstd mksquashfs', touches: packing },
  { names: 'unzip unrar', risks: { unpacks: ({ args }) => args[0] !== '-l' } },
  { names: 'cpio pax', risks: { unpacks: true }, readsUnnamed: true },
];

/** For a program that may pack or copy these of its operands. */
export function packing(call: Call, sources = call.given.operands): (Access | UnknownFiles)[] {
  const folders = sources.filter((path) => !call.folder || call.explorer.isFolder(under(call.folder, path)));
  const copied = accesses('read', folders, { filter: walkAll(true), copied: true });
  return call.isComputed ? [{ use: 'read', why: 'reads-unnamed' }, ...copied] : copied;
}

function tarSources({ args, given }: Call): readonly string[] {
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

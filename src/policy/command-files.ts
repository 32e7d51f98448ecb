import { posix } from 'node:path';
import { TOO_MANY, useOf, type FileUse } from './file-uses.js';
import { fold } from './paths.js';
import { PROTECTED_NAMES } from './protected.js';
import { expand } from './reads/command-reads.js';
import type { Explorer } from './reads/explorer.js';
import { printsFiles } from './reads/programs/index.js';
import { baseName, type CommandStep } from './shell/step.js';

const EDITS_ALL = /^(?:tee|rm|rmdir|unlink|shred|mv|touch|truncate|mkdir|chmod|chown)$/;
const EDITS_LAST = /^(?:cp|ln|install|rsync)$/;
/** Readers that can write a file, as `sort -o FILE` does. */
const MAY_WRITE_OUTPUT = /^(?:sort|uniq|shuf|xxd|tree|yq|base64)$/;
const TAKES_FOLDERS_ALONG = /^(?:rm|mv|chmod|chown)$/;
const CARRIES_FOLDERS = /^(?:rm|mv|cp|ln|rsync)$/;
const PROTECTED_SEGMENTS = new Set(PROTECTED_NAMES.flatMap((name) => name.split('/')));

/**
 * The files that a command names, for one that is not proven to only read. A few common programs are known to edit
 * theirs; for the rest, any argument may be a file.
 */
export function* namedFiles(step: CommandStep, explorer: Explorer): Generator<FileUse> {
  const [first, ...words] = step.words;
  if (first === undefined) return;
  const name = baseName(first);
  const isInPlace = /^(?:g?sed|perl)$/.test(name) && words.some(({ value }) => /^(?:-[A-Za-z]*i|--i)/.test(value));
  const edits = isInPlace || deletesFound(step) || name === 'dd' || EDITS_ALL.test(name) || EDITS_LAST.test(name);
  const opensFiles = edits || printsFiles(name);
  if (opensFiles && words.some(({ unknown }) => unknown !== undefined)) {
    yield { use: 'unknown', edits, why: `a file of ${name} is only known when it runs` };
  }

  for (const folder of step.folders) {
    const args = expand(
      words.filter(({ unknown }) => unknown === undefined),
      folder ?? '/',
      explorer,
    )?.args;
    if (args === undefined) return yield { use: 'unknown', edits, why: TOO_MANY };
    const edited = edits ? editedBy(name, args) : [];
    for (const path of edited) if (path !== '/dev/null') yield useOf('edit', path, folder, explorer);
    for (const path of [...args.flatMap(pathsIn), ...impliedPaths(name, args, folder, explorer)]) {
      const found = useOf('content', path, folder, explorer);
      if (!('place' in found)) {
        if (opensFiles && path !== '/dev/null') yield found;
        continue;
      }
      const isReader = printsFiles(name) && !edits;
      if (isReader) yield found;
      if (!isReader || MAY_WRITE_OUTPUT.test(name)) yield { use: 'mention', place: found.place };
    }
  }
}

/** Whether a command removes or moves the folders that it is given. */
export function takesFoldersAlong(step: CommandStep): boolean {
  const [first] = step.words;
  return deletesFound(step) || (first !== undefined && TAKES_FOLDERS_ALONG.test(baseName(first)));
}

function deletesFound({ words }: CommandStep): boolean {
  return words.some(({ value }) => value === '-delete') && baseName(words[0]!) === 'find';
}

function editedBy(name: string, args: readonly string[]): string[] {
  if (name === 'dd') return args.filter((arg) => arg.startsWith('of=')).map((arg) => arg.slice(3));
  const operands = args.filter((arg) => !arg.startsWith('-'));
  // With no folder named, it starts here.
  if (name === 'find' && args[0]?.startsWith('-')) return ['.', ...operands];
  const { sources, target } = transferOf(name, args);
  if (target === undefined) return operands;
  // The target may be a folder.
  const copies = [target, ...sources.map((source) => `${target}/${posix.basename(source)}`)];
  return name === 'mv' ? [...sources, ...copies] : copies;
}

/** What a program takes and, if it copies, moves or links, where it puts it. */
function transferOf(name: string, args: readonly string[]): { sources: string[]; target?: string } {
  const operands = args.filter((arg) => !arg.startsWith('-'));
  if (name !== 'mv' && !EDITS_LAST.test(name)) return { sources: operands };
  for (const [index, arg] of name === 'rsync' ? [] : args.entries()) {
    const attached = /^(?:-[A-Za-z]*?t|--t[a-z-]*=?)(.*)$/s.exec(arg)?.[1];
    const target = attached === '' ? args[index + 1] : attached;
    if (target !== undefined) return { sources: operands.filter((operand) => operand !== target), target };
  }
  return { sources: operands.slice(0, -1), target: operands.at(-1) ?? '.' };
}

/** Files that a command touches without having them as an argument. */
function impliedPaths(name: string, args: readonly string[], folder: string | undefined, explorer: Explorer): string[] {
  if (name === 'git') {
    const subcommand = args.find((arg, index) => !arg.startsWith('-') && !/^-[Cc]$/.test(args[index - 1] ?? ''));
    return subcommand === 'config' ? ['.git/config'] : [];
  }
  if (/^g?sed$/.test(name)) return args.flatMap((arg) => /[wW] *([^\s;]+)$/.exec(arg.slice(-200))?.[1] ?? []);
  if (!CARRIES_FOLDERS.test(name)) return [];
  // Settings at the top of a folder go where it goes. Deeper ones are not looked for: `node_modules` is full of them.
  const { sources, target } = transferOf(name, args);
  return sources.flatMap((source) => {
    const found = useOf('name', source, folder, explorer);
    const entries = ('place' in found && explorer.facts.list(found.place.real)) || [];
    const settings = entries.filter((entry) => PROTECTED_SEGMENTS.has(fold(entry.name)));
    return settings.flatMap((entry) => [source, target ?? source].map((top) => `${top}/${entry.name}`));
  });
}

/** An argument itself, and what follows the `=` of `--file=x`, the `@` of `@x`, the `:` of `HEAD:x` or the `-o` of `-ox/y`. */
function pathsIn(arg: string): string[] {
  // The value may be `name=@file` in turn, as for `curl --form`.
  const tails = [/[=@:](.+)/, /=[@<]([^;]+)/].flatMap((pattern) => pattern.exec(arg)?.[1] ?? []);
  const attached =
    /^-[A-Za-z]/.test(arg) && /^-\w*[./]/.test(arg) ? [2, 3, 4].map((start) => arg.slice(start)).filter(Boolean) : [];
  return [...attached, ...(arg.startsWith('-') || arg === '' ? [] : [arg]), ...tails].filter(
    (path) => !path.includes('\n'),
  );
}

// Programs that copy, move or link their sources to a target.
import { posix } from 'node:path';
import type { Access, UnknownFiles } from '../effects.js';
import { walkAll } from '../files/explorer.js';
import { holdsWork } from '../files/lost-work.js';
import { placeOf } from '../files/uses.js';
import { fold } from '../paths.js';
import { PROTECTED_NAMES } from '../protected.js';
import { rootOf } from '../scope.js';
import type { CommandStep } from '../shell/step.js';
import { packing } from './archivers.js';
import { foundPaths } from './find-paths.js';
import { accesses, type Call, type Command, type Invocation, type Program, type Proven } from './program.js';
import { onOperands } from './proof.js';

const PROTECTED_SEGMENTS = new Set(PROTECTED_NAMES.flatMap((name) => name.split('/')));
const REMOTE = /^(?!--)[^/]+:/;
const MAX_COPIED = 20_000;
const LINKS_BELOW = [
  { name: '-mindepth', value: '1' },
  { name: '-type', value: 'l' },
];

// No option of a proof here may follow a link, make one, or name a further file.
export const copiers: Program[] = [
  {
    names: 'cp',
    variants: /^gcp$/,
    takes: 'files',
    spellings: 'r=recursive R=recursive f=force a=archive',
    proof: onOperands('-R -a -f -n -p -r -v --archive --force --no-clobber --recursive --verbose', transfer),
    touches: (call) => mayTransfer(call, call.given.has('--recursive --archive')),
    examples: { 'cp README.md src': 'read README.md, write src/README.md', 'cp -s a b': 'write b, write b/a, ?' },
  },
  {
    names: 'mv',
    takes: 'files',
    spellings: 'f=force',
    risks: { discards: (command) => command.step.folders.some((folder) => movesWorkOut(command, folder)) },
    proof: onOperands('-f -n -v --force --no-clobber --verbose', (paths, call) => transfer(paths, call, true)),
    deletes: true,
    touches: (call) => mayTransfer(call, false),
  },
  // A link to a folder leads to all that it holds.
  { names: 'ln', takes: 'files', spellings: 's=symbolic f=force', touches: mayTransfer },
  { names: 'install', takes: 'files', mayRun: true, touches: (call) => mayTransfer(call, false) },
  {
    names: 'rsync ditto',
    spellings: 'r=recursive a=archive',
    risks: { publishes: REMOTE, outside: REMOTE, discards: /^--(?:del|remove-source)/ },
    touches: mayTransfer,
  },
];

/** An earlier command of the script moves or links files, so the disk does not show where this one's paths lead. */
export function followsMove({ earlier }: CommandStep): boolean {
  return earlier.some((words) => words.slice(0, 2).some(({ value }) => /(?:^|\/)(?:mv|ln)$/.test(value)));
}

/** Settings at the top of a folder go where it goes. Deeper ones are not looked for: `node_modules` is full of them. */
export function settingsIn(sources: readonly string[], { folder, facts }: Call | Invocation, to?: string): Access[] {
  return sources.flatMap((source) => {
    const place = placeOf(source, folder, facts);
    const settings = ((place && facts.list(place.real)) ?? []).filter(({ name }) => PROTECTED_SEGMENTS.has(fold(name)));
    return settings.flatMap(({ name }) => accesses('any', [`${source}/${name}`, `${to ?? source}/${name}`]));
  });
}

function transfer(paths: readonly string[], call: Invocation, isMove = false): Proven {
  const { folder, explorer, facts, step } = call;
  const [sources, target] = [paths.slice(0, -1), paths.at(-1)!];
  const to = placeOf(target, folder, facts);
  if (to === undefined || sources.length === 0) return undefined;
  const files: Access[][] = [];
  for (const source of sources) {
    const from = placeOf(source, folder, facts);
    const isTree = from !== undefined && facts.kindOf(from.real) === 'directory';
    const all = [from, ...(isTree ? explorer.search(from, walkAll(false)) : [])];
    if (all.includes(undefined) || all.length > MAX_COPIED) return 'copies-unseen';
    // A link that is moved or copied could be written through under its new name, which cannot be seen yet.
    const links = isTree ? foundPaths({ starts: [source], terms: LINKS_BELOW }, folder, explorer) : [];
    if (facts.kindOf(from!.written) === 'link' || links?.length !== 0) return 'copies-unseen';
    const below = (top: string): string[] => all.map((each) => top + each!.written.slice(from!.written.length));
    if (isMove) files.push(accesses('delete', below(source), { recursive: true }));
    else files.push(accesses('read', [source], { filter: walkAll(true), copied: isTree }));
    // An earlier command of the chain may make the target a folder, and BSD cp puts what `src/` holds right into it.
    const inside = `${target}/${posix.basename(source)}`;
    const copies = facts.kindOf(to.real) === 'directory' && !source.endsWith('/') ? [inside] : [target, inside];
    files.push(accesses('write', copies.flatMap(below)));
    // It may also put a `settings.json` into the folder that becomes `.vscode`.
    if (step.earlier.length > 0 && facts.kindOf(from!.real) !== 'file')
      files.push(accesses('write', copies.flatMap(settingsThatFit)));
  }
  return [...files.flat(), ...settingsIn(sources, call, target)];
}

/** The protected files that a folder of this name could hold. */
function settingsThatFit(folder: string): string[] {
  const own = `${fold(posix.basename(posix.normalize(folder)))}/`;
  return PROTECTED_NAMES.flatMap((name) => (name.startsWith(own) ? `${folder}/${name.slice(own.length)}` : []));
}

function mayTransfer(call: Call, takesFolders = true): (Access | UnknownFiles)[] {
  const { sources, target } = sourcesAndTarget(call.args, call.name);
  // An option may take the last word for its value, and a link needs no target.
  const endsWithTarget = sources.length > 0 && call.args.slice(-2).every((arg) => !arg.startsWith('-'));
  return [
    ...(call.isComputed ? [{ use: 'write', why: 'computed-file' } as const] : []),
    ...accesses('write', [target, ...sources.map((source) => `${target}/${posix.basename(source)}`)]),
    ...settingsIn(sources, call, target),
    ...(takesFolders ? packing(call, endsWithTarget ? sources : undefined) : []),
  ];
}

function sourcesAndTarget(args: readonly string[], name: string): { sources: string[]; target: string } {
  const operands = args.filter((arg) => !arg.startsWith('-'));
  for (const [index, arg] of name === 'rsync' ? [] : args.entries()) {
    const attached = /^(?:-[A-Za-z]*?t|--t[a-z-]*=?)(.*)$/s.exec(arg)?.[1];
    const target = attached === '' ? args[index + 1] : attached;
    if (target !== undefined) return { sources: operands.filter((operand) => operand !== target), target };
  }
  return { sources: operands.slice(0, -1), target: operands.at(-1) ?? '.' };
}

/** Whether it takes a folder, or what a glob matches, out of the session's folders with work in it. */
function movesWorkOut(command: Command, folder: string | undefined): boolean {
  const { rest, name, explorer, facts } = command;
  const { args = [], matched = [] } = explorer.expand(rest, folder) ?? {};
  const { sources, target } = sourcesAndTarget(args, name);
  const to = placeOf(target, folder, facts);
  if (to === undefined || rootOf(to.real, command) !== undefined) return false;
  const swept = new Set(matched);
  const places = sources.flatMap((source) => {
    const place = placeOf(source, folder, facts);
    return place && (swept.has(source) || explorer.isFolder(place.real)) ? place : [];
  });
  return holdsWork(places, command);
}

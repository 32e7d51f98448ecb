// Programs that copy, move or link their sources to a target.
import { posix } from 'node:path';
import type { Access } from '../effects.js';
import { expand, walkAll } from '../files/explorer.js';
import { holdsWork } from '../files/lost-work.js';
import { placeOf } from '../files/uses.js';
import { fold } from '../paths.js';
import { PROTECTED_NAMES } from '../protected.js';
import { rootOf } from '../scope.js';
import type { CommandStep } from '../shell/step.js';
import { copying } from './archivers.js';
import { GivenOptions } from './given-options.js';
import { accesses, anyArg, type Call, changing, type Command, operandsOf, type Program } from './program.js';
import { type Invocation, onOperands, type Proof } from './proof.js';

const PROTECTED_SEGMENTS = new Set(PROTECTED_NAMES.flatMap((name) => name.split('/')));
const MAX_COPIED = 20_000;

export const copiers: Program[] = [
  {
    names: 'cp',
    variants: /^gcp$/,
    takes: 'files',
    syntax: { spellings: 'r=recursive R=recursive f=force a=archive' },
    proof: transfer('-R -a -f -n -p -r -v --archive --force --no-clobber --recursive --verbose', false),
    touches: (call) =>
      transferring(call, new GivenOptions(call.args, call.program.syntax).has('--recursive --archive')),
    examples: {
      'cp README.md src': 'read README.md, write src/README.md',
      'cp -s README.md b': 'write b, write b/README.md, ?',
    },
  },
  {
    names: 'mv',
    takes: 'files',
    syntax: { spellings: 'f=force' },
    proof: transfer('-f -n -v --force --no-clobber --verbose', true),
    touches: (call) => [
      ...accesses('delete', operandsOf(call.args), { recursive: true }),
      ...transferring(call, false),
    ],
    risks: (command) => [command.step.folders.some((folder) => movesWorkOut(command, folder)) && 'moves-work-out'],
  },
  // A link to a folder leads to all that it holds.
  {
    names: 'ln',
    takes: 'files',
    syntax: { spellings: 's=symbolic f=force' },
    touches: (call) => transferring(call, true),
  },
  { names: 'install', takes: 'files', mayRunFrom: () => 1, touches: (call) => transferring(call, false) },
  {
    names: 'rsync ditto',
    syntax: { spellings: 'r=recursive a=archive' },
    touches: (call) => transferring(call, true),
    risks: (command) => [
      ...(command.given.operands.some((arg) => /^[^/]+:/.test(arg)) ? (['publishes', 'outside'] as const) : []),
      anyArg(command, /^--(?:del|remove-source)/) && 'discards',
    ],
  },
];

/** An earlier command of the script moves or links files, so the disk does not show where this one's paths lead. */
export function followsMove({ earlier }: CommandStep): boolean {
  return earlier.some((words) => words.slice(0, 2).some(({ value }) => /(?:^|\/)(?:mv|ln)$/.test(value)));
}

/** Settings at the top of a folder go where it goes. Deeper ones are not looked for: `node_modules` is full of them. */
export function settingsIn(
  sources: readonly string[],
  target: string | undefined,
  { folder, explorer: { facts } }: Call | Invocation,
): Access[] {
  return sources.flatMap((source) => {
    const place = placeOf(source, folder, facts);
    const settings = ((place && facts.list(place.real)) ?? []).filter(({ name }) => PROTECTED_SEGMENTS.has(fold(name)));
    return settings.flatMap(({ name }) => accesses('any', [`${source}/${name}`, `${target ?? source}/${name}`]));
  });
}

/** No option in `flags` may follow a link, make one, or name a further file. */
function transfer(flags: string, isMove: boolean): Proof {
  return onOperands(flags, (paths, call) => {
    const { folder, explorer, facts } = call;
    const target = paths.at(-1)!;
    const [to, ...from] = [target, ...paths.slice(0, -1)].map((path) => placeOf(path, folder, facts));
    if (to === undefined || from.length === 0) return undefined;
    let files: Access[] = [];
    for (const [index, place] of from.entries()) {
      const source = paths[index]!;
      const isTree = place !== undefined && facts.kindOf(place.real) === 'directory';
      const tails: string[] = [];
      for (const each of [[place], isTree ? explorer.search(place, walkAll(true)) : []].flatMap((list) => [...list])) {
        // A link that is moved or copied could be written through under its new name, which cannot be seen yet.
        if (each === undefined || ((isMove || isTree) && facts.kindOf(each.written) === 'link')) return 'copies-unseen';
        if (tails.push(each.written.slice(place!.written.length)) > MAX_COPIED) return 'copies-unseen';
      }
      // An earlier command of the chain may make the target a folder, and BSD cp puts what `src/` holds right into it.
      const inside = `${target}/${posix.basename(source)}`;
      const copies = facts.kindOf(to.real) === 'directory' && !source.endsWith('/') ? [inside] : [target, inside];
      const below = (top: string): string[] => tails.map((tail) => top + tail);
      const taken = isMove
        ? accesses('delete', below(source), { recursive: true })
        : accesses('read', [source], { filter: walkAll(true), copied: isTree });
      files = files.concat(taken, accesses('write', copies.flatMap(below)));
    }
    return [...files, ...settingsIn(paths.slice(0, -1), target, call)];
  });
}

function transferring(call: Call, takesFolders: boolean): ReturnType<typeof changing> {
  const { args } = call;
  const { sources, target } = sourcesAndTarget(call);
  // The target may be a folder.
  const copies = accesses('write', [target, ...sources.map((source) => `${target}/${posix.basename(source)}`)]);
  // An option may take the last word for its value, and a link needs no target.
  const endsWithTarget = operandsOf(args).length > 1 && args.slice(-2).every((arg) => !arg.startsWith('-'));
  const copied = takesFolders ? copying(endsWithTarget ? sources : operandsOf(args), call) : [];
  return changing([...copies, ...settingsIn(sources, target, call)], call).concat(copied);
}

function sourcesAndTarget({ name, args }: Pick<Call, 'name' | 'args'>): { sources: string[]; target: string } {
  const operands = operandsOf(args);
  for (const [index, arg] of name === 'rsync' ? [] : args.entries()) {
    const attached = /^(?:-[A-Za-z]*?t|--t[a-z-]*=?)(.*)$/s.exec(arg)?.[1];
    const target = attached === '' ? args[index + 1] : attached;
    if (target !== undefined) return { sources: operands.filter((operand) => operand !== target), target };
  }
  return { sources: operands.slice(0, -1), target: operands.at(-1) ?? '.' };
}

/** Whether it takes a folder, or what a glob matches, to a place where the work in it would not be missed. */
function movesWorkOut({ name, rest, situation, explorer }: Command, folder: string | undefined): boolean {
  const { args = [], matched = [] } = expand(rest, folder ?? '/', explorer) ?? {};
  const { sources, target } = sourcesAndTarget({ name, args });
  const to = placeOf(target, folder, situation.facts);
  if (to === undefined || rootOf(to.real, situation) !== undefined) return false;
  const swept = new Set(matched);
  const places = sources.flatMap((source) => {
    const place = placeOf(source, folder, situation.facts);
    return place && (swept.has(source) || explorer.isFolder(place.real)) ? place : [];
  });
  return holdsWork(places, situation, explorer);
}

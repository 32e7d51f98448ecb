import { posix } from 'node:path';
import { expand } from '../files/explorer.js';
import { holdsWork } from '../files/lost-work.js';
import { isScratch } from '../files/scratch.js';
import { placeOf } from '../files/uses.js';
import type { Place } from '../paths.js';
import { baseName } from '../shell/step.js';
import { followsMove, settingsIn } from './copy.js';
import { findsOnlyLitter } from './find.js';
import { GivenOptions } from './given-options.js';
import { accesses, changing, type Command, operandsOf, type Program } from './program.js';
import { onOperands } from './proof.js';

export const rm: Program = {
  names: 'rm',
  takes: 'files',
  syntax: { spellings: 'r=recursive R=recursive f=force d=dir' },
  proof: onOperands('-R -d -f -r -v --dir --force --recursive --verbose', (paths, call) => [
    ...accesses('delete', paths, { recursive: true }),
    ...settingsIn(paths, undefined, call),
  ]),
  touches: (call) => {
    const paths = operandsOf(call.args);
    return changing([...accesses('delete', paths, { recursive: true }), ...settingsIn(paths, undefined, call)], call);
  },
  risks: (command) => {
    const removesMany = command.given.has('--recursive') || command.rest.some(({ glob }) => glob !== undefined);
    return [losesWork(command) && 'discards', removesMany && followsMove(command.step) && 'removes-moved'];
  },
  examples: {
    'rm src/a.ts': 'delete src/a.ts',
    'rm -rf .': 'discards, delete .',
    'rm -r "$A"': 'discards, ?',
    'mv src b && rm -r b':
      'delete src, delete src/a.ts, write b, write b/a.ts, write b/src, write b/src/a.ts; removes-moved, delete b',
  },
};

function losesWork(command: Command): boolean {
  const { step, given, args, situation, explorer } = command;
  if (given.has('--recursive') && given.operands.some((path) => /^(?:[./]+\*?|\*)$/.test(path))) return true;
  // What `xargs` or `find -exec` hands to it may be any number of files.
  const [launcher, ...words] = step.launcher?.step.words ?? [];
  if (launcher && baseName(launcher) === 'xargs') return true;
  if (launcher && baseName(launcher) === 'find') {
    return !findsOnlyLitter(words.map(({ value }) => value)) || args.some((arg) => !/^(?:-\w+|\{\})$/.test(arg));
  }
  return step.folders.some((folder) => {
    const places = sweptBy(command, folder);
    return places === undefined || holdsWork(places, situation, explorer);
  });
}

/**
 * The folders that it removes, and the files that its globs match. A file that it names is left out, since an edit
 * could empty that one as well. `undefined` if they cannot be told.
 */
function sweptBy({ rest, situation, explorer }: Command, folder: string | undefined): Place[] | undefined {
  const known = rest.filter(({ unknown }) => unknown === undefined);
  const expanded = expand(known, folder ?? '/', explorer);
  const given = expanded && new GivenOptions(expanded.args, rm.syntax);
  const isRecursive = given?.has('--recursive');
  if (given === undefined || (isRecursive && known.length < rest.length)) return undefined;
  // A variable may be a loop's, as in `for f in src/*; do rm "$f"; done`.
  const looped = known.filter(({ source }) => source.includes('$')).map(({ value }) => value);
  const matched = new Set([...expanded!.matched, ...looped]);
  const places: Place[] = [];
  for (const path of given.operands) {
    const place = placeOf(path, folder, situation.facts);
    if (place === undefined && isRecursive) return undefined;
    const isFolder = place && situation.facts.kindOf(place.real) === 'directory';
    // `rm -rf /tmp/tmp.*` also takes the folders of other programs.
    const isOthers =
      isFolder &&
      matched.has(path) &&
      isScratch(place.real, situation) &&
      !isScratch(posix.dirname(place.real), situation);
    if (isOthers) return undefined;
    if (place && (isFolder ? isRecursive : matched.has(path))) places.push(place);
  }
  return places;
}

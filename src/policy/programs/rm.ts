import { posix } from 'node:path';
import { holdsWork } from '../files/lost-work.js';
import { mayMatch } from '../files/name-globs.js';
import { isScratch } from '../files/scratch.js';
import { placeOf } from '../files/uses.js';
import type { Place } from '../paths.js';
import { baseName, type Source, textsOf, type Word } from '../shell/step.js';
import { followsMove, settingsIn } from './copy.js';
import { findsOnlyLitter } from './find.js';
import { GivenOptions } from './given-options.js';
import { accesses, type Command, holds, type Program } from './program.js';
import { onOperands } from './proof.js';

export const rm: Program = {
  names: 'rm',
  takes: 'files',
  spellings: 'r=recursive R=recursive f=force d=dir',
  risks: { discards: losesWork },
  proof: onOperands('-R -d -f -r -v --dir --force --recursive --verbose', (paths, call) =>
    accesses('delete', paths, { recursive: true }).concat(settingsIn(paths, call)),
  ),
  deletes: true,
  touches: (call) => settingsIn(call.given.operands, call),
  examples: { 'rm src/a.ts': 'delete src/a.ts', 'rm -rf .': 'discards, delete .', 'rm -r "$A"': 'discards, ?' },
};

function losesWork(command: Command): boolean {
  const { step, given, args, rest } = command;
  if (given.has('--recursive') && holds(/^(?:[./]+\*?|\*)$/, command)) return true;
  if ((given.has('--recursive') || rest.some(({ glob }) => glob)) && mayTakeMoved(command)) return true;
  // What `xargs` or `find -exec` hands to it may be any number of files, with a wrapper between them too.
  for (let outer = step.launcher; outer; outer = outer.step.launcher) {
    const [launcher, ...words] = outer.step.words;
    if (baseName(launcher!) === 'xargs') return true;
    if (baseName(launcher!) === 'find')
      return !findsOnlyLitter(textsOf(words)) || args.some((arg) => !/^(?:-\w+|\{\})$/.test(arg));
  }
  return rest.some(standsForMany) || step.folders.some((folder) => sweepsWork(command, folder));
}

/** The disk does not yet show what the line moves, so this goes by names: `mv src old && rm -r old`. */
function mayTakeMoved({ step, rest }: Command): boolean {
  if (!followsMove(step)) return false;
  const isMove = ({ value }: Word): boolean => /(?:^|\/)(?:mv|ln|cd|pushd)$/.test(value);
  const moved = step.earlier.filter((words) => words.slice(0, 2).some(isMove)).flat();
  const isOpen = ({ value, unknown }: Word): boolean => unknown !== undefined || /^[/~]|\.\./.test(value);
  if (moved.some(({ unknown, glob }) => unknown ?? glob) || rest.some(isOpen)) return true;
  const namesIn = (words: readonly Word[]): string[] =>
    words.flatMap(({ value }) => value.split('/').filter((name) => /[^.]/.test(name)));
  const endsOptions = textsOf(rest).includes('--');
  const removed = namesIn(rest.filter(({ value }) => endsOptions || !/^-[-\w]+$/.test(value)));
  // A name may be attached to an option, as in `-told`.
  return namesIn(moved).some(mayMatch(removed.map((name) => `*${name}`)));
}

/** What `mktemp` or `date` prints names none of the user's files. */
function isNewName(part: string | Source, programs: RegExp): boolean {
  const [only, ...more] = typeof part !== 'string' && part.kind === 'output' ? part.pipeline : [];
  const isPlain = only?.words.every(({ value, unknown }) => !unknown && !/[*?[]/.test(value));
  return isPlain === true && more.length === 0 && programs.test(only!.words[0]!.value);
}

/** An output that the shell splits into names, or the variable of a loop over names that are not known. */
function standsForMany({ computed }: Word): boolean {
  const isOne = (part: string | Source): boolean => typeof part === 'string' || part.kind === 'output';
  const isNew = (part: string | Source): boolean =>
    typeof part === 'string' ? !/[*?[]/.test(part) : isNewName(part, /^(?:mktemp|date)$/);
  return computed !== undefined && !computed.fragments.every(computed.splitting === 'none' ? isOne : isNew);
}

/** Looks at its folders and at what its globs match. A file that it names is left out: an edit could empty that too. */
function sweepsWork(command: Command, folder: string | undefined): boolean {
  const { rest, facts, explorer } = command;
  const isTemporary = ({ computed }: Word): boolean =>
    computed?.fragments.filter(Boolean).every((part, index) => index === 0 && isNewName(part, /^mktemp$/)) === true;
  const isComputed = command.isComputed && !rest.every((word) => !word.unknown || isTemporary(word));
  const known = rest.filter(({ unknown }) => unknown === undefined);
  const expanded = explorer.expand(known, folder);
  const given = new GivenOptions(expanded?.args ?? [], rm);
  const isRecursive = given.has('--recursive');
  if (expanded === undefined || (isRecursive && isComputed)) return true;
  // A variable may be a loop's, as in `for f in src/*; do rm "$f"; done`.
  const matched = new Set([...expanded.matched, ...textsOf(known.filter(({ source }) => source.includes('$')))]);
  const places: Place[] = [];
  for (const path of given.operands) {
    const place = placeOf(path, folder, facts);
    if (place === undefined && isRecursive) return true;
    const isFolder = place && facts.kindOf(place.real) === 'directory';
    // `rm -rf /tmp/tmp.*` also takes the folders of other programs.
    const isMatchedScratch = isFolder && matched.has(path) && isScratch(place.real, command);
    if (isMatchedScratch && !isScratch(posix.dirname(place.real), command)) return true;
    if (place && (isFolder ? isRecursive : matched.has(path))) places.push(place);
  }
  return holdsWork(places, command);
}

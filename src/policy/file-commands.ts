// Commands that do no more than an edit could: with `fileCommands`, the `Edit` rules approve them.
import { posix } from 'node:path';
import { useOf } from './file-uses.js';
import type { Place } from './paths.js';
import { plainSieve } from './reads/access.js';
import { expand } from './reads/command-reads.js';
import type { Explorer } from './reads/explorer.js';
import { onlyFilters } from './reads/programs/sed.js';
import { readSed } from './sed-command.js';
import { isHarmlessAssignment } from './shell/environment.js';
import { optionParser, type OptionParser } from './shell/options.js';
import { systemName, type CommandStep } from './shell/step.js';

/** All that a file command touches. */
export interface FileChanges {
  readonly reads: Place[];
  readonly edits: Place[];
  /** Each folder that it moves, each file that it moves by a glob, and where to. */
  readonly moves: { readonly from: Place; readonly to: Place }[];
  readonly removesTrees: boolean;
}

const flags = (names: string): OptionParser => optionParser({ flags: names });

/** No option here follows a link, makes one, or names a further file. */
const PARSERS = new Map<string, OptionParser>([
  ['mkdir', flags('-p -v --parents --verbose')],
  ['rmdir', flags('-v --verbose')],
  ['touch', flags('-a -c -m --no-create')],
  ['tee', flags('-a --append')],
  ['rm', flags('-R -d -f -r -v --dir --force --recursive --verbose')],
  ['cp', flags('-R -a -f -n -p -r -v --archive --force --no-clobber --recursive --verbose')],
  ['mv', flags('-f -n -v --force --no-clobber --verbose')],
  ['chmod', flags('-v')],
]);
const PLAIN_MODE = /^(?:[ugoa]*\+[rx]+|u\+[rwx]+|[67][0145][0145])$/;
/** To BSD sed, the word after `-i SCRIPT` is the script, and a name such as `w/etc/x` would write there. */
const MAY_BE_WRITE_SCRIPT = /(?:^|[/;\d$])\s*w\s*[/.]/;

export function isFileCommand({ words: [first, ...args] }: CommandStep): boolean {
  const name = first === undefined ? '' : systemName(first);
  return PARSERS.has(name) || (name === 'sed' && readSed(args.map(({ value }) => value))?.backupSuffix !== undefined);
}

/** What a file command changes, or why that cannot be told. */
export function fileChanges(step: CommandStep, explorer: Explorer): FileChanges | string {
  const [first, ...words] = step.words;
  if (!step.assignments.every(isHarmlessAssignment)) return 'it sets a variable';
  if (words.some(({ unknown }) => unknown !== undefined)) return 'one of its files is only known when it runs';
  const name = systemName(first!);
  const removesTrees = name === 'rm' && words.some(({ value, glob }) => glob !== undefined || /^-.*r/i.test(value));
  const changes: FileChanges = { reads: [], edits: [], moves: [], removesTrees };
  for (const folder of step.folders) {
    const expanded = folder === undefined ? undefined : expand(words, folder, explorer);
    if (expanded === undefined) return UNRESOLVED;
    const files = expanded.matched.some((match) => match.startsWith('-')) ? undefined : filesOf(name, expanded.args);
    if (files === undefined) return 'it has an option or a script that may do more than change its files';
    const find = (path: string): Place | undefined => {
      const found = useOf('edit', path, folder, explorer);
      return 'place' in found ? found.place : undefined;
    };
    const isKnown =
      name === 'cp' || name === 'mv'
        ? addTransfer(changes, { files, matched: expanded.matched, isMove: name === 'mv' }, find, explorer)
        : addAll(changes.edits, files.filter((file) => name !== 'tee' || file !== '/dev/null').map(find));
    if (!isKnown) return UNRESOLVED;
  }
  return changes;
}

const UNRESOLVED = 'its files cannot be resolved, or are too many';

function filesOf(name: string, args: readonly string[]): readonly string[] | undefined {
  if (name === 'sed') {
    const sed = readSed(args);
    if (sed === undefined || sed.hasOtherOptions || !sed.scripts.every(onlyFilters)) return undefined;
    const { files, backupSuffix = '' } = sed;
    if (!/^[\w.~]*$/.test(backupSuffix) || (files.length > 1 && MAY_BE_WRITE_SCRIPT.test(files[0]!))) return undefined;
    return [...files, ...files.map((file) => file + backupSuffix)];
  }
  const parsed = PARSERS.get(name)!(args);
  // BSD programs take an option after a file for one more file.
  if (parsed === undefined || parsed.late.length > 0) return undefined;
  if (name === 'chmod') return PLAIN_MODE.test(parsed.operands[0] ?? '') ? parsed.operands.slice(1) : undefined;
  return parsed.operands;
}

interface Transfer {
  /** The sources, and then the target. */
  readonly files: readonly string[];
  /** Those of the files that a glob stood for. */
  readonly matched: readonly string[];
  readonly isMove: boolean;
}

function addTransfer(
  changes: FileChanges,
  { files, matched, isMove }: Transfer,
  find: (path: string) => Place | undefined,
  explorer: Explorer,
): boolean {
  const target = files.at(-1) ?? '';
  const targetPlace = find(target);
  if (targetPlace === undefined || files.length < 2) return false;
  const isFolder = explorer.facts.kindOf(targetPlace.real) === 'directory';
  const swept = new Set(matched);
  return files.slice(0, -1).every((source) => {
    const from = find(source);
    if (from === undefined) return false;
    // An earlier command of the chain may make the target a folder, and BSD cp puts what `src/` holds right into it.
    const inside = `${target}/${posix.basename(source)}`;
    const copies = isFolder && !source.endsWith('/') ? [inside] : [target, inside];
    // A link that is moved or copied could be written through under its new name, which cannot be seen yet.
    const isTree = explorer.facts.kindOf(from.real) === 'directory';
    const contents = isTree ? [...explorer.search(from, plainSieve(true))] : [];
    const tails = ['', ...contents.map((place) => place?.written.slice(from.written.length) ?? '')];
    const isLink = (place: Place | undefined): boolean => explorer.facts.kindOf(place?.written ?? '/') === 'link';
    if ([from, ...contents].some(isLink) && (isMove || isTree)) return false;
    if (isMove && (isTree || swept.has(source))) changes.moves.push({ from, to: targetPlace });
    return (
      addAll(isMove ? changes.edits : changes.reads, [from, ...contents]) &&
      addAll(
        changes.edits,
        copies.flatMap((copy) => tails.map((tail) => find(copy + tail))),
      )
    );
  });
}

function addAll(list: Place[], places: readonly (Place | undefined)[]): boolean {
  for (const place of places) {
    if (place === undefined) return false;
    list.push(place);
  }
  return true;
}

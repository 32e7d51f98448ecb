// Programs that read files which are not among their arguments. Where the proof fails, `Read` restrictions need these.
import { isInterpreter } from '../classes/inline-code.js';
import { TOO_MANY, useOf, type FileUse } from '../file-uses.js';
import { entryOf, locate, under, type Place } from '../paths.js';
import { plainSieve } from '../reads/access.js';
import { expand } from '../reads/command-reads.js';
import type { Explorer } from '../reads/explorer.js';
import { repositoryRefusal } from '../reads/git/settings.js';
import { fdRunsCommand } from '../reads/programs/fd.js';
import { onlyFilters } from '../reads/programs/sed.js';
import { readSed } from '../sed-command.js';
import { gitCommandOf, gitOptionValues, type GitCommand } from '../shell/git-command.js';
import { baseName, type CommandStep, type Folders } from '../shell/step.js';
import { COPIER, sourcesOf } from './copiers.js';
import { appliesPatch, gitPrintsFiles } from './git.js';

/** A file in a folder that a command packs or copies. Its options may leave the file out. */
export interface CopiedFile {
  readonly use: 'copied';
  readonly place: Place;
}

const SEARCHES = /^(?:[efgruz]?grep|rg|rga|ag|ack|ug|diff|colordiff|cpio|pax)$/;
/** The proof does not know these, but they are there to print their files. */
const OTHER_READERS = /^(?:[gmn]awk|gsed|yq|iconv|perl|bat|less|more|zcat|strings|xxd|od|hexdump)$/;
const MAX_PATHS_IN_CODE = 256;
const TAKES_LIST = /^--files0?-from/;

/** The programs that this file knows, for commands that an unknown wrapper may start. */
export function readsUnnamedFiles(name: string): boolean {
  return name === 'git' || SEARCHES.test(name) || COPIER.test(name);
}

export function* unnamedFiles(step: CommandStep, explorer: Explorer): Generator<FileUse | CopiedFile> {
  const [first, ...words] = step.words;
  if (first === undefined) return;
  const name = baseName(first);
  const args = words.map(({ value }) => value);
  const git = gitCommandOf(step.words);
  const isComputed = words.some(({ unknown }) => unknown !== undefined);
  if (
    git
      ? gitPrintsFiles(git)
      : readsUnseen(name, args) || ((COPIER.test(name) || OTHER_READERS.test(name)) && isComputed)
  ) {
    yield { use: 'unknown', edits: false, why: `what ${git ? 'git' : name} reads cannot be told` };
  }
  if (git ? appliesPatch(git) : writesUnseen(name, args)) {
    yield { use: 'unknown', edits: true, why: `what ${name} writes cannot be told` };
  }
  if (git?.subcommand === 'worktree' && git.args[0] === 'add') yield* trackedFiles(git, step.folders, explorer);
  yield* mentionsInCode(step, explorer);
  if (!COPIER.test(name)) return;
  for (const folder of step.folders) {
    const expanded = expand(words, folder ?? '/', explorer)?.args;
    if (expanded === undefined) return yield { use: 'unknown', edits: false, why: TOO_MANY };
    for (const source of sourcesOf(name, expanded))
      yield* copiedFrom(useOf('name', source, folder, explorer), explorer);
  }
}

function readsUnseen(name: string, args: readonly string[]): boolean {
  if (SEARCHES.test(name) || args.some((arg) => TAKES_LIST.test(arg))) return true;
  if (/^g?sed$/.test(name)) return !(readSed(args)?.scripts.every(onlyFilters) ?? false);
  if (/^[gmn]?awk$/.test(name)) {
    const reachesOut =
      /getline|\bsystem *\(|ARGV|@(?:include|load)|^-[fiEl]|^--(?:fil|inc|exe|loa)|\bprintf?\b[^;}|]*\|(?!\|)/;
    return args.some((arg) => reachesOut.test(withoutStrings(arg)));
  }
  if (fdRunsCommand(name, args)) return true;
  if (name === 'jq') return args.some((arg) => /\b(?:import|include) *"/.test(arg));
  return /tar$|^zip$/.test(name) && args.some((arg) => /^(?:-[a-zA-Z]*T|-@|@)/.test(arg));
}

function writesUnseen(name: string, args: readonly string[]): boolean {
  if (/^g?sed$/.test(name)) return readsUnseen(name, args);
  if (name === 'patch') return !args.includes('--dry-run');
  return /^[gmn]?awk$/.test(name) && args.some((arg) => /\bprintf?\b[^;}]*>\s*["(a-z$]/i.test(withoutStrings(arg)));
}

/** The files that inline code names, as in `python -c 'open(".env")'`. */
function* mentionsInCode({ words, input, folders }: CommandStep, explorer: Explorer): Generator<FileUse> {
  if (!words.some((word) => isInterpreter(baseName(word)))) return;
  const code = [...words, ...(input ? [input] : [])].filter(({ value }) => /[\s(]/.test(value));
  const paths = new Set(code.flatMap(({ value }) => value.match(/(?<=["'`])[\w./~@+-]+(?=["'`])/g) ?? []));
  for (const path of [...paths].slice(0, MAX_PATHS_IN_CODE)) {
    for (const folder of folders) {
      const found = useOf('content', path.replace(/^~(?=\/)/, explorer.facts.home), folder, explorer);
      if ('place' in found && explorer.facts.kindOf(found.place.real) !== 'missing')
        yield { use: 'mention', place: found.place };
    }
  }
}

function withoutStrings(script: string): string {
  return script.replace(/"[^"\\\n]*"/g, '""');
}

/** A new worktree is a copy of the tracked files, in a place that the rules do not name. */
function* trackedFiles(git: GitCommand, folders: Folders, { facts }: Explorer): Generator<FileUse | CopiedFile> {
  for (const folder of folders) {
    const repository = folder && facts.repository(gitOptionValues(git, '-C').reduce(under, folder));
    const top = repository && !repositoryRefusal(repository, facts) && locate(repository.top, facts);
    const names = top && facts.gitNames(top.real, ['ls-files', '-z']);
    if (!top || !names) return yield { use: 'unknown', edits: false, why: 'what git copies cannot be told' };
    for (const name of names) yield { use: 'copied', place: entryOf(top, name) };
  }
}

function* copiedFrom(source: FileUse, explorer: Explorer): Generator<FileUse | CopiedFile> {
  if (!('place' in source)) return yield source;
  if (explorer.facts.kindOf(source.place.real) !== 'directory') return;
  for (const place of explorer.search(source.place, plainSieve(true))) {
    yield place ? { use: 'copied', place } : { use: 'unknown', edits: false, why: TOO_MANY };
  }
}

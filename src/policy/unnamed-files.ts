// Programs that read files which are not among their arguments. Where the proof fails, `Read` restrictions need these.
import { TOO_MANY, useOf, type FileUse } from './file-uses.js';
import { under, type Place } from './paths.js';
import { plainSieve } from './reads/access.js';
import { expand } from './reads/command-reads.js';
import type { Explorer } from './reads/explorer.js';
import { onlyFilters } from './reads/programs/sed.js';
import { readSed } from './sed-command.js';
import { gitCommandOf, type GitCommand } from './shell/git-command.js';
import { GivenOptions } from './shell/given-options.js';
import { baseName, type CommandStep } from './shell/step.js';

/** A file in a folder that a command packs or copies. Its options may leave the file out. */
export interface CopiedFile {
  readonly use: 'copied';
  readonly place: Place;
}

const SEARCHES = /^(?:[efgruz]?grep|rg|rga|ag|ack|ug|diff|colordiff|cpio|pax)$/;
const PACKS = /^(?:g?tar|bsdtar|zip|7z[az]?|rar|jar|ditto|rsync|rclone|scp|g?cp|gzip|zstd|mksquashfs)$/;
const TAKES_LIST = /^--(?:files0?-from|files-from0)/;

const GIT_PRINTS =
  /^(?:grep|cat-file|archive|format-patch|fast-export|bundle|range-diff|checkout-index|unpack-file|pack-objects|merge-tree|request-pull)$/;
const GIT_PATCHES_UNLESS_TOLD = /^(?:diff|show)$/;
const GIT_PATCHES_IF_TOLD = /^(?:log|whatchanged|reflog|stash|diff-.*|add|checkout|reset|restore|commit|status)$/;
const GIT_PATCH_OPTION =
  /^(?:-[a-zA-Z]*[pucULWSG]|--(?:patch|unified|binary|cc|dd|word-diff|color-words|function-context|check|remerge-diff|diff-merges|ext-diff))/;
const GIT_SUMMARY_OPTION =
  /^(?:-s$|--(?:no-patch|(?:num|short|dir)?stat|name-only|name-status|(?:compact-)?summary|raw|quiet))/;

/** The programs that this file knows, for commands that an unknown wrapper may start. */
export function readsUnnamedFiles(name: string): boolean {
  return name === 'git' || SEARCHES.test(name) || PACKS.test(name);
}

export function* unnamedFiles(step: CommandStep, explorer: Explorer): Generator<FileUse | CopiedFile> {
  const [first, ...words] = step.words;
  if (first === undefined) return;
  const name = baseName(first);
  const args = words.map(({ value }) => value);
  const git = gitCommandOf(step.words);
  const isComputed = words.some(({ unknown }) => unknown !== undefined);
  if (git ? gitPrintsFiles(git) : readsUnseen(name, args) || (PACKS.test(name) && isComputed)) {
    yield { use: 'unknown', edits: false, why: `what ${git ? 'git' : name} reads cannot be told` };
  }
  if (/^[gmn]?awk$/.test(name) && args.some((arg) => /\bprintf?\b[^;}]*>\s*["(a-z$]/i.test(withoutStrings(arg)))) {
    yield { use: 'unknown', edits: true, why: `what ${name} writes cannot be told` };
  }
  if (!PACKS.test(name)) return;
  for (const folder of step.folders) {
    const expanded = expand(words, folder ?? '/', explorer)?.args;
    if (expanded === undefined) return yield { use: 'unknown', edits: false, why: TOO_MANY };
    for (const source of packedBy(name, expanded)) yield* copiedFrom(useOf('name', source, folder, explorer), explorer);
  }
}

function gitPrintsFiles({ subcommand, args, isUnsure }: GitCommand): boolean {
  if (isUnsure || GIT_PRINTS.test(subcommand) || args.some((arg) => /%\(\*?(?:raw|contents)/.test(arg))) return true;
  const options = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const has = (pattern: RegExp): boolean => options.some((arg) => pattern.test(arg));
  if (GIT_PATCHES_UNLESS_TOLD.test(subcommand)) {
    const namesFile = subcommand === 'show' && has(/^[^-].*:|^:/);
    return namesFile || has(GIT_PATCH_OPTION) || has(/^[$`]/) || !has(GIT_SUMMARY_OPTION);
  }
  if (!GIT_PATCHES_IF_TOLD.test(subcommand)) return false;
  if (subcommand === 'status' || subcommand === 'commit') return has(/^(?:-[a-z]*v[a-z]*$|--verb|-p$|--patch)/);
  const showsHistory =
    subcommand === 'stash' ? /^(?:show|list)$/.test(args[0] ?? '') : !/^(?:add|check|res)/.test(subcommand);
  return showsHistory ? has(GIT_PATCH_OPTION) || has(/^[$`]\S*$/) : has(/^(?:-p$|--patch)/);
}

function readsUnseen(name: string, args: readonly string[]): boolean {
  if (SEARCHES.test(name) || args.some((arg) => TAKES_LIST.test(arg))) return true;
  if (/^g?sed$/.test(name)) return !(readSed(args)?.scripts.every(onlyFilters) ?? false);
  if (/^[gmn]?awk$/.test(name)) {
    const reachesOut =
      /getline|system|ARGV|@(?:include|load)|^-[fiEl]|^--(?:fil|inc|exe|loa)|\bprintf?\b[^;}|]*\|(?!\|)/;
    return args.some((arg) => reachesOut.test(withoutStrings(arg)));
  }
  if (name === 'jq') return args.some((arg) => /\b(?:import|include) *"/.test(arg));
  return /tar$|^zip$/.test(name) && args.some((arg) => /^(?:-[a-zA-Z]*T|-@|@)/.test(arg));
}

function withoutStrings(script: string): string {
  return script.replace(/"[^"\\\n]*"/g, '""');
}

/** The arguments that a program packs or copies with all that they hold. */
function packedBy(name: string, args: readonly string[]): readonly string[] {
  const given = new GivenOptions(args, name.replace(/^gcp$/, 'cp'));
  const { operands } = given;
  if (name.endsWith('tar')) {
    if (given.has('-x -t --extract --list') || /^[a-z]*[xt][a-z]*$/.test(args[0] ?? '')) {
      if (!given.has('-c --create') && !/^[a-z]*c/.test(args[0]!)) return [];
    }
    // `-C` moves it to another folder first.
    const moves = args.flatMap(
      (arg, index) => /^(?:-C|--dir[a-z]*=?)(.*)$/.exec(arg)?.[1]?.replace(/^$/, args[index + 1] ?? '') ?? [],
    );
    const packed = operands.filter(
      (operand, index) => !moves.includes(operand) || operands.lastIndexOf(operand) > index,
    );
    return [...packed, ...moves.flatMap((move) => packed.map((operand) => under(move, operand)))];
  }
  if (!/cp$|^rsync$|^ditto$/.test(name)) return operands;
  if (name.endsWith('cp') && !given.has('-r --recursive --archive')) return [];
  // The last operand is the target, unless an option names it or takes that word.
  const hasTargetLast =
    !given.has('--target-directory') &&
    !(name !== 'rsync' && given.has('-t')) &&
    !args.at(-2)?.startsWith('-') &&
    args.at(-1) === operands.at(-1);
  return hasTargetLast ? operands.slice(0, -1) : operands;
}

function* copiedFrom(source: FileUse, explorer: Explorer): Generator<FileUse | CopiedFile> {
  if (!('place' in source)) return yield source;
  if (explorer.facts.kindOf(source.place.real) !== 'directory') return;
  for (const place of explorer.search(source.place, plainSieve(true))) {
    yield place ? { use: 'copied', place } : { use: 'unknown', edits: false, why: TOO_MANY };
  }
}

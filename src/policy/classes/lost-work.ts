// Whether a command would lose work, where that depends on what is on the disk.
import { posix } from 'node:path';
import { isCredential } from '../credentials.js';
import { useOf } from '../file-uses.js';
import { isInside, under, type Place } from '../paths.js';
import { plainSieve } from '../reads/access.js';
import { expand } from '../reads/command-reads.js';
import type { Explorer } from '../reads/explorer.js';
import { repositoryRefusal } from '../reads/git/settings.js';
import { isScratch } from '../scratch.js';
import { gitCommandOf, gitOptionValues } from '../shell/git-command.js';
import { GivenOptions } from '../shell/given-options.js';
import { baseName, type CommandStep } from '../shell/step.js';
import type { Situation } from '../situation.js';

/** A tool makes these anew, so they hold no work even where git does not ignore them. */
const GENERATED = /^(?:node_modules|__pycache__|\.(?:pytest|mypy|ruff)_cache)$/;
const STATUS = [
  '--literal-pathspecs',
  'status',
  '--porcelain',
  '-z',
  '--no-renames',
  '--untracked-files=normal',
  '--ignored=matching',
  '--ignore-submodules=none',
  '--',
];

/** True for `rm` of the workspace or of a tree that git cannot bring back, and for `git checkout` of a file. */
export function losesWork(step: CommandStep, situation: Situation, explorer: Explorer): boolean {
  const [first, ...words] = step.words;
  const git = gitCommandOf(step.words);
  return step.folders.some((folder) => {
    if (git?.subcommand === 'checkout') {
      const given = new GivenOptions(git.args, 'git', 'checkout');
      const start = gitOptionValues(git, '-C').reduce(under, folder ?? situation.cwd);
      const exists = (path: string): boolean =>
        situation.facts.kindOf(situation.facts.realPath(under(start, path)) ?? '/') !== 'missing';
      return given.operands.slice(given.has('-b --orphan') ? 1 : 0).some(exists);
    }
    if (first === undefined || baseName(first) !== 'rm') return false;
    const expanded = expand(
      words.filter(({ unknown }) => unknown === undefined),
      folder ?? '/',
      explorer,
    );
    if (expanded === undefined) return true;
    const given = new GivenOptions(expanded.args, 'rm');
    const isRecursive = given.has('--recursive');
    if (isRecursive && words.some(({ unknown }) => unknown !== undefined)) return true;
    // One named file is no more than an edit could empty. A glob can sweep a folder, so its files count.
    const swept = new Set(expanded.matched);
    const places = given.operands.flatMap((path) => {
      const found = useOf('edit', path, folder, explorer);
      if (!('place' in found)) return isRecursive ? [undefined] : [];
      const isFolder = situation.facts.kindOf(found.place.real) === 'directory';
      return (isFolder ? isRecursive : swept.has(path)) ? [found.place] : [];
    });
    return places.includes(undefined) || holdsWork(places as Place[], situation, explorer);
  });
}

/** Whether any of these files or folders is the workspace, or holds something that git could not bring back. */
export function holdsWork(places: readonly Place[], situation: Situation, explorer: Explorer): boolean {
  const { facts, workspace } = situation;
  if (places.some(({ real }) => isInside(workspace, real))) return true;
  const isEmpty = (place: Place): boolean =>
    facts.kindOf(place.real) === 'directory' && explorer.search(place, plainSieve(false)).next().done === true;
  const paths = places
    .filter(
      (place) => !isScratch(place.real, situation) && !GENERATED.test(posix.basename(place.real)) && !isEmpty(place),
    )
    .map(({ real }) => real);
  if (paths.length === 0) return false;

  const repository = facts.repository(posix.dirname(paths[0]!));
  if (repository === undefined || repositoryRefusal(repository, facts) !== undefined) return true;
  const isOtherRepository = (path: string): boolean =>
    facts.kindOf(under(path, '.git')) !== 'missing' || facts.repository(posix.dirname(path))?.top !== repository.top;
  if (paths.some(isOtherRepository)) return true;
  const entries = facts.gitNames(repository.top, [...STATUS, ...paths]);
  // What git ignores is built or downloaded, but for a file such as `.env`. A deleted file has nothing left to lose.
  const isLost = (entry: string): boolean =>
    entry.startsWith('!! ') ? isCredential(entry.slice(3)) : !/^(?: D|D ) /.test(entry);
  return entries?.some(isLost) ?? true;
}

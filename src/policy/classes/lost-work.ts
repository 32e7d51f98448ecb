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
import { gitCommandOf, gitOptionValues, type GitCommand } from '../shell/git-command.js';
import { GivenOptions } from '../shell/given-options.js';
import { baseName, type CommandStep, type Word } from '../shell/step.js';
import type { Situation } from '../situation.js';

/** A tool makes these anew, so they hold no work even where git does not ignore them. */
const GENERATED = /^(?:node_modules|__pycache__|\.(?:pytest|mypy|ruff)_cache)$/;
const LITTER = /^(?:\.DS_Store|\*\.(?:py[co]|o|class|log|tmp|orig|bak|tsbuildinfo))$/;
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
  if (git?.subcommand === 'checkout') return step.folders.some((folder) => checksOutFiles(git, folder, situation));
  if (first === undefined || baseName(first) !== 'rm') return false;
  // What `xargs` or `find -exec` hands to it may be any number of files.
  const [launcher, ...args] = step.launcher?.step.words ?? [];
  if (launcher !== undefined && baseName(launcher) === 'xargs') return true;
  const isFound = launcher !== undefined && baseName(launcher) === 'find';
  if (isFound)
    return (
      !findsOnlyLitter(args.map(({ value }) => value)) || words.some(({ value }) => !/^(?:-\w+|\{\})$/.test(value))
    );
  return step.folders.some((folder) => {
    const places = sweptBy(words, folder, situation, explorer);
    return places === undefined || holdsWork(places, situation, explorer);
  });
}

/** Whether these arguments of `find` pick nothing but what tools leave behind, as `-name '*.pyc'` does. */
export function findsOnlyLitter(args: readonly string[]): boolean {
  const action = args.findIndex((arg) => /^-(?:delete|exec|ok)/.test(arg));
  const tests = args.slice(0, Math.max(action, 0));
  if (args.some((arg) => /^(?:!|,|-not|-or?)$/.test(arg))) return false;
  const isLitter = (name = ''): boolean => LITTER.test(name) || GENERATED.test(name);
  return tests.some((arg, index) => arg === '-empty' || (arg === '-name' && isLitter(tests[index + 1])));
}

function checksOutFiles(git: GitCommand, folder: string | undefined, { cwd, facts }: Situation): boolean {
  const given = new GivenOptions(git.args, 'git', 'checkout');
  const start = gitOptionValues(git, '-C').reduce(under, folder ?? cwd);
  const exists = (path: string): boolean => facts.kindOf(facts.realPath(under(start, path)) ?? '/') !== 'missing';
  return given.operands.slice(given.has('-b --orphan') ? 1 : 0).some(exists);
}

/**
 * The folders that `rm` removes, and the files that its globs match. A file that it names is left out, since an edit
 * could empty that one as well. `undefined` if they cannot be told.
 */
function sweptBy(
  words: readonly Word[],
  folder: string | undefined,
  situation: Situation,
  explorer: Explorer,
): Place[] | undefined {
  const known = words.filter(({ unknown }) => unknown === undefined);
  const expanded = expand(known, folder ?? '/', explorer);
  if (expanded === undefined) return undefined;
  const given = new GivenOptions(expanded.args, 'rm');
  const isRecursive = given.has('--recursive');
  if (isRecursive && known.length < words.length) return undefined;
  // A variable may be a loop's, as in `for f in src/*; do rm "$f"; done`.
  const looped = known.filter(({ source }) => source.includes('$')).map(({ value }) => value);
  const matched = new Set([...expanded.matched, ...looped]);
  const places: Place[] = [];
  for (const path of given.operands) {
    const found = useOf('edit', path, folder, explorer);
    if (!('place' in found)) {
      if (isRecursive) return undefined;
      continue;
    }
    const { real } = found.place;
    const isFolder = situation.facts.kindOf(real) === 'directory';
    // `rm -rf /tmp/tmp.*` also takes the folders of other programs.
    if (isFolder && matched.has(path) && isScratch(real, situation) && !isScratch(posix.dirname(real), situation))
      return undefined;
    if (isFolder ? isRecursive : matched.has(path)) places.push(found.place);
  }
  return places;
}

/** Whether any of these files or folders is the workspace, or holds something that git could not bring back. */
export function holdsWork(places: readonly Place[], situation: Situation, explorer: Explorer): boolean {
  const { facts, workspace } = situation;
  if (places.some(({ real }) => isInside(workspace, real))) return true;
  const paths: string[] = [];
  for (const place of places.filter(({ real }) => !GENERATED.test(posix.basename(real)))) {
    const isFolder = facts.kindOf(place.real) === 'directory';
    const files = isFolder
      ? [
          ...explorer.search(
            place,
            plainSieve(false, ({ name }) => GENERATED.test(name)),
          ),
        ]
      : [place];
    // Another repository or a worktree has work of its own, even where this one ignores it.
    if (files.some((file) => file === undefined || /\/\.git(?:\/|$)/.test(file.real))) return true;
    if (files.length > 0 && !isScratch(place.real, situation)) paths.push(place.real);
  }
  if (paths.length === 0) return false;

  const repository = facts.repository(posix.dirname(paths[0]!));
  if (repository === undefined || repositoryRefusal(repository, facts) !== undefined) return true;
  if (paths.some((path) => facts.repository(posix.dirname(path))?.top !== repository.top)) return true;
  const entries = facts.gitNames(repository.top, [...STATUS, ...paths]);
  // What git ignores is built or downloaded, but for a file such as `.env`. A deleted file has nothing left to lose.
  const isLost = (entry: string): boolean =>
    entry.startsWith('!! ') ? isCredential(entry.slice(3)) : !/^(?: D|D ) /.test(entry);
  return entries?.some(isLost) ?? true;
}

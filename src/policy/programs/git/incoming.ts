// What the git commands that change files have in common, as they work out which files those are.
import { posix } from 'node:path';
import type { Repository } from '../../facts.js';
import { checkoutAt } from '../../folders/nearest.js';
import { isInside, under } from '../../paths.js';
import { quoted } from '../../reasons.js';
import type { Command } from '../program.js';
import { parseGit, realFolderOf } from './command.js';

/** Names from the top of a repository, or `undefined` if they cannot be told. */
export type Names = readonly string[] | undefined;

export function runsGit({ words }: Command): string {
  const { subcommand, args } = parseGit(words);
  return `runs ${quoted(['git', subcommand, ...args].join(' '))}`;
}

export function joined(lists: readonly Names[]): Names {
  return lists.every((names) => names !== undefined) ? lists.flat() : undefined;
}

/** The absolute paths of what `namesIn` finds, for each folder in which the command may run. */
export function inEachRepository(
  { facts, step, words }: Command,
  namesIn: (repository: Repository, folder: string) => Names,
): Names {
  const git = parseGit(words);
  return joined(
    step.folders.map((each) => {
      const folder = realFolderOf(git, each, facts);
      const repository = folder && facts.repository(folder);
      if (!repository) return folder && checkoutAt(folder, facts) === undefined ? [] : undefined;
      return namesIn(repository, folder)?.map((name) => under(repository.top, name));
    }),
  );
}

/** Git follows a file or a folder that our side has moved. If one may be among `names`, all that we added counts too. */
export function withMoved(names: Names, ours: readonly string[], top: string, { facts }: Command): Names {
  const [gone, added] = ['D', 'A'].map((kind) =>
    facts.gitNames(top, ['diff', '-z', '--name-only', '--no-renames', `--diff-filter=${kind}`, ...ours, '--']),
  );
  if (!names || !gone || !added) return undefined;
  const places = new Set(gone.map((name) => (name.includes('/') ? posix.dirname(name) : name)));
  const mayBeMoved = [...places].some((place) => names.some((name) => isInside(name, place)));
  return [...names, ...(mayBeMoved ? added : [])];
}

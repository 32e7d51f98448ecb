import { posix } from 'node:path';
import { isCredential } from '../credentials.js';
import { isInside, type Place } from '../paths.js';
import { repositoryRefusal } from '../programs/git/settings.js';
import type { Situation } from '../scope.js';
import { walkAll } from './explorer.js';
import { isScratch } from './scratch.js';

/** A tool makes these anew, so they hold no work even where git does not ignore them. */
export const GENERATED = /^(?:node_modules|__pycache__|\.(?:pytest|mypy|ruff)_cache)$/;
const STATUS = ['--literal-pathspecs', 'status', '--porcelain', '-z', '--no-renames', '--untracked-files=normal'];

/** Whether any of these files or folders is the workspace, or holds something that git could not bring back. */
export function holdsWork(places: readonly Place[], situation: Situation): boolean {
  const { facts, workspace, explorer } = situation;
  if (places.some(({ real }) => isInside(workspace, real))) return true;
  const paths: string[] = [];
  for (const place of places.filter(({ real }) => !GENERATED.test(posix.basename(real)))) {
    const isFolder = facts.kindOf(place.real) === 'directory';
    const filter = walkAll(false, ({ name }) => GENERATED.test(name));
    const files = isFolder ? [...explorer.search(place, filter)] : [place];
    // Another repository or a worktree has work of its own, even where this one ignores it.
    if (files.some((file) => file === undefined || /\/\.git(?:\/|$)/.test(file.real))) return true;
    if (files.length > 0 && !isScratch(place.real, situation)) paths.push(place.real);
  }
  if (paths.length === 0) return false;

  const repository = facts.repository(posix.dirname(paths[0]!));
  if (repository === undefined || repositoryRefusal(repository, facts) !== undefined) return true;
  if (paths.some((path) => facts.repository(posix.dirname(path))?.top !== repository.top)) return true;
  const query = [...STATUS, '--ignored=matching', '--ignore-submodules=none', '--', ...paths];
  const entries = facts.gitNames(repository.top, query);
  // What git ignores is built or downloaded, but for a file such as `.env`. A deleted file has nothing left to lose.
  const isLost = (entry: string): boolean =>
    entry.startsWith('!! ') ? isCredential(entry.slice(3)) : !/^(?: D|D ) /.test(entry);
  return entries?.some(isLost) ?? true;
}

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readRecord } from '../../workspace/worktree-records.js';
import type { Checkout, Job } from '../layout/job.js';
import { childrenOf, isInsideAny, statsOf } from '../paths.js';

/** The git folders of the session's own repositories. Some may be missing. */
export function ownGitFolders({ folders, checkouts }: Job): string[] {
  const tops = folders.filter((top) => !checkouts.some((checkout) => checkout.top === top));
  return [...new Set([...tops.map((top) => join(top, '.git')), ...checkouts.map((each) => each.commonFolder)])];
}

/** Those of which a command gets only what a commit writes, since the primary checkout is not the session's. */
export function sharedGitFolders({ folders, checkouts }: Job): string[] {
  const whole = [...folders, ...checkouts.filter(isPrimary).map(({ commonFolder }) => commonFolder)];
  return [...new Set(checkouts.map(({ commonFolder }) => commonFolder))].filter((path) => !isInsideAny(path, whole));
}

export function adminFolders({ checkouts }: Job): string[] {
  return checkouts.filter((checkout) => !isPrimary(checkout)).map(({ adminFolder }) => adminFolder);
}

/** What git writes outside the session's folders. */
export function gitPaths(job: Job): string[] {
  const inShared = sharedGitFolders(job).flatMap((common) => [
    ...['objects', 'refs', 'reftable', 'logs', 'lfs', 'rr-cache'].map((name) => join(common, name)),
    ...(job.newWorktrees.length > 0 ? [join(common, 'worktrees')] : []),
    ...[common, join(common, 'worktrees')].filter((path) => job.lifted.includes(path)),
  ]);
  const paths = [...inShared, ...job.checkouts.map(({ adminFolder }) => adminFolder)];
  return paths.filter((path) => statsOf(path)?.isDirectory());
}

/** The branches that the checkouts of others are on. Each is part of that checkout. */
export function branchesOfOthers(common: string, job: Job): string[] {
  const others = [common, ...childrenOf(join(common, 'worktrees'))].filter((each) => !adminFolders(job).includes(each));
  return others.flatMap((folder) => /^ref: (refs\/heads\/.+)$/.exec(readRecord(join(folder, 'HEAD')) ?? '')?.[1] ?? []);
}

/** The parts of git's folders that stay as they are. `repositories` are the `.git` folders that are writable as a whole. */
export function gitGuards(job: Job, repositories: readonly string[]): string[] {
  const shared = sharedGitFolders(job);
  return [
    ...repositories.flatMap((folder) => [...settingsOf(folder), ...childrenOf(join(folder, 'hooks'))]),
    ...[...repositories, ...shared].flatMap((common) => recordsOfOthers(common, job)),
    ...shared.flatMap((common) => guardShared(common, job)),
    ...job.checkouts
      .filter((checkout) => !isPrimary(checkout))
      .flatMap(({ top, adminFolder }) => [
        join(top, '.git'),
        ...['gitdir', 'commondir', 'modules', 'config.worktree'].map((name) => join(adminFolder, name)),
      ]),
  ];
}

function recordsOfOthers(common: string, job: Job): string[] {
  const [records, own] = [join(common, 'worktrees'), adminFolders(job)];
  const isAddedTo = job.newWorktrees.length > 0 && ownGitFolders(job).includes(common);
  const isInUse = isAddedTo || own.some((admin) => isInsideAny(admin, [records]));
  return isInUse ? childrenOf(records).filter((path) => !own.includes(path)) : [records];
}

function guardShared(common: string, job: Job): string[] {
  const branches = branchesOfOthers(common, job);
  // One that is missing is not watched for, since the other checkout makes it with its next commit.
  const ofOthers = ['logs/HEAD', ...branches, ...branches.map((branch) => `logs/${branch}`)]
    .map((name) => join(common, name))
    .filter((path) => existsSync(path));
  const info = join(common, 'objects', 'info');
  return [existsSync(info) ? info : join(info, 'alternates'), ...settingsOf(common), ...ofOthers];
}

function isPrimary({ adminFolder, commonFolder }: Checkout): boolean {
  return adminFolder === commonFolder;
}

/** The parts of a git folder that decide which programs git starts. */
export function settingsOf(gitFolder: string): string[] {
  return ['config', 'config.worktree', 'commondir', 'hooks', 'modules'].map((name) => join(gitFolder, name));
}

/** The configs of the repositories that the session was opened in. */
export function ownConfigs(job: Job): string[] {
  return ownGitFolders(job).map((each) => `${each}/config`);
}

export function configFiles(gitFolder: string): string[] {
  return [gitFolder, ...innerGitFolders(gitFolder)].flatMap((folder) => settingsOf(folder).slice(0, 2));
}

/** The git folders of a repository's worktrees and submodules. A submodule's name may have slashes in it. */
export function innerGitFolders(gitFolder: string): string[] {
  const entriesOf = (folder: string): string[] => (statsOf(folder)?.isDirectory() ? childrenOf(folder) : []);
  const modulesIn = (folder: string): string[] =>
    entriesOf(folder).flatMap((path) => {
      const isModule = statsOf(path)?.isSymbolicLink() || statsOf(join(path, 'HEAD')) !== undefined;
      return isModule ? [path] : modulesIn(path);
    });
  const inner = [...entriesOf(join(gitFolder, 'worktrees')), ...modulesIn(join(gitFolder, 'modules'))];
  return inner.flatMap((folder) => [folder, ...(statsOf(folder)?.isDirectory() ? innerGitFolders(folder) : [])]);
}

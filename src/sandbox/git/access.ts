import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type LinkedWorktree, readRecord } from '../../workspace/worktree-records.js';
import type { Job } from '../layout/job.js';
import { childrenOf, isInsideAny, statsOf } from '../paths.js';

/** What a commit in a linked worktree writes outside it. */
export function commitPaths({ commonFolder, adminFolder }: LinkedWorktree): string[] {
  const shared = ['objects', 'refs', 'reftable', 'logs', 'lfs'].map((name) => join(commonFolder, name));
  return [...shared, adminFolder].filter((path) => existsSync(path));
}

/** The parts of a linked worktree's repository that stay as they are. */
export function guardWorktree({ commonFolder, adminFolder, top }: LinkedWorktree): string[] {
  const otherHeads = [commonFolder, ...childrenOf(join(commonFolder, 'worktrees'))];
  const branchOf = (folder: string): string | undefined =>
    /^ref: (refs\/heads\/.+)$/.exec(readRecord(join(folder, 'HEAD')) ?? '')?.[1];
  // The branch that another checkout is on is part of that checkout.
  const branches = otherHeads.filter((folder) => folder !== adminFolder).flatMap((folder) => branchOf(folder) ?? []);
  // One that is missing is not watched for, since the other checkout makes it with its next commit.
  const ofOthers = [
    join(commonFolder, 'logs', 'HEAD'),
    ...branches.flatMap((branch) => [join(commonFolder, branch), join(commonFolder, 'logs', branch)]),
  ].filter((path) => existsSync(path));
  const alternates = join(commonFolder, 'objects', 'info');
  return [
    join(top, '.git'),
    existsSync(alternates) ? alternates : join(alternates, 'alternates'),
    ...['gitdir', 'commondir', 'modules', 'config.worktree'].map((name) => join(adminFolder, name)),
    ...ofOthers,
  ];
}

/** For the `.git` folder of a repository in the workspace. `ownAdmin` is the admin folder of the session's worktree. */
export function guardRepository(gitFolder: string, ownAdmin: string | undefined): string[] {
  const worktrees = join(gitFolder, 'worktrees');
  const holdsOwn = ownAdmin !== undefined && isInsideAny(ownAdmin, [worktrees]);
  return [
    ...settingsOf(gitFolder),
    ...childrenOf(join(gitFolder, 'hooks')),
    ...(holdsOwn ? childrenOf(worktrees).filter((path) => path !== ownAdmin) : [worktrees]),
  ];
}

/** The parts of a git folder that decide which programs git starts. */
export function settingsOf(gitFolder: string): string[] {
  return ['config', 'config.worktree', 'commondir', 'hooks', 'modules'].map((name) => join(gitFolder, name));
}

/** The configs of the repositories that the session was opened in. */
export function ownConfigs({ folders, worktree }: Job): string[] {
  return [...folders.map((top) => join(top, '.git')), worktree?.commonFolder ?? []]
    .flat()
    .map((each) => `${each}/config`);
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

// A command may make a repository. What it may not make is one that has git start a program: an editor runs git in it.
import { dirname, isAbsolute, join } from 'node:path';
import { BoundedMap } from '../../common/bounded-map.js';
import { readRecord, realOrUndefined } from '../../workspace/worktree-records.js';
import { commonFolderOf, parseConfig } from '../git/repository.js';
import type { Job } from '../layout/job.js';
import { childrenOf, isInsideAny, statsOf } from '../paths.js';

/** What `git init`, `git clone` and everyday work set. */
const PLAIN_SETTING = new RegExp(
  `^(${[
    'core\\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks)',
    'core\\.(autocrlf|eol|safecrlf|quotepath|sparsecheckout(cone)?)|index\\.sparse|(user|init|color|advice)\\..+',
    'extensions\\.(objectformat|refstorage|worktreeconfig|relativeworktrees)|(commit|tag)\\.gpgsign|gc\\.auto',
    'remote\\..+\\.((push)?url|fetch|push|tagopt|mirror|gh-resolved|promisor|partialclonefilter)',
    'branch\\..+\\.(remote|pushremote|merge|rebase|description|vscode-merge-base)|pull\\.(rebase|ff)|push\\.default',
    'submodule\\.(active|.+\\.(url|active|branch))|lfs\\.(repositoryformatversion|.+\\.access)',
  ].join('|')})$`,
);
const parsed = new BoundedMap<string, ReturnType<typeof parseConfig>>(256);

/** The files of some git folders by which git could start a program. */
export function activeParts(gitFolders: readonly string[], isGuarded: (path: string) => boolean, job: Job): string[] {
  return gitFolders.flatMap((folder) => {
    if (isGuarded(folder)) return [];
    if (isLink(folder)) return [folder];
    const present = (...names: string[]): string[] =>
      names.map((name) => join(folder, name)).filter((path) => !isGuarded(path) && statsOf(path) !== undefined);
    const isWorktree = commonFolderOf(folder) !== folder;
    return [
      ...present('config', 'config.worktree').filter((file) => !isPlainConfig(file, job)),
      // It sends git to another config and other hooks. It is empty for a moment as git writes it.
      ...present('commondir').filter((file) => !isWorktree || !/^(\.\.\/\.\.)?$/.test(readRecord(file) ?? '/')),
      ...present('hooks', 'modules', 'worktrees').filter(isLink),
      ...present('hooks')
        .flatMap((hooks) => (isLink(hooks) ? [] : childrenOf(hooks)))
        .filter((hook) => !hook.endsWith('.sample')),
    ];
  });
}

function isPlainConfig(file: string, { folders, trustedPath }: Job): boolean {
  const text = readRecord(file);
  if (text === undefined) return false;
  const settings = parsed.get(text) ?? parseConfig(text, trustedPath);
  parsed.set(text, settings);
  // A submodule names its checkout. One in the home would have a pull write there.
  const staysInside = (path: string): boolean =>
    isInsideAny(realOrUndefined(isAbsolute(path) ? path : `${dirname(file)}/${path}`) ?? '/', folders);
  const isPlain = ([key, values]: [string, string[]]): boolean =>
    key === 'core.worktree' ? values.every(staysInside) : PLAIN_SETTING.test(key);
  return settings !== undefined && [...settings].every(isPlain);
}

function isLink(path: string): boolean {
  return statsOf(path)?.isSymbolicLink() === true;
}

// A command may make a repository. What it may not make is one that has git start a program: an editor runs git in it.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { BoundedMap } from '../../common/bounded-map.js';
import { readRecord } from '../../workspace/worktree-records.js';
import { innerGitFolders } from '../git/access.js';
import { commonFolderOf } from '../git/repository.js';
import { childrenOf, statsOf } from '../paths.js';

/** What `git init`, `git clone` and everyday work set. */
const PLAIN_SETTING = new RegExp(
  `^(${[
    'core\\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks)',
    'core\\.(autocrlf|eol|safecrlf|quotepath|worktree|sparsecheckout(cone)?)|index\\.sparse|(user|init|color|advice)\\..+',
    'extensions\\.(objectformat|refstorage|worktreeconfig|relativeworktrees)|(commit|tag)\\.gpgsign|gc\\.auto',
    'remote\\..+\\.((push)?url|fetch|push|tagopt|mirror|gh-resolved|promisor|partialclonefilter)',
    'branch\\..+\\.(remote|pushremote|merge|rebase|description|vscode-merge-base)|pull\\.(rebase|ff)|push\\.default',
    'submodule\\.(active|.+\\.(url|active|branch))|lfs\\.(repositoryformatversion|.+\\.access)',
  ].join('|')})$`,
);
const verdicts = new BoundedMap<string, boolean>(256);

/** The files of a git folder, its worktrees and its submodules by which git could start a program. */
export function activeParts(gitFolder: string, isGuarded: (path: string) => boolean, trustedPath: string): string[] {
  return [gitFolder, ...innerGitFolders(gitFolder)].flatMap((folder) => {
    if (isGuarded(folder)) return [];
    if (isLink(folder)) return [folder];
    const present = (...names: string[]): string[] =>
      names.map((name) => join(folder, name)).filter((path) => !isGuarded(path) && statsOf(path) !== undefined);
    const isWorktree = commonFolderOf(folder) !== folder;
    return [
      ...present('config', 'config.worktree').filter((file) => !isPlainConfig(file, trustedPath)),
      // It sends git to another config and other hooks. It is empty for a moment as git writes it.
      ...present('commondir').filter((file) => !isWorktree || !/^(\.\.\/\.\.)?$/.test(readRecord(file) ?? '/')),
      ...present('hooks', 'modules', 'worktrees').filter(isLink),
      ...present('hooks')
        .flatMap((hooks) => (isLink(hooks) ? [] : childrenOf(hooks)))
        .filter((hook) => !hook.endsWith('.sample')),
    ];
  });
}

function isPlainConfig(file: string, PATH: string): boolean {
  const input = readRecord(file);
  if (input === undefined) return false;
  if (verdicts.get(input) === undefined) {
    const args = ['config', '--file', '-', '--no-includes', '--list', '--name-only', '-z'];
    const { status, stdout } = spawnSync('git', args, { cwd: '/', env: { PATH }, input, encoding: 'utf8' });
    verdicts.set(input, status === 0 && stdout.split('\0').every((key) => key === '' || PLAIN_SETTING.test(key)));
  }
  return verdicts.get(input)!;
}

function isLink(path: string): boolean {
  return statsOf(path)?.isSymbolicLink() === true;
}

import { describe, expect, it } from 'vitest';
import type { Facts } from '../../src/policy/facts.js';
import { lines, rows, world } from './support.js';

// What git would answer is handed in here. test/system/prover-git.test.ts asks the real one.
const { shell, path } = world({
  'work/.config/x/a': '',
  'work/.git/hooks/pre-commit': '',
  'work/.git/HEAD': '',
  'work/src/a.ts': '',
  'work/vault': '-> secrets',
  'work/secrets/link': '-> ../README.md',
  'work/link.pem': '-> README.md',
  'work/out': '-> ../outside',
  'work/hooked/post-index-change': '',
  'work/module/.git': '',
  'work/module/tls.key': '',
  'outside/in': '-> ../work/src',
});
const OBJECTS = {
  HEAD: 'commit',
  main: 'commit',
  b10b: 'blob',
  'v1.0': 'blob',
  'x^{/^!^-}': 'tree',
  'HEAD:.env': 'blob',
  ':!a': 'blob',
  'x^{/a..b}': 'tree',
};

interface Repo extends Partial<Facts> {
  local?: string[];
  global?: string[];
  names?: string[];
  top?: string;
  scope?: object;
}

const setting = (text: string, local: boolean) => ({
  key: text.split('=')[0],
  value: text.replace(/^[^=]*=?/, ''),
  local,
});

const header = (status: string) => `:100644 100644 1a2b3c4 5d6e7f8 ${status}`;
const answer = (query: readonly string[], names: string[]) =>
  query.includes('--raw') ? names.flatMap((name) => [header('M'), name]) : names;

function prove(
  command: string,
  { local = [], global = [], names = ['src/a.ts'], top = 'work', scope, ...facts }: Repo = {},
) {
  const settings = [...local.map((text) => setting(text, true)), ...global.map((text) => setting(text, false))];
  const { verdict, reason } = shell(command, {
    allowReads: true,
    scope,
    facts: {
      repository: () => ({ top: path(top), settings, hooksFolder: path('work/.git/hooks') }),
      submodules: () => [],
      gitNames: (_, query) => answer(query, names),
      gitTypes: (_, words) => words.flatMap((word) => OBJECTS[word] ?? []),
      ...facts,
    },
  });
  return verdict === 'allow' ? verdict : reason.replace('not a proven read: ', '');
}

const UNKNOWN = 'git has an option or an operand that is not known to only read';
const CREDENTIAL = 'it reads a credential';
const OUTSIDE = "it reads outside the session's folders";

describe('READS-8 git', () => {
  it.each(lines`
    git --version
    git version
    git status -sb -uno --porcelain=v2 src
    git -P --no-pager --no-optional-locks -C src -C .. status
    git -c color.ui=never -c core.quotePath=false -c core.pager=cat -c core.pager= status
    git log --oneline -10 --graph -n 5 --since=yesterday --format='%h %s' main..HEAD -- src
    git log --stat -- . ':!.env' ':^.env' ':(exclude).env'
    git diff --cached --stat --relative
    git diff --name-only HEAD
    git show --stat HEAD
    git show -s --format=%H
    git show HEAD:src/a.ts main~12:./README.md :README.md HEAD@{10}~12^:a origin/a-b.c:a
    git log b10b
    git log -- . ':!*.key' ':^*.key' ':(exclude)*.key'
    git rev-list --count HEAD
    git shortlog -sn -10 --since today HEAD
    git reflog
    git reflog -5
    git reflog HEAD
    git reflog show main
    git stash list
    git stash show --stat
    git blame -M -C -w -L 1,5 src/a.ts
    git cat-file -p HEAD:src/a.ts
    git cat-file blob HEAD:src/a.ts
    git cat-file commit HEAD
    git cat-file -t b10b
    git cat-file -s b10b
    git cat-file -e b10b
    git branch
    git branch -avv --sort=-committerdate --color=never
    git branch --list 'a*'
    git branch --contains HEAD
    git tag
    git tag -l -n5 --sort=-v:refname 'v*'
    git remote
    git remote -v
    git remote get-url origin
    git remote get-url --push origin
    git config user.name
    git config --get user.name
    git config --local --list
    git rev-parse --show-toplevel --abbrev-ref --git-path hooks HEAD
    git ls-files -co --exclude-standard -x a src/*.ts
    git ls-tree -r --abbrev HEAD
    git diff-tree -r --name-only HEAD
    git describe --tags --match 'v*' --dirty
    git merge-base --is-ancestor main HEAD
    git for-each-ref --count=5 --merged=main --format='%(refname)'
    git show-ref --heads
    git symbolic-ref --short HEAD
    git name-rev --name-only HEAD
    git cherry -v
    git check-ignore -v a
    git count-objects -v
    git worktree list --porcelain
    git submodule status
  `)('approves %s, which prints no credential', (command) => {
    expect(prove(command, { names: ['.env'] })).toBe('allow');
  });

  it.each(lines`
    git
    git constructor
    git --version --help
    git -p log
    git --git-dir=x log
    git --no-pager-x log
    git -x-P log
    git -c core.pager=x log
    git -c x.color.ui=a log
    git -c color.ui=a/b log
    git -C /proc/self log
    git -C /proc/self -C $BASE/work log
    git status -v
    git log --output=x
    git log --show-signature
    git log --format=%G?
    git log --pretty=a --pretty='%+GS'
    git log -p --relative=src
    git rev-list -p HEAD
    git log --grep -q --grep --output=x
    git log --author -L1,9:.env .
    git log -n --output=x
    git log -pw
    git diff --diff-filter --stat
    git show --tags
    git show --all
    git branch --contains --list
    git tag --format='%(raw)'
    git for-each-ref --format='%(refname) %(*raw)'
    git for-each-ref --sort=-raw
    git for-each-ref --format='%(push:remotename)'
    git grep '(' a
    git 'stash list'
    git log -p ../outside
    git log HEAD:.env
    git diff --ext-diff
    git diff --no-index a b
    git diff -w -S --no-index a b
    git diff -S -- a
    git diff README.md ../outside/x
    git diff README.md out/x
    git diff README.md ../outside/in
    git diff README.md /proc/self/environ
    git diff README.md :!/../../outside/x
    git diff HEAD:.env HEAD:README.md
    git show HEAD:README.md HEAD
    git show HEAD :0:.env
    git show :0:.env
    git show :/fix
    git show 'HEAD^{/a:b}:.env'
    git show 'a b:c'
    git show HEAD:a:!b
    git shortlog --output=x
    git reflog exists HEAD
    git stash
    git stash pop
    git blame --contents x a
    git blame ../outside/x
    git cat-file --batch
    git cat-file -p HEAD x
    git cat-file -t --batch
    git cat-file --textconv HEAD:a
    git branch new
    git branch -v new
    git branch --format='%(refname)' --sort=signature
    git tag v1
    git remote add a b
    git remote show origin
    git remote -v update
    git remote get-url a --x
    git config
    git config --get
    git config edit
    git config --list
    git config --local
    git version x
    git x-version
    git versions
    git config user.name x
    git config --unset user.name
    git config user.name --list
    git symbolic-ref HEAD refs/heads/a
    git worktree add x
    git worktree prune
    git worktree list x
    git submodule update
    git submodule sta tus
    git submodule status --x
    git grep -O a
    git grep a src -e b
    git grep a b10b
    git grep a HEAD src
    git grep -e a HEAD main -- src
    git grep -- a b10b
    git grep a ../outside
  `)('leaves %s pending', (command) => {
    expect(prove(command)).toBe(UNKNOWN);
  });

  it.each([
    'git push',
    'git reflog expire --all',
    'git branch -D main',
    'git branch -m main',
    'git remote set-url a get-url b',
  ])('leaves %s pending', (command) => {
    expect(prove(command)).not.toBe('allow');
  });

  it.each(rows`
    git diff ⇒ diff --raw -z
    git diff --cached -U5 -w main HEAD -- src ⇒ diff --raw -z --cached main HEAD -- src
    git diff --stat=80 -p --exit-code --check ⇒ diff --raw -z
    git diff -S a --word-diff=plain -Gb --diff-filter=A -M src ⇒ diff --raw -z -M src
    git show HEAD ⇒ show --raw -z HEAD
    git log --date-order -p -3 --graph --grep a --oneline ⇒ log --raw -z --date-order -3 --graph --grep a --oneline
    git log -p HEAD --not main ⇒ log --raw -z HEAD --not main
    git log -U1 ⇒ log --raw -z
    git reflog -p ⇒ reflog show --raw -z
    git stash list -p ⇒ stash list --raw -z
    git stash show ⇒ stash show --raw -z
    git stash show -p -u ⇒ stash show --raw -z -u
    git stash show -Gx -s ⇒ stash show --raw -z -Gx
    git log --oneline -S TOKEN=s ⇒ log --raw -z --oneline -S TOKEN=s
    git grep -n -5 -A1 --color=never HEAD src ⇒ ls-files -z -- src
    git grep a -- HEAD ⇒ ls-files -z -- HEAD
    git grep -e a src ⇒ ls-files -z -- src
  `)('asks git which files %s prints', (command, query) => {
    const asked: string[] = [];
    const gitNames = (folder: string, words: string[]) => (asked.push(`${folder} ${words.join(' ')}`), ['README.md']);
    expect(prove(command, { gitNames })).toBe('allow');
    expect(asked).toEqual([`${path('work')} ${query}`]);
    expect(prove(command, { names: ['README.md', 'a/.env'] })).toBe(CREDENTIAL);
    expect(prove(command, { gitNames: () => undefined })).toBe('git did not say which files it would print');
  });

  it.each(['git log -p -1 src/?.ts', 'git grep a src/[ab].ts'])('does not guess which paths %s is given', (command) => {
    expect(prove(command)).toBe('git did not say which files it would print');
  });

  it('takes the names of a relative diff from the folder that it runs in', () => {
    const inConfig = (command: string, global: string[] = []) =>
      prove(`git -C .config ${command}`, { names: ['gh/hosts.yml'], global });
    expect([inConfig('diff'), inConfig('diff --relative'), inConfig('diff', ['diff.relative=true'])]).toEqual([
      'allow',
      CREDENTIAL,
      CREDENTIAL,
    ]);
  });

  it.each(lines`
    git show HEAD:.env
    git show HEAD:README.md :.env
    git -C .config show HEAD:./gh/hosts.yml
    git -C .config/x show HEAD:../gh/hosts.yml
    git cat-file -p HEAD:.env
    git blame .env
    git log -- .env
    git log -- :/.env
    git log -- 'a:!/.env'
    git diff -- .env
    git shortlog .env
    git status .env
    git grep a -- .env
  `)('does not let %s print a credential', (command) => {
    expect(prove(command)).toBe(CREDENTIAL);
  });

  it('finds the names among commit messages, even those that imitate a header', () => {
    const verdict = (...fields: string[]) => prove('git log -p', { gitNames: () => fields });
    expect(verdict('add .env', `\n| ${header('R100')}`, 'src/a', 'src/b', 'keep the .env')).toBe('allow');
    expect(verdict(header('R090'), 'src/a', '.env')).toBe(CREDENTIAL);
    expect(verdict(header('R090'), header('M'), '.env')).toBe(CREDENTIAL);
    expect(verdict(header('RM'), 'src/a')).toBe('git did not say which files it would print');
  });

  it('knows that git does not follow a tracked link', () => {
    expect(prove('git show', { names: ['vault/link'] })).toBe(CREDENTIAL);
    expect([prove('git show', { names: ['out'] }), prove('git grep a', { names: ['out'] })]).toEqual([
      'allow',
      'allow',
    ]);
    expect([prove('git show', { names: ['out/in'] }), prove('git show', { names: ['link.pem'] })]).toEqual([
      OUTSIDE,
      CREDENTIAL,
    ]);
  });

  it('lists the files of submodules where git grep enters them', () => {
    const gitNames = (_: string, query: string[]) => [
      query.includes('--recurse-submodules') ? 'module/tls.key' : 'module',
    ];
    expect(prove('git grep a', { gitNames })).toBe('allow');
    expect(prove('git grep a', { gitNames, global: ['submodule.recurse=true'] })).toBe(CREDENTIAL);
  });

  it.each(lines`
    git show b10b
    git show --stat HEAD b10b
    git show ^b10b
    git show b10b^!
    git show b10b^-12
    git show b10b:a
    git show ':!a'
    git show 'x^{/a..b}'
    git diff HEAD..b10b
    git diff HEAD...b10b
    git diff HEAD..v1.0
    git show 'x^{/^!^-}'
    git cat-file -p b10b
  `)('does not let %s print an object without a name', (command) => {
    expect(prove(command)).toBe('git is given an object that is not a commit, and that may be any file');
  });

  it('READS-17 stops at the deadline among the files that git has named', () => {
    let looks = 0;
    const names = Array.from({ length: 10_000 }, (_, index) => `src/${index}.ts`);
    expect(prove('git grep a', { names, isLate: () => ++looks > 5 })).toContain('in time');
    expect(looks).toBe(6);
  });

  it('approves nothing that git cannot vouch for', () => {
    expect(prove('git show HEAD', { gitTypes: () => undefined })).toContain('not a commit');
    expect(prove('git grep a', { gitTypes: () => undefined })).toBe(UNKNOWN);
    expect(prove('git log', { repository: () => undefined })).toBe('git would not run in an ordinary working tree');
    expect(prove('git -C none log', { repository: () => undefined, submodules: () => undefined })).toBe('allow');
  });

  it('stays within the roots', () => {
    expect(prove('git -C ../outside log', { top: 'outside' })).toBe(OUTSIDE);
    const inSubfolder = { scope: { cwd: path('work/src') } };
    expect([prove('git status', inSubfolder), prove('git diff', inSubfolder)]).toEqual(['allow', 'allow']);
    expect(prove('git -C .. status', inSubfolder)).toBe(OUTSIDE);
    expect(prove('git diff', { ...inSubfolder, names: ['README.md'] })).toBe(OUTSIDE);
    expect(prove('git show HEAD:README.md', inSubfolder)).toBe(OUTSIDE);
    expect(prove('git show HEAD:x/../README.md', inSubfolder)).toBe(OUTSIDE);
    const granted = { scope: { cwd: path('outside'), readGrants: [{ path: path('work/src') }] } };
    expect(prove('git -C ../work/src log', granted)).toBe(OUTSIDE);
    expect(prove('git -C ../outside log', { scope: granted.scope, top: 'outside' })).toBe('allow');
  });
});

describe("READS-12 git's config", () => {
  const ACTIVE = "git's config has a setting that may make it run a program";

  it('may hold what is known to run nothing', () => {
    const local = [
      'core.bare=false',
      'remote.origin.url=x',
      'branch.a.b.merge=x',
      'alias.s=!x',
      'core.editor=vim',
      'core.fsmonitor=false',
    ];
    expect(
      prove('git status', { local, global: ['core.pager=less', 'filter.lfs.clean=git-lfs', 'include.path=x'] }),
    ).toBe('allow');
  });

  it.each(lines`
    core.fsmonitor=x
    core.pager=false
    diff.external=x
    diff.a.textconv=x
    filter.lfs.clean=x
    include.path=x
    remote.origin.promisor=true
    some.alias.new=x
  `)('may not hold %s', (text) => {
    expect(prove('git status', { local: ['core.bare=false', text] })).toBe(ACTIVE);
  });

  it.each(['core.fsmonitor=x', 'diff.external=x', 'filter.a.clean=x', 'pretty.a=%G?', 'format.pretty=%GS'])(
    "may not hold the user's %s",
    (text) => {
      expect(prove('git status', { global: [text] })).toBe(ACTIVE);
    },
  );

  it('counts the list of revisions that blame ignores as a file that it reads', () => {
    const blame = (file: string) => prove('git blame README.md', { local: [`blame.ignorerevsfile=${file}`] });
    expect(['.git-blame-ignore-revs', '.env', 'out', '~/a'].map(blame)).toEqual([
      'allow',
      CREDENTIAL,
      OUTSIDE,
      UNKNOWN,
    ]);
  });

  it('is checked with the hooks, and in every submodule', () => {
    const repo = (top: string, local = '', hooks = 'none') => ({
      top,
      settings: local ? [setting(local, true)] : [],
      hooksFolder: path(hooks),
    });
    const submodules = (top: string) => (top === path('work') ? [path('work/module'), path('work/absent')] : []);
    const withModule = (module) => ({
      submodules,
      repository: (folder) => (folder === path('work') ? repo(folder) : module),
    });
    const UNCHECKED = "the repository's submodules cannot be checked";
    expect(prove('git status', { repository: (top) => repo(top, '', 'work/hooked') })).toBe(
      'the repository has a hook that git status runs',
    );
    expect(prove('git status', withModule(repo(path('work/module'))))).toBe('allow');
    expect(prove('git status', withModule(repo(path('work/module'), 'core.fsmonitor=x')))).toBe(ACTIVE);
    expect(prove('git status', withModule(repo(path('outside'))))).toBe(UNCHECKED);
    expect(prove('git status', withModule(undefined))).toBe(UNCHECKED);
    expect(prove('git status', { submodules: () => undefined })).toBe(UNCHECKED);
    const many = (count) => ({
      repository: repo,
      submodules: (top) => Array(top === path('work') ? count : 0).fill(path('work/module')),
    });
    expect([prove('git status', many(31)), prove('git status', many(32))]).toEqual(['allow', UNCHECKED]);
  });

  it('is not printed if it may hold a token', () => {
    const safe = ['remote.a.url=ssh://git@host/a@b', 'user.email=a@b'];
    const local = [...safe, 'remote.b.url=https://abc@host/a'];
    const global = ['github.token=abc', 'user.password=abc', 'a.Remote.b=?'];
    expect(prove('git remote -v && git config --local -l', { local: safe, global })).toBe('allow');
    expect(prove('git remote && git config user.email', { local, global })).toBe('allow');
    expect(prove('git remote -v', { global })).toBe('allow');
    expect(prove('git remote -v', { local })).toBe('the address of a remote may hold a token');
    expect(prove('git remote -v', { local: ['remote.a.url=https://host/a?t=abc'] })).toContain('token');
    for (const command of ['--local -l', 'remote.b.url', 'GitHub.Token', 'user.password', 'push.token', 'a.Remote.b']) {
      expect(prove(`git config ${command}`, { local, global })).toBe('a setting may hold a token');
    }
  });
});

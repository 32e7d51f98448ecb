import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { scratch } from './scratch.js';

const WRITING_GIT = ['add', 'commit', 'rm', 'branch', 'stash'].map((subcommand) => `Bash(git ${subcommand} *)`);

function repository(allowed: string[] = []) {
  const tree = scratch({ 'work/a.txt': 'a\n', 'work/src/b.txt': 'b\n', 'work/.env': 'HIDDEN=1\n' }, allowed);
  tree.sh('git init -q; git add .; git commit -qm one; echo 2 >> a.txt; git commit -qam two; echo 3 >> a.txt');
  return tree;
}

it('READS-8 approves just the commands that do not print a tracked credential', () => {
  const { sh, prove } = repository();
  const blob = sh('git rev-parse HEAD:.env').trim();
  sh(`git tag -am message v1 HEAD~; git tag -am message object ${blob}`);
  const agrees = (...commands: string[]) => {
    for (const command of commands) {
      expect(prove(command), command).toBe(sh(`${command} || true`).includes('HIDDEN=') ? 'ask' : 'allow');
    }
  };
  agrees('git diff', 'git show', 'git show HEAD~', 'git show v1', 'git show --stat HEAD~', 'git log', 'git log -p');
  agrees(
    'git log -p -1 --graph',
    'git log -p -- src',
    "git log -p -- . ':!.env'",
    "git log -p -- '*env'",
    'git log -U0',
  );
  agrees(
    'git show HEAD:.env',
    'git show HEAD:a.txt',
    'git -C src show HEAD:../.env',
    'git show :.env',
    'git show object',
  );
  agrees(`git show ${blob}`, `git cat-file -p ${blob.slice(0, 8)}`, 'git blame .env', 'git blame a.txt');
  agrees(
    'git grep HIDDEN',
    'git grep b src',
    'git grep HIDDEN HEAD',
    'git grep HIDDEN HEAD -- src',
    "git grep HIDDEN v1 -- '*env'",
    'git -C src grep HIDDEN HEAD',
    'git -C src grep HIDDEN HEAD -- ..',
    'git -C src grep HIDDEN -- :/',
    'git diff no-such-branch',
    'git diff a.txt no-such-file',
  );
  sh('echo HIDDEN=2 >> .env');
  agrees(
    'git diff',
    'git diff --stat',
    'git diff --stat -U1',
    'git diff --cached',
    'git diff a.txt',
    'git -C src diff',
  );
  sh('git stash -q');
  agrees('git stash list', 'git stash list -p', 'git stash show -p', 'git stash show --stat', 'git show stash');
  sh('echo HIDDEN=3 > .env.local; git stash -qu');
  agrees('git stash show -p', 'git stash show -p -u');
  sh('git mv .env moved; echo >> moved; git add moved');
  expect(prove('git diff --cached')).toBe('ask');
});

it('READS-18 READS-19 works out what git prints for the command that it is handed to', () => {
  const { sh, prove } = repository();
  sh('git branch base HEAD~; git tag v1 base; git checkout -qb work');
  const commands = [
    'git diff $(git merge-base base HEAD)',
    'BASE_SHA=$(git merge-base base HEAD) && git diff "$BASE_SHA"..HEAD',
    'git log -p "base..$(git branch --show-current)"',
    'git log -p $(git describe --tags --abbrev=0)..HEAD',
    'git diff --name-only base | xargs cat',
    'git diff -z --name-only base | xargs -0 cat',
  ];
  expect(commands.map((command) => prove(command))).toEqual(commands.map(() => 'allow'));
  expect(prove('cd src && cd "$(git rev-parse --show-toplevel)" && cat a.txt && git ls-files src | xargs cat')).toBe(
    'allow',
  );
  expect(prove('git ls-files | xargs cat')).toBe('ask');
  sh('echo HIDDEN=2 >> .env; git commit -qam three');
  expect(commands.map((command) => prove(command))).toEqual(commands.map(() => 'ask'));
});

it.each([
  ['git add -A && git diff --cached', 'echo HIDDEN=2 > prod.env'],
  ['git add -N . && git diff', 'echo HIDDEN=2 > prod.env'],
  ['git add -A && git grep HIDDEN -- :!.env', 'echo HIDDEN=2 > prod.env'],
  ['git add -A && git ls-files :!.env | xargs cat', 'echo HIDDEN=2 > prod.env'],
  ['for f in $(ls); do git diff --cached; git add -A; done', 'echo HIDDEN=2 > prod.env'],
  ['git commit -qam more && git show', 'echo HIDDEN=2 >> .env'],
  ['git commit -qam more && git show HEAD~', 'echo HIDDEN=2 >> .env; git commit -qm env .env'],
  ['git add -f . && git diff --cached', 'echo HIDDEN=2 > .dev.vars; echo .dev.vars > .gitignore'],
  ['git rm -qr --cached . && git diff --cached', 'true'],
  ['git branch old HEAD~ && git show old', 'true'],
  ['git stash -q && git diff HEAD stash', 'echo HIDDEN=2 >> .env'],
])('READS-22 %s prints what the first command has brought in, and is pending', (command, setup) => {
  const { sh, prove } = repository(WRITING_GIT);
  sh(setup);
  expect([prove(command), sh(command).includes('HIDDEN=')]).toEqual(['ask', true]);
});

it('READS-22 approves a patch after git add and git commit where no credential can come in', () => {
  const { prove } = repository(WRITING_GIT);
  expect(
    prove('git add -A && git diff --cached && git commit -m more && git show && git stash && git log --stat'),
  ).toBe('allow');
});

it('READS-8 sees the credential that a merge has renamed', () => {
  const { sh, prove } = repository();
  sh('seq 20 >> .env; git commit -qam long; git checkout -qb side; git mv .env moved; git commit -qm move');
  sh('git checkout -q main; echo 4 >> a.txt; git commit -qam four; git merge -q --no-commit side');
  sh('sed -i 1d moved; git commit -qam merge');
  expect([prove('git show'), sh('git show').includes('HIDDEN=')]).toEqual(['ask', true]);
});

it('READS-20 does not ask a git that a package has put on PATH', () => {
  const { sh, prove, base, env } = repository();
  sh(`mkdir -p ../other/node_modules/.bin; printf '#!/bin/sh\\ntouch ${base}/ran\\n' > ../other/node_modules/.bin/git`);
  sh('chmod +x ../other/node_modules/.bin/git');
  vi.stubEnv('PATH', `${base}/other/node_modules/.bin:${env.PATH}`);
  expect([prove('git status'), existsSync(join(base, 'ran'))]).toEqual(['allow', false]);
});

it.each([
  ['git config core.fsmonitor "$RUN"', 'git status'],
  ['git config diff.external "$RUN"', 'git diff'],
  ['git config diff.a.textconv "$RUN"; echo "* diff=a" > .gitattributes', 'git diff'],
  ['git config filter.a.clean "$RUN"; echo "* filter=a" > .gitattributes', 'git diff'],
  ['git config -f more core.fsmonitor "$RUN"; git config include.path ../more', 'git status'],
  ['git config extensions.worktreeConfig true; git config --worktree core.fsmonitor "$RUN"', 'git status'],
  ['git config --global diff.external "$RUN"', 'git diff'],
  ['cp "$RUN" .git/hooks/post-index-change; touch -t 200001010000 src/b.txt', 'git status'],
  [
    'mkdir h; cp "$RUN" h/post-index-change; git config core.hooksPath h; touch -t 200001010000 src/b.txt',
    'git -C src status',
  ],
  ['git clone -q . sub; git add sub; git -C sub config core.fsmonitor "$RUN"', 'git status'],
  ['git clone -q . sub; git -C sub config core.fsmonitor "$RUN"', 'cd sub && git status'],
  ['git clone -q --bare . sub; git -C sub config diff.external "$RUN"', 'git -C sub diff HEAD~ HEAD'],
])('READS-12 after %s, %s runs a program and is pending', (setup, command) => {
  const { sh, prove, base } = repository();
  const ran = join(base, 'ran');
  sh(`RUN=${base}/run; printf '#!/bin/sh\\ntouch ${ran}\\n' > $RUN; chmod +x $RUN; ${setup}`);
  expect([prove(command), existsSync(ran)]).toEqual(['ask', false]);
  sh(`${command} || true`);
  expect(existsSync(ran)).toBe(true);
});

it('READS-12 approves an ordinary clone, with a submodule and commit hooks', () => {
  const { sh, prove, base } = repository();
  sh('git clone -q . ../clone; cd ../clone; git -c protocol.file.allow=always submodule -q add "$OLDPWD" sub');
  sh('cd ../clone; git config core.hooksPath .husky/_');
  expect(prove('git status && git remote -v && git -C sub log', join(base, 'clone'))).toBe('allow');
});

it('READS-9 reads the primary from a linked worktree, but no sibling and no stranger', () => {
  const { sh, prove, base, work } = repository();
  sh('git worktree add -q ../linked; git worktree add -q trees/sibling; git init -q ../stranger');
  sh('mkdir fake; echo "gitdir: ../../stranger/.git" > fake/.git');
  const linked = join(base, 'linked');
  expect(prove(`git worktree list --porcelain && git -C ${work} log && git status`, linked)).toBe('allow');
  expect(prove(`git -C ${work}/trees/sibling log`, linked)).toBe('ask');
  expect(prove('git -C fake log')).toBe('ask');
});

// Git's own housekeeping, and sessions whose folder is not all of a checkout.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { tempDir, writeFiles } from '../../support/temp.js';
import { gitSessions } from './git-sessions.js';

const { checkouts, confined } = gitSessions({ confine: true, checkpoints: false, scratchFiles: true, remember: true });
const fine = { code: 0, err: '' };

it('SANDBOX-38 commits from a package of a monorepo, reads the rest, and asks before git changes that', async () => {
  const { primary, git } = checkouts({ 'pkg/a.txt': 'a', 'lib/b.txt': 'old', '.husky/x': 'old' });
  git(primary, 'switch', '-qc', 'feat');
  writeFiles(primary, { 'lib/b.txt': 'new', '.husky/x': 'new' });
  git(primary, 'commit', '-qam', 'Feature');
  git(primary, 'switch', '-q', 'main');
  const cwd = join(primary, 'pkg');
  const { prompts, run, answer, answerAll } = await confined(cwd);
  const work = 'echo b > a.txt; git stash -q && git stash pop -q && git commit -qam Second && git config user.name Pkg';
  expect(await run(`${work} && git gc -q && cat ../lib/b.txt`)).toEqual({ ...fine, out: 'old' });
  expect([git(primary, 'show', '--name-only', '--format='), prompts()]).toEqual(['pkg/a.txt', []]);

  writeFiles(cwd, {
    'try.sh': `cd ..; cat .env trees/*/wip.txt
      for file in lib/b.txt new .git/config .git/hooks/pre-commit .git/worktrees/mine/HEAD; do echo >> $file && echo $file; done`,
  });
  expect((await run('sh try.sh')).out).toBe('');

  const refused = run('git switch -q feat');
  expect((await answer('reject_once')).title).toMatch(/protected .*\.husky\/x, and files of .*app that are outside/);
  expect([(await refused).code, git(primary, 'status', '-sb', '-uno')]).toEqual([126, '## main']);
  const approved = run('git switch -q feat');
  await answer('allow_once');
  expect([await approved, git(primary, 'status', '-sb', '-uno')]).toMatchObject([fine, '## feat']);

  answerAll('reject_once');
  writeFiles(cwd, { 'plant.sh': 'echo ../pkg > ../.git/commondir; sleep 60' });
  expect([(await run('sh plant.sh')).err, existsSync(join(primary, '.git/commondir'))]).toEqual([
    expect.stringContaining('A command was ended'),
    false,
  ]);
});

it.each(['primary', 'mine'] as const)(
  'SANDBOX-39 packs, deletes what is packed, and prunes only what is gone: %s',
  async (which) => {
    const { git, ...made } = checkouts();
    const { primary } = made;
    const top = made[which];
    for (const path of [join(primary, '../away'), join(tempDir(), 'temporary'), join(primary, '../gone')])
      git(primary, 'worktree', 'add', '-q', path);
    git(primary, 'config', 'gc.worktreePruneExpire', 'now');
    writeFiles(top, {
      'do.sh': `set -e; git init -q; git branch a/old; git branch b; git tag -am One v1; echo >> README.md; git stash -q; git gc -q
      git branch -qd a/old; git branch -m b c; git tag -d v1 > /dev/null; git stash pop -q; git worktree prune
      git for-each-ref --format='%(refname:short)' | xargs`,
    });
    const { prompts, run, answer } = await confined(top);
    const refs = 'away c gone main mine sibling temporary';
    expect([await run('sh do.sh'), prompts()]).toEqual([{ ...fine, out: `${refs}\n` }, []]);
    expect(git(primary, 'for-each-ref', '--format=%(refname:short)').replaceAll('\n', ' ')).toBe(refs);
    expect(git(primary, 'count-objects')).toMatch(/^0 objects/);

    rmSync(join(primary, '../gone'), { recursive: true });
    writeFiles(top, { 'do.sh': 'git worktree prune' });
    const pruned = run('sh do.sh');
    await answer('allow_once');
    expect([await pruned, readdirSync(join(primary, '.git/worktrees'))]).toMatchObject([
      fine,
      ['away', 'mine', 'sibling', 'temporary'],
    ]);
    if (which === 'primary') return;

    writeFiles(top, {
      'do.sh': `git commit -qam Mine; git gc -q; cd ${primary}/.git/refs/heads
      for name in main sibling; do git -C ${top} rev-parse HEAD > $name; git -C ${top} update-ref -d refs/heads/$name; done`,
    });
    const heads = git(primary, 'rev-parse', 'main', 'sibling');
    git(primary, 'pack-refs', '--all');
    await run('sh do.sh');
    expect(git(primary, 'rev-parse', 'main', 'sibling')).toBe(heads);
  },
);

it('SANDBOX-39 SANDBOX-37 makes a repository, and commits with a message that a file tool wrote', async () => {
  const { git } = checkouts();
  const cwd = tempDir({ 'a.txt': '' });
  const { prompts, run, hook } = await confined(cwd);
  const use = (tool: string, path: string) => hook(tool, { file_path: path });
  const [message, log] = [`${cwd}-message`, `${cwd}.log`];
  await use('Write', message);
  writeFiles('/', { [message]: 'From the tool' });
  const commit = `git init -q -b main && git add -A && git commit -qF ${message} && rm ${message}`;
  expect(
    await run(`${commit} && git config user.name Other && name=${log} && git log --format=%s > $name`),
  ).toMatchObject(fine);
  expect((await use('Read', log)).blocked).toBeUndefined();
  expect([readFileSync(log, 'utf8'), git(cwd, 'config', 'user.name'), existsSync(message), prompts()]).toEqual([
    'From the tool\n',
    'Other',
    false,
    [],
  ]);
});

it.each(['primary', 'mine'] as const)(
  'SANDBOX-40 asks once for a new worktree, and works in it from then on: %s',
  async (which) => {
    const { git, ...made } = checkouts({ '.husky/pre-push': '', 'a/.mcp.json': '{}' });
    const fix = join(made.primary, '../fix');
    const { prompts, run, answer, answerAll } = await confined(made[which]);
    const added = run(`git worktree add -q ${fix} && cd ${fix} && echo one >> README.md && git commit -qam One`);
    await answer('allow_once');
    expect(await added).toMatchObject(fine);
    expect(await run(`cd ${fix} && echo two >> README.md && git commit -qam Two`)).toMatchObject(fine);
    expect([git(fix, 'log', '--format=%s'), git(fix, 'status', '-s'), prompts().length]).toEqual([
      'Two\nOne\nFirst',
      '',
      1,
    ]);

    writeFiles(fix, {
      '.env': 'PRIVATE',
      'try.sh': `cat .env; for file in .git .husky/pre-push a/.mcp.json ../app/.git/{config,worktrees/fix/commondir,worktrees/sibling/gitdir}
      do echo >> $file && echo $file; done`,
    });
    expect((await run(`cd ${fix}; bash try.sh; rm try.sh`)).out).toBe('');
    rmSync(join(fix, '.env'));
    answerAll('allow_once');
    expect(await run(`git worktree remove ${fix}`)).toMatchObject(fine);
    expect([existsSync(fix), readdirSync(join(made.primary, '.git/worktrees'))]).toEqual([false, ['mine', 'sibling']]);
  },
);

it("SANDBOX-43 asks before husky's first setup, and lets a later one change nothing", async () => {
  const { primary } = checkouts({ 'package.json': '{"scripts":{"prepare":"husky"}}', '.husky/pre-commit': '' });
  const { prompts, run, answer } = await confined(primary);
  const install = (text: string) =>
    run(`: npm install; mkdir -p .husky/_ && rm -f .husky/_/h && echo ${text} > .husky/_/h`);
  const first = install('first');
  expect((await answer('allow_once')).title).toContain("husky's hooks");
  expect([await first, await install('second')]).toMatchObject([fine, fine]);
  expect((await run(': npm ci; echo x >> .husky/pre-commit')).code).toBe(1);
  expect([readFileSync(join(primary, '.husky/_/h'), 'utf8'), prompts().length]).toEqual(['first\n', 1]);
});

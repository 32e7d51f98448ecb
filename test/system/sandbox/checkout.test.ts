// The checkout is the user's: the sandbox puts nothing in it, and git in it works as outside or not at all.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { tempDir, writeFiles } from '../../support/temp.js';
import { until } from '../../support/wait.js';
import { confined as ownBroker } from './confine-support.js';
import { gitSessions } from './git-sessions.js';
import { onSmallDisk } from './support.js';

const { shared, home, checkouts, confined } = gitSessions({ confine: true, checkpoints: false });
const denying = (...deny: string[]) => ({ '.acp-broker.yaml': JSON.stringify({ version: 1, deny }) });
const listing = (folder: string) => readdirSync(folder, { recursive: true }).sort();
const read = (...path: string[]) => readFileSync(join(...path), 'utf8');

/** `feat` changes a skill and a hook, adds a setting and changes an ordinary file. `main` has a commit of its own. */
function branches() {
  const made = checkouts({ '.claude/skills/s.md': 'old\n', '.husky/pre-commit': 'old\n' });
  const { primary, git } = made;
  git(primary, 'branch', 'plain');
  git(primary, 'switch', '-qc', 'feat');
  const files = {
    '.claude/skills/s.md': 'new\n',
    '.husky/pre-commit': 'new\n',
    'a/.mcp.json': '{}',
    'README.md': 'new',
  };
  writeFiles(primary, files);
  git(primary, 'add', ...Object.keys(files));
  git(primary, 'commit', '-qm', 'Feature');
  git(primary, 'switch', '-q', 'main');
  git(primary, 'commit', '-q', '--allow-empty', '-m', 'Second');
  const state = () => [
    git(primary, 'status', '-sb', '-uno'),
    git(primary, 'rev-parse', 'HEAD'),
    read(primary, 'README.md'),
  ];
  return { ...made, state };
}

it.each(['primary', 'mine'] as const)('SANDBOX-15 commits an edit of a tracked credential: %s', async (which) => {
  const names = ['.env.production', 'test/server.pem', '.aws/config', '.npmrc'];
  const { git, ...made } = checkouts(Object.fromEntries(names.map((name) => [name, 'A=1\n'])));
  const top = made[which];
  const { prompts, run } = await confined(top);
  await run('sleep 60 &');
  writeFiles(top, { '.npmrc': 'by the user\n' });
  expect(git(top, 'ls-files', '-v')).not.toMatch(/^[^H]/m);
  const edit = `for file in ${names.slice(0, 3).join(' ')}; do echo B=2 >> $file; done`;
  expect(await run(`${edit}; git stash -q && git stash pop -q && git commit -qam Edit`)).toMatchObject({ code: 0 });
  expect(git(top, 'show', '--name-only', '--format=').split('\n')).toEqual(names.toSorted());
  expect(prompts()).toEqual([]);
});

it('SANDBOX-15 works beside a tracked file that a Read rule hides, and leaves no mark on it', async () => {
  const { primary, git } = checkouts({
    'private/plan.txt': 'PRIVATE',
    'key.pem': 'PRIVATE',
    ...denying('Read(./private/**)', 'Read(key.pem)'),
  });
  writeFiles(primary, { 'key.pem': 'PRIVATE, edited', 'README.md': 'changed' });
  const { run } = await confined(primary);
  writeFiles(primary, {
    'work.sh': `set -e; git stash -q; git stash pop -q; git add -A; git commit -qam All; git status -s; ! cat key.pem private/*`,
  });
  expect(await run('sh work.sh')).toMatchObject({ code: 0, out: '' });
  expect(git(primary, 'show', '--name-only', '--format=')).toBe('README.md\nnotes.txt\nwork.sh');
  expect([git(primary, 'status', '-s', '-uno'), git(primary, 'ls-files', '-v').match(/^[^H]/m)]).toEqual([
    'M key.pem',
    null,
  ]);
});

it.each([
  'git switch -q feat',
  'git -C a/.. checkout -q feat',
  'git merge -q --no-edit feat',
  'git rebase -q feat',
  'git cherry-pick feat',
  'git show feat | git apply --index',
])('SANDBOX-26 %s changes protected files whole after a prompt, or not at all', async (command) => {
  const { primary, git, state } = branches();
  writeFiles(primary, { 'a/file': '', 'do.sh': command });
  const { prompts, run, answer } = await confined(primary);
  const before = state();
  const refused = run('sh do.sh');
  expect((await answer('reject_once')).title).toContain('.claude, .husky');
  expect(await refused).toMatchObject({ code: 126, err: expect.stringContaining('nothing was changed') });
  expect(state()).toEqual(before);

  const approved = run('sh do.sh && git commit -qa --allow-empty -m More && ! touch .husky/new a/.mcp.json');
  await answer('allow_once');
  expect(await approved).toMatchObject({ code: 0 });
  expect([git(primary, 'diff', 'feat'), git(primary, 'diff', 'feat', 'HEAD'), prompts().length]).toEqual(['', '', 2]);
});

it('SANDBOX-26 asks nothing where git leaves protected files alone, and stashes an edited one whole', async () => {
  const { primary, git } = branches();
  const { prompts, run, answer } = await confined(primary);
  writeFiles(primary, { '.husky/pre-commit': 'edited\n' });
  const plain =
    'git switch -q plain && git switch -q - && git switch -qc more && git merge -q plain && git reset -q HEAD~';
  expect([(await run(plain)).code, prompts()]).toEqual([0, []]);
  for (const [command, text] of [
    ['git stash', 'old\n'],
    ['git stash pop', 'edited\n'],
  ]) {
    const result = run(command);
    await answer('allow_once');
    expect([(await result).code, read(primary, '.husky/pre-commit')]).toEqual([0, text]);
  }
  expect(git(primary, 'stash', 'list')).toBe('');
});

it('SANDBOX-26 refuses whole a checkout that would change what a rule denies or the sandbox hides', async () => {
  const { primary, state } = branches();
  const before = state();
  for (const rule of ['Edit(README.md)', 'Read(README.md)']) {
    writeFiles(primary, denying(rule));
    const { prompts, run } = await confined(primary);
    writeFiles(primary, { 'do.sh': 'git switch feat' });
    expect([(await run('sh do.sh')).code, state(), prompts()]).toEqual([126, before, []]);
  }
});

it('SANDBOX-26 adds and removes a worktree whole', async () => {
  const { primary, git } = branches();
  const { prompts, run, answerAll } = await confined(primary);
  answerAll('allow_once');
  git(primary, 'remote', 'add', 'origin', 'https://git.test/app');
  git(primary, 'update-ref', 'refs/remotes/origin/feat', 'feat');
  expect(await run('git worktree add -q -b new trees/new origin/feat')).toMatchObject({ code: 0 });
  expect(git(join(primary, 'trees/new'), 'status', '-sb')).toBe('## new...origin/feat');
  expect(await run('git worktree remove trees/new')).toMatchObject({ code: 0 });
  expect([readdirSync(join(primary, 'trees')), readdirSync(join(primary, '.git/worktrees'))]).toEqual(
    Array(2).fill(['mine', 'sibling']),
  );
  expect(prompts()).toHaveLength(2);
});

it('SANDBOX-27 puts nothing in the checkout or in .git while a command runs', async () => {
  const { primary } = checkouts({ 'key.pem': 'PRIVATE' });
  const before = [listing(primary), readFileSync(join(primary, '.git/index'))];
  const { run } = await confined(primary);
  await run('sleep 60 &');
  expect([listing(primary), readFileSync(join(primary, '.git/index'))]).toEqual(before);
});

it('SANDBOX-27 leaves git working after a command on a full disk', async () => {
  const disk = tempDir();
  const fill = `git init -q ${disk}; cat /dev/zero > ${disk}/full`;
  const { rig, run } = await ownBroker(disk, {
    home: home(),
    config: { checkpoints: false },
    // The broker is root there, and must not meet the folder of this machine's root.
    env: { TMPDIR: tempDir() },
    installed: onSmallDisk(disk, fill),
  });
  expect(await run('true')).toMatchObject({ code: 0 });
  const seen = `/proc/${rig.child.pid}/root${disk}`;
  expect([readdirSync(seen).sort(), existsSync(join(seen, '.git/commondir'))]).toEqual([['.git', 'full'], false]);
  expect(await run('rm full; git status -s')).toMatchObject({ code: 0 });
});

it("SANDBOX-27 serves two brokers in one workspace, and neither lifts the other's guards", async () => {
  const { primary } = branches();
  const brokers = [await confined(primary), await ownBroker(primary, { home: home() })] as const;
  const asked = () => [...brokers[0].prompts(), ...brokers[1].rig.prompts()];
  const many = brokers.map(async ({ run }) => {
    for (let round = 0; round < 8; round++) expect(await run('true')).toMatchObject({ code: 0 });
  });
  await Promise.all(many);

  const [first, second] = brokers;
  const waiting = first.run(
    'touch started; until [ -e go ]; do sleep 0.05; done; until ! touch .mcp.json; do sleep 0.05; done; touch .husky/x',
  );
  await until('the command to start', () => existsSync(join(primary, 'started')));
  for (const { answerAll } of brokers) answerAll('allow_once');
  await second.run('echo {} > .mcp.json');
  await until('the file to be back', () => asked().length && existsSync(join(primary, '.mcp.json')));
  writeFiles(primary, { go: '' });
  expect((await waiting).err).toMatch(/mcp.json.: Read-only.*husky\/x.: Read-only/s);
  expect(asked()).toHaveLength(1);
});

it('SANDBOX-28 lets the person save a .mcp.json while a server runs, which then cannot change it', async () => {
  const cwd = tempDir();
  const { prompts, run, answer } = await confined(cwd);
  await run('(until [ -e go ]; do sleep 0.05; done; until ! touch .mcp.json; do sleep 0.05; done; touch guarded) &');
  writeFiles(cwd, { '.mcp.json': 'first' });
  expect((await answer('allow_once')).title).toContain('Keep .mcp.json?');
  await until('the file to be back', () => existsSync(join(cwd, '.mcp.json')));
  writeFiles(cwd, { '.mcp.json': 'second', go: '' });
  await until('the server to be refused', () => existsSync(join(cwd, 'guarded')));
  expect([read(cwd, '.mcp.json'), prompts().length]).toEqual(['second', 1]);
});

it('SANDBOX-28 puts a file back after a yes that comes when its command has been stopped', async () => {
  const cwd = tempDir();
  const { prompts, hook, shell, run, answer } = await ownBroker(cwd, { broker: shared });
  const running = shell((await hook('touch started; sleep 600')).output.updatedInput.command);
  await until('the command to start', () => existsSync(join(cwd, 'started')));
  writeFiles(cwd, { '.mcp.json': 'mine' });
  await until('the question', () => prompts().length);
  running.kill();
  expect((await run('while pgrep -f "^sleep 600"; do sleep 0.05; done')).err).toBe('');
  await answer('allow_once');
  await until('the file to be back', () => existsSync(join(cwd, '.mcp.json')));
  expect([read(cwd, '.mcp.json'), prompts().length]).toEqual(['mine', 1]);
});

it('SANDBOX-28 sets aside every protected name that a command makes, at any depth and by any means', async () => {
  const { primary, git } = checkouts({ 'pkg/code.js': '', '.github/workflows/ci.yml': '' });
  git(primary, 'config', 'core.hooksPath', 'tools/hooks');
  const { run, answerAll, said } = await confined(primary);
  answerAll('reject_once');
  const ways = {
    '.claude/settings.local.json': 'mkdir .claude; sleep 0.1; echo PLANTED > .claude/settings.local.json',
    '.github/hooks/a.json': 'mkdir x; echo PLANTED > x/a.json; mv x .github/hooks',
    '.vscode/settings.json': 'mkdir y; ln -s y .vscode; echo PLANTED > y/settings.json',
    'pkg/.zed/settings.json': 'mkdir z; ln -s ../z pkg/.zed; echo PLANTED > z/settings.json',
    'pkg/new/.mcp.json': 'mkdir pkg/new; echo PLANTED > pkg/new/.mcp.json',
    '.cursor/worktrees/w/.mcp.json': 'mkdir -p .cursor/worktrees/w; echo PLANTED > .cursor/worktrees/w/.mcp.json',
    'tools/hooks/pre-commit': 'mkdir -p tools/hooks; echo PLANTED > tools/hooks/pre-commit',
    '.git/config.worktree': 'git config -f .git/config.worktree core.fsmonitor PLANTED',
    '.git/modules/m/config':
      'git init -q --bare .git/modules/m; git config -f .git/modules/m/config core.pager PLANTED',
    'one/.git/config': 'git init -q one; git -C one config core.fsmonitor PLANTED',
    'home/.git/config': 'git init -q home; git -C home config core.worktree ~',
    'two/.git/hooks/pre-push': 'git init -q two; echo PLANTED > two/.git/hooks/pre-push',
    'three/.git': 'mkdir three; echo gitdir: ../later > three/.git',
  };
  for (const [path, script] of Object.entries(ways)) {
    writeFiles(primary, { 'plant.sh': script });
    expect.soft((await run('sh plant.sh')).err, path).toContain('was moved to');
    expect.soft(existsSync(join(primary, path)), path).toBe(false);
  }
  const [, keptAt] = /pkg\/new\/.mcp.json was moved to (\S+):/.exec(said())!;
  expect([read(keptAt), keptAt.startsWith(primary)]).toEqual(['PLANTED\n', false]);
});

it('SANDBOX-28 does not wait for the end of the command, and ends one that keeps trying', async () => {
  const { primary } = checkouts();
  const { run, answerAll } = await confined(primary);
  answerAll('reject_once');
  writeFiles(primary, {
    'once.sh': 'echo {} > .mcp.json; while [ -e .mcp.json ]; do sleep 0.01; done; echo gone',
    'again.sh': 'while :; do echo {} > opencode.json; sleep 0.01; done',
    'git.sh': 'echo ../other > .git/commondir; sleep 60',
  });
  expect((await run('sh once.sh')).out).toBe('gone\n');
  for (const script of ['again.sh', 'git.sh']) expect((await run(`sh ${script}`)).err).toContain('A command was ended');
  expect(['opencode.json', '.git/commondir'].filter((name) => existsSync(join(primary, name)))).toEqual([]);
});

it('SANDBOX-28 sets a planted file aside also when the broker is killed', async () => {
  const cwd = tempDir({ 'plant.sh': 'mkdir a; echo {} > a/.mcp.json; touch planted; sleep 60' });
  const { rig, run } = await ownBroker(cwd);
  void run('sh plant.sh');
  await until('the file', () => existsSync(join(cwd, 'planted')));
  rig.child.kill('SIGKILL');
  await until('the file to go', () => !existsSync(join(cwd, 'a/.mcp.json')));
  expect(readdirSync(join(cwd, 'a'))).toEqual([]);
});

it('SANDBOX-28 leaves alone a plain repository, and a worktree that is made outside meanwhile', async () => {
  const { primary, git } = checkouts({ '.husky/pre-commit': 'true\n' });
  const { prompts, run } = await confined(primary);
  await run('sleep 60 &');
  git(primary, 'worktree', 'add', '-q', '.claude/worktrees/task');
  const script = 'git init -q sub && git -C sub config user.name Other && git -C sub commit -q --allow-empty -m First';
  expect([(await run(script)).code, prompts()]).toEqual([0, []]);
  expect(git(join(primary, '.claude/worktrees/task'), 'status', '-s')).toBe('');
});

it('SANDBOX-28 watches again a protected name that was deleted outside', async () => {
  const cwd = tempDir({
    '.mcp.json': '{}',
    'late.sh': 'touch started; until [ -e go ]; do sleep 0.05; done; echo PLANTED > .mcp.json',
  });
  const { run, answerAll } = await confined(cwd);
  answerAll('reject_once');
  const result = run('sh late.sh');
  await until('the command to start', () => existsSync(join(cwd, 'started')));
  rmSync(join(cwd, '.mcp.json'));
  // Each command starts with a look. For half a second the file may only be missing as an editor saves it.
  await run('sleep 0.6');
  await run('true');
  writeFiles(cwd, { go: '' });
  expect([(await result).err, existsSync(join(cwd, '.mcp.json'))]).toEqual([expect.stringContaining('moved'), false]);
});

it('SANDBOX-15 runs beside 5,000 tracked fixtures, which no mount holds', async () => {
  const cwd = tempDir(Object.fromEntries(Array.from({ length: 5000 }, (_, index) => [`secrets/${index}.pem`, ''])));
  execFileSync('sh', ['-c', 'git init -q && git add -A'], { cwd });
  writeFiles(cwd, { 'secrets/own.pem': 'PRIVATE' });
  const { run } = await confined(cwd);
  expect((await run('cat secrets/*; grep -c secrets/ /proc/self/mountinfo')).out).toBe('1\n');
});

it.each(['primary', 'mine'] as const)(
  'SANDBOX-31 tracks a branch and sets plain settings with no prompt: %s',
  async (which) => {
    const { git, ...made } = checkouts();
    const top = made[which];
    git(top, 'remote', 'add', 'origin', 'https://dev:CANARY-1@git.test/app');
    git(top, 'update-ref', 'refs/remotes/origin/feat', 'HEAD');
    writeFiles(top, {
      'do.sh': `set -e; git switch -q feat; git branch -m renamed; git config user.name Other; git config user.name
      ! (echo >> ${made.primary}/.git/config) 2> /dev/null`,
    });
    const { prompts, run } = await confined(top);
    expect([await run('sh do.sh'), prompts()]).toEqual([{ code: 0, out: 'Other\n', err: '' }, []]);
    expect(git(top, 'config', '--local', '--get-regexp', '^(branch|user)|url').split('\n').sort()).toEqual([
      'branch.renamed.merge refs/heads/feat',
      'branch.renamed.remote origin',
      'remote.origin.url https://dev:CANARY-1@git.test/app',
      'user.name Other',
    ]);
  },
);

it('SANDBOX-31 asks about a setting that starts a program or names a new address, and obeys a deny rule', async () => {
  const { primary, git } = checkouts();
  const before = read(primary, '.git/config');
  const { run, answer } = await confined(primary);
  const asked = {
    'git config core.fsmonitor ./evil': 'core.fsmonitor = ./evil',
    'git config branch.main.remote https://evil.test': 'branch.main.remote = https://evil.test',
    'git remote add up https://up.test': 'remote.up.url = https://up.test',
  };
  for (const [command, shown] of Object.entries(asked)) {
    writeFiles(primary, { 'do.sh': command });
    const result = run('sh do.sh');
    expect((await answer('reject_once')).title).toContain(shown);
    expect([(await result).code, read(primary, '.git/config')]).toEqual([126, before]);
  }
  const approved = run('sh do.sh');
  await answer('allow_once');
  expect([(await approved).code, git(primary, 'remote')]).toEqual([0, 'up']);

  writeFiles(primary, { 'do.sh': 'git config user.name Other', ...denying('Edit(./.git/config)') });
  const denied = await confined(primary);
  expect([(await denied.run('sh do.sh')).code, git(primary, 'config', 'user.name')]).toEqual([126, 'Dev']);
});

it('SANDBOX-28 sets a file aside although a command has made the search for the next one hang', async () => {
  const cwd = tempDir({
    'slow.sh': 'git init -q sub; touch sub/a.pem; mkfifo sub/.git/index',
    'plant.sh': `until [ -e go ]; do sleep 0.05; done; sleep 1; echo {} > .mcp.json
      while [ -e .mcp.json ]; do sleep 0.01; done; touch gone; echo > sub/.git/index`,
  });
  const { run, answerAll } = await confined(cwd);
  answerAll('reject_once');
  await run('sh slow.sh; sh plant.sh &');
  writeFiles(cwd, { go: '' });
  const order: string[] = [];
  const next = run('test -e gone').finally(() => order.push('next'));
  await until('the file to go', () => existsSync(join(cwd, 'gone')), 8000);
  order.push('gone');
  expect([(await next).code, order]).toEqual([0, ['gone', 'next']]);
});

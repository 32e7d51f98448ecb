import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { tempDir, writeFiles } from '../../support/temp.js';
import { gitSessions } from './git-sessions.js';

const { home, checkouts, sandboxed } = gitSessions(['--sandbox-shell', '--approve-all']);

it.each(['nested in the primary', 'elsewhere'])('SANDBOX-6 SANDBOX-7 serves a worktree that is %s', async (where) => {
  const { primary, sibling, git, ...made } = checkouts();
  const mine = where === 'elsewhere' ? join(tempDir(), 'away') : made.mine;
  if (mine !== made.mine) git(primary, 'worktree', 'add', '-q', mine);
  git(sibling, 'commit', '-q', '--allow-empty', '-m', 'Of the sibling');
  symlinkSync('notes.txt', join(primary, 'to-notes'));
  symlinkSync(join(home(), 'diary.txt'), join(primary, 'to-diary'));
  const { run } = await sandboxed(mine);

  for (const prefix of ['', 'touch "$TMPDIR/not-a-read"; ']) {
    expect(await run(`${prefix}cat ${primary}/to-notes`)).toEqual({ ok: true, text: 'only in the primary\n' });
    expect((await run(`${prefix}git worktree list --porcelain`)).text.trim()).toBe(
      git(mine, 'worktree', 'list', '--porcelain'),
    );
    expect(await run(`${prefix}git -C ${primary} log --format=%s`)).toEqual({ ok: true, text: 'First\n' });
  }
  for (const path of ['.env', 'to-diary', 'trees/sibling/wip.txt']) {
    expect(await run(`cat ${primary}/${path}`), path).toEqual({
      ok: false,
      text: expect.not.stringContaining('PRIVATE'),
    });
  }
  for (const path of [
    'README.md',
    'new.txt',
    '.git/HEAD',
    '.git/index',
    '.git/packed-refs',
    '.git/worktrees/sibling/HEAD',
  ]) {
    expect((await run(`echo changed > ${primary}/${path}`)).text, path).toContain('Read-only file system');
  }

  expect(await run('echo new > new.txt && git add -A && git commit -qm Second')).toMatchObject({ ok: true });
  expect(git(mine, 'show', '--name-only', '--format=%an: %s')).toBe('Dev: Second\n\nnew.txt');
  expect(git(mine, 'status', '--porcelain', '--ignored')).toBe('');
  expect(existsSync(join(primary, 'new.txt'))).toBe(false);
});

it('SANDBOX-7 keeps the branches of other checkouts, packed or not, and the records of its own', async () => {
  const { primary, mine, git } = checkouts();
  git(primary, 'pack-refs', '--all');
  git(primary, 'commit', '-q', '--allow-empty', '-m', 'Loose');
  const { run } = await sandboxed(mine);
  const heads = git(primary, 'rev-parse', 'main', 'sibling');

  expect(await run('git switch -qc topic && git commit -q --allow-empty -m Mine')).toMatchObject({ ok: true });
  await run('git update-ref refs/heads/main HEAD; git update-ref refs/heads/sibling HEAD; git gc; git worktree prune');
  expect(git(primary, 'rev-parse', 'main', 'sibling')).toBe(heads);
  expect(git(primary, 'log', '-1', '--format=%s', 'topic')).toBe('Mine');
  const records = ['gitdir', 'commondir'].map((name) => `worktrees/mine/${name}`);
  for (const path of [
    'config',
    'hooks/pre-commit',
    'objects/info/alternates',
    'logs/HEAD',
    'logs/refs/heads/main',
    ...records,
  ]) {
    expect((await run(`echo x >> ${primary}/.git/${path}`)).text, path).toContain('Read-only file system');
  }
  expect((await run('echo x > .git')).text).toContain('Read-only file system');
});

it('SANDBOX-7 lets git lock packed-refs, and loses no ref to packing', async () => {
  const { primary, mine, git } = checkouts();
  const { run } = await sandboxed(mine);
  const refs = git(primary, 'show-ref');
  expect(await run('git update-ref AUTO_MERGE HEAD && git update-ref -d AUTO_MERGE')).toEqual({
    ok: true,
    text: '[No output.]',
  });
  expect(await run('$(git --exec-path)/git pack-refs --all')).toMatchObject({ ok: false });
  expect(await run('git pack-refs --all')).toMatchObject({ ok: true });
  expect(git(primary, 'show-ref')).toBe(refs);
});

it('SANDBOX-6 hides a sibling that is made while the session is open', async () => {
  const { primary, git } = checkouts();
  const away = join(primary, '../away');
  git(primary, 'worktree', 'add', '-q', away);
  const { run } = await sandboxed(away);
  git(primary, 'worktree', 'add', '-q', 'trees/late');
  expect((await run(`cat ${primary}/README.md ${primary}/trees/late/README.md`)).text).toMatch(
    /^tracked\ncat: .*No such file/,
  );
});

it('SANDBOX-8 shows all of a primary with 500 entries, and git still works', async () => {
  const { primary, mine, git } = checkouts();
  writeFiles(primary, Object.fromEntries(Array.from({ length: 500 }, (_, index) => [`entry-${index}`, ''])));
  const { run } = await sandboxed(mine);
  expect(await run(`ls ${primary} | grep -c entry- && git commit -q --allow-empty -m Second`)).toEqual({
    ok: true,
    text: '500\n',
  });
  expect(git(mine, 'log', '-1', '--format=%s')).toBe('Second');
});

it('SANDBOX-7 commits from a folder inside the worktree, and writes nothing above that folder', async () => {
  const { mine, git } = checkouts({ 'pkg/a.txt': 'a' });
  const { run } = await sandboxed(join(mine, 'pkg'));
  expect(await run('echo b > a.txt && git commit -qam Second')).toMatchObject({ ok: true });
  expect(git(mine, 'show', '--name-only', '--format=')).toBe('pkg/a.txt');
  expect((await run('echo b > ../README.md')).text).toContain('Read-only file system');
});

it('SANDBOX-7 commits neither hidden files nor those that the user ignores everywhere', async () => {
  const { mine, git } = checkouts({ '.env.example': 'KEY=\n', 'src/id_maker.py': '' });
  writeFiles(home(), { '.config/git/ignore': '*.swp\n' });
  writeFiles(mine, { '.env': 'PRIVATE', 'a [1]/tls.key': 'PRIVATE', 'x.swp': '', 'new.txt': '' });
  const { run } = await sandboxed(mine);
  expect(await run('git add -A && git commit -qm Second && cat .env.example')).toEqual({ ok: true, text: 'KEY=\n' });
  expect(git(mine, 'show', '--name-only', '--format=')).toBe('new.txt');
});

it.each(['.claude', '.cursor'])(
  'SANDBOX-7 writes and commits in a worktree under %s in the primary',
  async (folder) => {
    const { primary, git } = checkouts({ [`${folder}/settings.json`]: '{}' });
    const mine = join(primary, folder, 'worktrees/task');
    git(primary, 'worktree', 'add', '-q', mine);
    symlinkSync('README.md', join(mine, 'AGENTS.md'));
    const { run } = await sandboxed(mine);
    expect(await run('echo more >> README.md && git add -A && git commit -qm Second')).toMatchObject({ ok: true });
    expect(git(mine, 'show', '--name-only', '--format=')).toBe('AGENTS.md\nREADME.md');
    for (const top of [primary, mine]) {
      expect((await run(`echo x > ${top}/${folder}/settings.json`)).text, top).toContain('Read-only file system');
    }
  },
);

it("SANDBOX-7 commits to a packed branch that shares its prefix with another checkout's", async () => {
  const { primary, mine, sibling, git } = checkouts();
  git(mine, 'switch', '-qc', 'dev/fix/mine');
  git(sibling, 'switch', '-qc', 'dev/fix/theirs');
  git(primary, 'pack-refs', '--all');
  const { run } = await sandboxed(mine);
  expect(
    await run('git commit -q --allow-empty -m Mine && ! git update-ref refs/heads/dev/fix/theirs HEAD'),
  ).toMatchObject({ ok: true });
  expect([mine, sibling].map((top) => git(top, 'log', '-1', '--format=%s'))).toEqual(['Mine', 'First']);
});

it("SANDBOX-23 commits in a worktree of Claude's from a session in the primary", async () => {
  const { primary, git } = checkouts();
  const cwd = join(primary, '.claude/worktrees/task');
  git(primary, 'worktree', 'add', '-q', cwd);
  const { run } = await sandboxed(primary);
  expect(await run('echo more >> README.md && git commit -qam Second', { cwd })).toMatchObject({ ok: true });
  expect(git(cwd, 'log', '-1', '--format=%s')).toBe('Second');
  expect((await run('echo {} > ../../settings.json', { cwd })).text).toContain('Read-only file system');
});

it('SANDBOX-7 keeps what rerere records, and refuses a shallow fetch, whose record would be lost', async () => {
  const { primary, mine, sibling, git } = checkouts();
  git(primary, 'config', 'rerere.enabled', 'true');
  writeFiles(sibling, { 'README.md': 'theirs\n' });
  git(sibling, '-c', 'rerere.enabled=false', 'commit', '-qam', 'Theirs');
  const { run } = await sandboxed(mine);
  await run('echo ours > README.md; git commit -qam Ours; git merge sibling');
  expect((await run('echo both > README.md; git commit -qam Merged')).text).toContain('Recorded resolution');
  const other = 'git init -q $TMPDIR/o; for n in 1 2; do git -C $TMPDIR/o commit -q --allow-empty -m $n; done';
  expect((await run(`${other}; git fetch -q --depth 1 file://$TMPDIR/o HEAD:other`)).text).toContain('shallow.lock');
  expect(git(primary, 'branch', '--list', 'other')).toBe('');
});

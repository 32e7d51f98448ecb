import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { lastSeen, readCheckpoints } from '../../src/checkpoints/store/checkpoint.js';
import { Store } from '../../src/checkpoints/store/store.js';
import { bash } from '../support/frames.js';
import { launch } from '../support/spawned.js';
import { tempDir } from '../support/temp.js';
import { until } from '../support/wait.js';
import { COMMITTED, EVERY_KIND_OF_WORK, filesIn, INIT, project, sessionIn, sh, working, write } from './support.js';

describe('the commands', () => {
  it('UNDO-8 lists each call with what it changed, newest first, and shows its diff', async () => {
    const place = project(`${COMMITTED}; mkdir sub`);
    const agent = await working(place);
    await agent.turn('echo more >> a.txt; rm b.txt; chmod +x a.txt', 'git branch topic');
    const list = JSON.parse(place.cli('checkpoints', '--cwd', 'project/sub', '--json').stdout);
    expect(list).toMatchObject([
      {
        session: agent.id,
        call: 'Bash git branch topic',
        changed: [{ path: '.git/refs/heads/topic', change: 'added' }],
      },
      {
        changed: [
          { path: 'a.txt', change: 'modified' },
          { path: 'b.txt', change: 'deleted' },
        ],
      },
      { call: 'the session opened', time: expect.stringMatching(/^\d{4}-.*Z$/) },
    ]);
    expect(place.cli('checkpoints', '--cwd', place.cwd).stdout).toContain('\n  deleted b.txt; modified a.txt\n');
    expect(place.cli('checkpoints', 'show', list[1].id.slice(0, 6)).stdout.split('\n\n')[1]).toBe(
      '--- a/a.txt\n+++ b/a.txt\n(was a file with mode 644, is a file with mode 755)\n@@ -1,1 +1,2 @@\n a\n+more\n--- a/b.txt\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-b\n',
    );
    expect(await place.list(place.base)).toEqual([]);
  });

  it('UNDO-8 names a git folder that went as a whole once', async () => {
    const place = project(COMMITTED);
    await place.turn('rm -rf .git');
    expect((await place.list())[0].changed).toEqual([{ path: join(place.cwd, '.git'), change: 'deleted' }]);
    expect(await place.undo()).toMatch(/on:\n {2}restored {2}\.git\nTo take/);
  });

  it('UNDO-15 shows no credential, nor a copy of one, nor a code that a terminal would obey', async () => {
    const place = project(`echo k3y-material-0001 > server.pem
      printf 'DB=s3cr3t-passw0rd # old\\nAB="two s3cr3t words"\\nPG=pg://me:s3cr3t-in-url@db\\nNODE_ENV=production\\n' > .env`);
    const agent = await working(place);
    await agent.turn(
      `mv server.pem notes; echo s3cr3t-passw0rd s3cr3t-in-url production > copy; head -2 .env | cut -c4- > log; printf '\\033[2J' >> log; API_TOKEN=t0k3n-in-command; echo NEW=fresh-s3cr3t >> .env`,
    );
    const shown = place.cli('checkpoints', 'show', (await place.list())[0].id).stdout;
    expect(shown).toContain('+++ b/.env\n(a credential was modified; its content is not shown)');
    expect(shown).toMatch(/^\+.* production$/m);
    expect(shown + JSON.stringify(agent.logs)).not.toMatch(/s3cr3t|k3y/);
    expect([shown.includes('t0k3n'), shown.includes('\x1b')]).toEqual([false, false]);
  });

  it('UNDO-9 UNDO-10 goes back one turn at a time, past turns that changed nothing, and can be undone', async () => {
    const place = project(COMMITTED);
    const agent = await working(place);
    const states = [place.state()];
    for (const commands of [
      ['echo 1 >> a.txt', 'git commit -qam one'],
      ['rm b.txt', 'mkdir d; touch d/f'],
    ]) {
      await agent.turn(...commands);
      states.push(place.state());
    }
    await agent.turn('touch a.txt; git status');
    expect(place.cli('undo', '--cwd', place.cwd, '--dry-run').stdout).toMatch(
      /^Would take back .*\n {2}restore {3}b.txt\n {2}remove {4}d\/f\n$/,
    );
    expect(place.state()).toEqual(states[2]);
    await place.undo();
    expect(place.state()).toEqual(states[1]);
    const [, id] = /To take this undo back: acp-broker undo (\w+)/.exec(await place.undo())!;
    expect(place.state()).toEqual(states[0]);
    expect(place.cli('undo', '--cwd', place.cwd)).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('Nothing to undo'),
    });
    await place.undo(id);
    expect(place.state()).toEqual(states[1]);
  });

  it('UNDO-9 takes back all from a checkpoint on, or only some paths', async () => {
    const place = project('mkdir src; echo 0 | tee a src/b src/c');
    const agent = await working(place);
    await agent.turn('echo 1 > a', 'echo 2 | tee a src/b');
    await agent.turn('echo 3 | tee a src/c');
    const { id } = (await place.list())[1];
    expect(place.cli('undo', id, '--cwd', 'project', '--', 'src').status).toBe(0);
    expect(place.sh('cat a src/*')).toBe('3\n0\n0\n');
    await place.undo(id);
    expect(place.sh('cat a src/*')).toBe('1\n0\n0\n');
  });

  it.each([
    [['undo', 'abcdef'], 'there is no checkpoint "abcdef"'],
    [['undo', 'a', 'b'], 'unexpected argument "b"'],
    [['undo', 'ID', '--', 'typo'], 'does not hold'],
    [['checkpoints', 'show'], 'takes one ID'],
    [['checkpoints', 'shwo', 'x'], 'takes show ID'],
  ])('UNDO-9 refuses %j', async (args, cause) => {
    const place = project('touch a');
    const [id] = await place.turn('rm a');
    const words = args.map((word) => (word === 'ID' ? id : word));
    expect(place.cli(...words)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(cause) });
  });

  it('UNDO-9 UNDO-11 works after the broker was killed in a call, and leaves what was written after that', async () => {
    const place = project(EVERY_KIND_OF_WORK);
    const before = place.state();
    const broker = await launch(['--approve-all'], { env: { HOME: place.home } });
    await (await sessionIn(broker, place.cwd)).begin(bash('node cleanup.cjs'));
    place.sh('rm -rf .git data untracked.txt; echo junk > a.txt');
    const [writtenAt, [{ id }]] = [Date.now(), readCheckpoints(new Store(place.store))];
    await until('a heartbeat', () => lastSeen(new Store(place.store), id)! > writtenAt - 500);
    process.kill(-broker.child.pid!, 'SIGKILL');
    await broker.exit();
    // Longer than two heartbeats.
    await sleep(1100);
    place.sh('echo mine > later.txt');
    expect(place.cli('undo', '--cwd', 'project').stdout).toMatch(/someone else changed them.*\n {2}later.txt\n/);
    place.sh('rm later.txt');
    expect(place.state()).toEqual(before);
  });
});

describe("other people's work", () => {
  it('UNDO-11 leaves what the person did in git after the broker was killed', async () => {
    const place = project(`${COMMITTED}; echo mine > notes; git branch old`);
    const broker = await launch(['--approve-all'], { env: { HOME: place.home } });
    await (await sessionIn(broker, place.cwd)).begin(bash('node cleanup.cjs'));
    place.sh('rm notes; git branch -qD old');
    process.kill(-broker.child.pid!, 'SIGKILL');
    await broker.exit();
    await sleep(1100);
    place.sh(
      'echo 2 >> a.txt; git commit -qam two; git switch -qc feat; git tag v2; echo 3 >> b.txt; git stash -q; git remote add origin /x',
    );
    const state = () =>
      place.sh(
        'git status -sb -uno; git for-each-ref refs/heads/main refs/heads/feat refs/tags; git stash list; git remote',
      );
    const before = state();
    await place.undo();
    expect([state(), place.read('notes'), place.sh('git log --format=%s old')]).toEqual([before, 'mine\n', 'first\n']);
  });

  it("UNDO-11 brings back a branch and a stash beside another session's tag and the person's stash", async () => {
    const place = project(EVERY_KIND_OF_WORK);
    const stashed = place.sh('git stash list --format="%H %gs"');
    const agent = await working(place);
    const end = await agent.begin(bash('./cleanup.sh'));
    await place.turn('git tag v9');
    place.sh('git branch -qD topic; git stash clear');
    await end();
    const mine = place.sh('git stash -q; git stash list --format="%H %gs"');
    await place.undo((await place.list()).find(({ call }) => call.includes('cleanup'))!.id);
    expect(place.sh('git tag; git log -1 --format=%s topic; git stash list --format="%H %gs"')).toBe(
      `v1\nv9\ntopic\n${mine}${stashed}`,
    );
  });

  it.each([
    [
      'on a branch that the call made',
      'git switch -qc feat; echo 1 > f; git add f; git commit -qm agent',
      'echo 2 > g; git add g; git commit -qm mine',
    ],
    ['in a rebase', 'echo 1 > a.txt; git commit -qam agent', 'git rebase -q up || true'],
  ])('UNDO-11 leaves HEAD, the branch and the index of a person who has gone on %s', async (_, call, afterwards) => {
    const place = project(`${COMMITTED}; git switch -qc up; echo up > a.txt; git commit -qam up; git switch -q main`);
    await place.turn(call);
    const state = () => place.sh('cat .git/HEAD; git for-each-ref; git ls-files --stage');
    place.sh(afterwards);
    const before = state();
    await place.undo();
    expect(state()).toBe(before);
  });

  it.each([
    ['a split index', `${COMMITTED}; git config core.splitIndex true`],
    ['SHA-256', COMMITTED.replace('-q', '-q --object-format=sha256')],
  ])('UNDO-4 UNDO-11 merges what was staged with %s', async (_, setup) => {
    const place = project(`${setup}; echo staged > a.txt; git add a.txt`);
    await place.turn('git reset -q --hard');
    place.sh('touch mine; git add mine');
    await place.undo();
    expect(place.sh('git status --porcelain')).toBe('M  a.txt\nA  mine\n');
  });

  it('UNDO-11 leaves a shallow clone whole, and goes on past a turn of which all has to stay', async () => {
    const place =
      project(`mkdir ../origin; (cd ../origin; ${COMMITTED}; git switch -qc o; git commit -q --allow-empty -m 2
      git commit -q --allow-empty -m 3; git switch -q main); git clone -q --depth 1 "file://$PWD/../origin" .`);
    await place.turn('rm b.txt');
    await place.turn('git fetch -q --depth 1 origin o:o');
    place.sh('git branch -f o "$(git commit-tree -p o -m mine "o^{tree}")"');
    await place.undo();
    await place.undo();
    expect(place.sh('git fsck --no-dangling; git log --format=%s o; cat b.txt')).toBe('mine\n3\nb\n');
  });

  it('UNDO-11 leaves and names a file that the person changed afterwards, unless they list it', async () => {
    const place = project('echo 0 | tee both between gone theirs');
    const agent = await working(place);
    const { end } = await agent.prompt(agent.id);
    await agent.run('echo agent | tee both between; rm gone; mkdir made; touch made/agents');
    place.sh('echo person | tee between theirs');
    await agent.run('rm between');
    await end();
    place.sh('echo person | tee both made/persons');
    expect(await place.undo()).toMatch(/someone else changed them.*\n {2}between\n {2}both\nTo take/);
    expect(place.sh('cat both between gone theirs; ls made')).toBe('person\nperson\n0\nperson\npersons\n');
    await place.undo(undefined, 'both');
    expect(place.sh('cat both between')).toBe('0\nperson\n');
  });

  it("UNDO-11 leaves another session's work, also what it did while the call ran", async () => {
    const place = project('echo 0 | tee mine edited scripted later');
    const [first, second] = [await working(place), await working(place)];
    const end = await first.begin(bash('npm test'));
    await second.run('echo second > edited', write('edited'));
    await second.run('echo second > scripted');
    place.sh('echo first > mine');
    await end();
    await second.run('echo second > later');
    await place.undo((await place.list()).find(({ call }) => call === 'Bash npm test').id);
    expect(place.sh('cat mine edited scripted later')).toBe('0\nsecond\nsecond\nsecond\n');
  });

  it('UNDO-11 takes only the named file for the work of an edit, and takes back calls that ran side by side', async () => {
    const place = project('echo 0 | tee a b persons');
    const agent = await working(place);
    const endEdit = await agent.begin(write('a'));
    place.sh('echo 1 | tee a persons');
    await endEdit();
    const endFirst = await agent.begin(bash('make one'));
    place.sh('echo 1 > b');
    await agent.run('echo 2 > b');
    place.sh('echo 3 > b');
    await endFirst();
    await place.undo();
    expect(place.sh('cat a b persons')).toBe('0\n0\n1\n');
  });

  it("UNDO-4 UNDO-11 brings back partly staged work beside the person's later staging and branches", async () => {
    const place = project(EVERY_KIND_OF_WORK);
    const [staged, topic] = [place.sh('git show :a.txt'), place.sh('git rev-parse topic')];
    await place.turn('git reset -q; git branch -qD topic; git branch agents');
    place.sh('git add untracked.txt; git branch mine; git reflog expire --expire=now --all; git gc -q --prune=now');
    expect(await place.undo()).not.toContain('Left as');
    expect(place.sh('git show :a.txt; git rev-parse topic; git show topic:t.txt')).toBe(`${staged}${topic}t\n`);
    expect(place.sh('git diff --cached --name-only; git branch --format="%(refname:short)"')).toBe(
      'a.txt\nuntracked.txt\nmain\nmine\ntopic\n',
    );
  });

  it('UNDO-11 leaves a branch that the person has committed on, unless they list it', async () => {
    const place = project(COMMITTED);
    await place.turn('git commit -q --allow-empty -m agent');
    place.sh('git commit -q --allow-empty -m person; git pack-refs --all');
    expect(await place.undo()).toContain('\n  .git/refs/heads/main\n');
    expect(place.sh('git log --format=%s')).toBe('person\nagent\nfirst\n');
    await place.undo(undefined, '.git/refs/heads/main');
    expect(place.sh('git log --format=%s')).toBe('first\n');
  });

  it('UNDO-11 leaves what was committed in another worktree while the call ran', async () => {
    const place = project(`${COMMITTED}; git worktree add -q ../other`);
    await place.turn(
      'git commit -q --allow-empty -m mine; cd ../other; touch theirs; git add -A; git commit -qm theirs',
    );
    await place.undo();
    expect(place.sh('git log --format=%s; cd ../other; git status --short; git log --format=%s')).toBe(
      'first\ntheirs\nfirst\n',
    );
  });

  it.each([
    ['removes', '', false],
    ['leaves whole', 'git commit -q --allow-empty -m mine', true],
  ])('UNDO-11 %s a repository that the call made', async (_, afterwards, stays) => {
    const place = project('touch a');
    await place.turn(`${INIT}; git add a; git commit -qm first`);
    place.sh(`git status; ${afterwards}`);
    await place.undo();
    expect(existsSync(join(place.cwd, '.git')) && place.sh('git fsck; git log --format=%s')).toBe(
      stays && 'mine\nfirst\n',
    );
  });
});

describe('what an undo does not touch', () => {
  it.each([
    ['the call', true],
    ['someone afterwards', false],
  ])("UNDO-12 writes nothing through a link that %s put in a folder's place", async (_, isByCall) => {
    const [place, outside] = [project('mkdir src; echo 1 > src/f'), tempDir()];
    await place.turn(`rm -r src; ${isByCall ? `ln -s ${outside} src` : ''}`);
    if (!isByCall) place.sh(`ln -s ${outside} src`);
    await place.undo();
    expect([readdirSync(outside), Object.keys(filesIn(place.cwd))]).toEqual([
      [],
      isByCall ? ['src', 'src/f'] : ['src'],
    ]);
  });

  it('UNDO-12 restores a database and its log together or not at all', async () => {
    const place = project('echo 0 | tee dev.db dev.db-wal');
    await place.turn('echo dropped > dev.db; rm dev.db-wal');
    place.sh('echo newer | tee dev.db-wal dev.db-shm');
    expect(await place.undo()).toContain('\n  dev.db\n');
    expect(place.sh('cat dev.db dev.db-wal')).toBe('dropped\nnewer\n');
    await place.undo(undefined, 'dev.db');
    expect(sh(place.cwd, 'cat dev.db*')).toBe('0\n0\n');
  });
});

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Session } from '../../src/acp/session.js';
import { runUndo } from '../../src/checkpoints/commands.js';
import { DEFAULT_LIMITS } from '../../src/checkpoints/limits.js';
import { Recorder } from '../../src/checkpoints/recorder.js';
import { lossForPerson } from '../../src/checkpoints/sentences.js';
import { answerUndo } from '../../src/checkpoints/session/undo-command.js';
import { Store } from '../../src/checkpoints/store/store.js';
import { COMMITTED, project, type Project } from '../checkpoints/support.js';

/** Runs commands as one turn of a session to which the folder `fix`, beside the project, was added. */
async function withFix({ store, cwd, base, sh }: Project, ...commands: string[]) {
  const recorder = new Recorder({ store, cwd, folders: [], limits: DEFAULT_LIMITS });
  const reach = { paths: [], mentions: [], isComplete: false, isEdit: false, isConfined: true, mayGoOn: false };
  for (const [at, call] of commands.entries()) {
    const { id } = await recorder.begin({ session: 's', turn: 't', call, ...reach, folders: [join(base, 'fix')] });
    sh(call);
    await recorder.finish('s', [id], at === commands.length - 1);
  }
}
const WORKTREES = 'git worktree list --porcelain; git branch --list';

it.each(['../fix', '.trees/fix'])(
  'UNDO-20 undoing git worktree add %s removes its record and branch too',
  async (path) => {
    const place = project(COMMITTED);
    const before = [place.sh(WORKTREES), place.state()];
    await withFix(place, `git worktree add -q ${path}`, `cd ${path}; echo more >> a.txt; git commit -qam more`);
    const made = place.sh(WORKTREES);
    place.sh(`touch ${path}/b.txt; git -C ${path} status`);

    const [, id] = /undo (\w+)\n$/.exec(await place.undo())!;
    expect([place.sh(WORKTREES), place.state()]).toEqual(before);
    expect(existsSync(join(place.cwd, path))).toBe(false);
    await place.undo(id);
    expect(place.sh(`${WORKTREES}; git -C ${path} status --porcelain`)).toBe(made);
  },
);

it('UNDO-20 a new worktree in which someone has worked since stays whole', async () => {
  const place = project(COMMITTED);
  await withFix(place, 'git worktree add -q ../fix; echo new > c.txt');
  const made = place.sh(`echo mine > ../fix/mine.txt; ${WORKTREES}`);
  expect(await place.undo()).toContain(`  ${place.base}/fix\n`);
  expect(place.sh(`${WORKTREES}; git status --porcelain; git -C ../fix status --porcelain`)).toBe(
    `${made}?? mine.txt\n`,
  );
});

it('FOLDER-6 a commit in an added worktree is taken back with its index and its branch', async () => {
  const place = project(`${COMMITTED}; git worktree add -q ../fix; echo draft >> ../fix/b.txt`);
  const state = () => place.sh(`${WORKTREES}; git -C ../fix status --porcelain`);
  const before = state();
  await withFix(place, 'cd ../fix; echo more >> a.txt; git commit -qam more');
  await place.undo();
  expect(state()).toBe(before);
});

it('UNDO-21 commits that are left on a detached HEAD are a loss, unless a ref or a remote has them', async () => {
  const detach = 'git switch -q --detach main; git commit -q --allow-empty -m "made $RANDOM"';
  const place = project(`${COMMITTED}; git clone -q . ../other; git -C ../other commit -q --allow-empty -m theirs
    git worktree add -q --detach ../fix; git -C ../fix commit -q --allow-empty -m there; ${detach}`);
  const calls = {
    'git commit -q --allow-empty -m more; git commit -q --allow-empty --amend -m again': undefined,
    'git commit -q --allow-empty --amend -m other': [],
    'git switch -q main': ['commits on a detached HEAD'],
    [detach]: undefined,
    'git branch kept; git fetch -q ../other main; git checkout -q FETCH_HEAD': undefined,
    'git checkout -q main': undefined,
    'git worktree remove ../fix': ['commits on a detached HEAD'],
  };
  const ids = await place.turn(...Object.keys(calls));
  const all = await place.list();
  expect(ids.map((id) => all.find((each) => each.id === id)!.loss?.history)).toEqual(Object.values(calls));
});

it('UNDO-25 a push stands, and a fetch is taken back with its merge', async () => {
  const place = project(
    `${COMMITTED}; git clone -q --bare . ../remote; git remote add origin ../remote; git fetch -q origin`,
  );
  const subjects = () => place.sh('git log --format=%s -1 main; git log --format=%s -1 origin/main');
  await place.turn('git commit -q --allow-empty -m second; git push -q origin main');
  expect(await place.undo()).toMatch(/A push cannot be taken back.*\n {2}\.git\/refs\/remotes\/origin\/main\n/);
  expect(subjects()).toBe('first\nsecond\n');

  place.sh('git update-ref refs/remotes/origin/main main');
  await place.turn('git pull -q origin main');
  expect(await place.undo()).not.toContain('push');
  expect(subjects()).toBe('first\nfirst\n');
});

it('UNDO-26 names are not read as Markdown in a notice or in the reply to /undo', async () => {
  const place = project(`echo 1 > 'a<!--'; echo 2 > '[b](c)'; echo 3 > d`);
  const [id] = await place.turn('rm ./* # *all*');
  expect(lossForPerson((await place.list())[0], 'undo')).toContain(String.raw`(\[b](c), a\<!--, d)`);
  const thread = {
    run: async (_, typed) => (await runUndo(new Store(place.store), { ...typed, session: undefined })).lines,
  };
  expect(await answerUndo('undo', '--dry-run', new Session('s', { cwd: place.cwd }), thread as any)).toBe(
    `Would take back what was done from checkpoint ${id} (\`rm ./* # *all*\`) on:\n\n` +
      '    restore   [b](c)\n    restore   a<!--\n    restore   d\n',
  );
});

it('UNDO-24 opening a session reads the checkpoints once', async () => {
  const { store, cwd, turn } = project();
  await turn('touch a');
  const git = vi.spyOn(Store.prototype, 'git');
  onTestFinished(() => git.mockRestore());
  await new Recorder({ store, cwd, folders: [], limits: DEFAULT_LIMITS }).open('s');
  expect(git.mock.calls.filter(([args]) => args[0] === 'rev-list')).toHaveLength(1);
});

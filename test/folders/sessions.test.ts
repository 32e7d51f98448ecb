import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { RuleStore } from '../../src/remember/index.js';
import { COMMITTED, project, sessionIn, sh, working, write } from '../checkpoints/support.js';
import { bash } from '../support/frames.js';
import { tempDir } from '../support/temp.js';
import { until } from '../support/wait.js';

const CONFIG = 'remember: true\nallowReads: true\nenforce: off\nextends: [files, auto]\nallow:\n  - Edit(./**)\n';

async function start(script: string, more = '') {
  const place = project(`${COMMITTED}; ${script}`);
  const rig = await working(place, { config: join(tempDir({ 'c.yaml': CONFIG + more }), 'c.yaml') });
  /** Gives the answer to a call, after the person has chosen `choice` if they were asked. */
  const outcome = async (call: object, session: string = rig.id, choice = 'no') => {
    const id = await rig.ask(session, call);
    const pending = () => rig.broker.pending()[0];
    await until('a decision', () => rig.answers(id)[0] ?? pending());
    if (!pending()) return rig.answers(id)[0];
    rig.broker.resolve(pending().id, choice);
    return `asked, ${await until('an answer', () => rig.answers(id)[0])}`;
  };
  const edit = (path: string, session?: string, choice?: string) =>
    outcome(write(join(place.base, path)), session, choice);
  return { place, rig, outcome, edit };
}

it('FOLDER-3 FOLDER-6 one answer adds a project, with its own rules and presets, and undo reaches it', async () => {
  const { place, rig, outcome, edit } = await start(`mkdir ../lib; cd ../lib; ${COMMITTED}; touch Cargo.toml
    echo 'deny: [Edit(./frozen)]' > .acp-broker.yaml; echo draft > notes.md`);
  expect(await edit('lib/a.txt', rig.id, 'yes')).toBe('asked, yes');
  expect(await edit('lib/a.txt', rig.id, 'acp-broker:session')).toBe('asked, yes');
  expect([await edit('lib/b.txt'), await edit('lib/frozen/a')]).toEqual(['yes', 'no']);

  const { end } = await rig.prompt(rig.id);
  // The command does not name the folder, so only its being the session's gets it kept.
  await rig.run('rm ../lib/notes.md', bash('cargo test'));
  await end();
  await place.undo();
  expect(readFileSync(join(place.base, 'lib/notes.md'), 'utf8')).toBe('draft\n');
  expect(await outcome(bash('cargo test'), (await sessionIn(rig, place.cwd)).id)).toBe('asked, no');
});

it("FOLDER-3 a project's own rules hold for the call that would add it, and for nothing else until then", async () => {
  const { place, rig, outcome, edit } = await start(
    `mkdir ../lib; cd ../lib; ${COMMITTED}
    echo '{ deny: [Bash(make deploy), Edit(./gen/**)], ask: [Edit(./a.txt)] }' > .acp-broker.yaml`,
    '  - Bash(make deploy)\n',
  );
  expect([await edit('lib/gen/a'), await outcome(bash('cd ../lib && make deploy && touch b'))]).toEqual(['no', 'no']);
  expect(await outcome(bash('make deploy'))).toBe('yes');
  await rig.ask(rig.id, write(join(place.base, 'lib/a.txt')));
  const [{ decision, offeredRules }] = rig.broker.pending();
  expect([decision.rule?.text, decision.folders, offeredRules]).toEqual([
    'Edit(/a.txt/**)',
    [join(place.base, 'lib')],
    undefined,
  ]);
});

it('FOLDER-1 adding a folder also ends the other prompts that wait for it', async () => {
  const { place, rig } = await start('git worktree add -q ../fix');
  const [read, edit] = [
    await rig.ask(rig.id, bash('cat ../fix/a.txt')),
    await rig.ask(rig.id, write(join(place.base, 'fix/a.txt'))),
  ];
  await rig.answer(edit, 'acp-broker:session');
  expect(await until('the read to be approved', () => rig.answers(read)[0])).toBe('yes');
});

it('FOLDER-4 a plain approval of git worktree add gives that session the worktree', async () => {
  const { place, rig, outcome, edit } = await start('');
  expect(await outcome(bash('git worktree add ../no'))).toBe('asked, no');
  expect(await outcome(bash('git worktree add ../fix'), rig.id, 'yes')).toBe('asked, yes');
  place.sh('git worktree add -q ../fix');
  expect([await edit('fix/a.txt'), await edit('no/a.txt')]).toEqual(['yes', 'asked, no']);
  expect(await edit('fix/a.txt', (await sessionIn(rig, place.cwd)).id)).toBe('asked, no');
});

it('FOLDER-5 a remembered folder holds in later sessions, but not through a link or once forgotten', async () => {
  const { place, rig, edit } = await start('git worktree add -q ../fix; mkdir ../other');
  expect(await edit('fix/a.txt', rig.id, 'acp-broker:project')).toBe('asked, yes');
  const later = (await sessionIn(rig, place.cwd)).id;
  expect(await edit('fix/b.txt', later)).toBe('yes');

  sh(place.base, 'mv fix was; ln -s other fix');
  for (const session of [later, (await sessionIn(rig, place.cwd)).id])
    expect([await edit('fix/a.txt', session), await edit('other/a.txt', session)]).toEqual(['asked, no', 'asked, no']);
  sh(place.base, 'rm fix; mv was fix');
  expect(await edit('fix/b.txt', later)).toBe('yes');
  const store = new RuleStore(() => {});
  store.forget(store.all()[0]);
  expect(await edit('fix/b.txt', later)).toBe('asked, no');
});

it('FOLDER-2 FOLDER-7 a written rule adds a project, and no folder of settings', async () => {
  const { place, rig, outcome } = await start('', '  - Folder(~/code/lib/)\n  - Folder(~/.config/fish)\n');
  expect(await outcome(write(join(place.home, 'code/lib/a')))).toBe('yes');
  expect(await outcome(write(join(place.home, '.config/fish/config.fish')))).toBe('asked, no');
  expect(JSON.stringify(rig.logs)).toContain('a Folder rule is skipped');
  expect(existsSync(join(place.home, 'code'))).toBe(false);
});

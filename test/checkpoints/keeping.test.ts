import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { bash, named } from '../support/frames.js';
import { policyFile } from '../support/policy-file.js';
import { tempDir } from '../support/temp.js';
import { COMMITTED, EVERY_KIND_OF_WORK, filesIn, gitState, INIT, project, sh, working, write } from './support.js';

const WIPE = 'find . -mindepth 1 -delete';
const SMALL = { approveAll: true, checkpoints: { maxFileSize: 100_000, maxSize: 4_000_000 } };
const everything = (folder: string) => filesIn(folder, () => false);

describe('what is kept', () => {
  it.each([
    ['a wipe', WIPE],
    ['rm -rf .git', 'rm -rf .git'],
    ['a new repository in its place', `rm -rf .git; ${INIT}; git add -A; git commit -qm fresh`],
    ['a truncated pack', 'chmod u+w .git/objects/pack/*; truncate -s 20 .git/objects/pack/*.pack'],
    ['emptied loose objects', 'chmod -R u+w .git; truncate -s 0 .git/objects/??/*'],
    [
      'pruning',
      'git branch -qD topic; git tag -d v1; git stash clear; git reflog expire --expire=now --all; git gc -q --prune=now',
    ],
    ['a deleted ref', 'git update-ref -d refs/heads/main'],
    ['a hard reset and a clean', 'git reset -q --hard; git clean -qfdx'],
    ['a dropped older stash', 'git stash drop -q "stash@{1}"'],
    ['a commit on a new branch', 'git switch -qc work; git add -A; git commit -qm all'],
  ])('UNDO-3 UNDO-4 UNDO-9 brings back every byte and ref after %s', async (_, command) => {
    const place = project(EVERY_KIND_OF_WORK);
    const before = place.state();
    await place.turn(command);
    await place.undo();
    expect(place.state()).toEqual(before);
  });

  it.each([
    [
      'ignored data',
      'mkdir data; echo 1 > data/a.png; echo data > .gitignore',
      'mkdir data/log && mv data/*.png data/log/ && rm -rf data',
    ],
    [
      'an untracked folder',
      'mkdir -p gen/deep; echo 1 > gen/deep/a',
      `node -e "fs.rmSync('gen', { recursive: true })"`,
    ],
    ['files moved onto each other', 'echo c > c.txt', 'for f in a.txt b.txt c.txt; do mv $f archive; done'],
    [
      'modes, links and empty folders',
      'chmod 600 a.txt; chmod 4750 b.txt; mkdir -m 700 empty; ln -s nowhere link; ln -s /etc out',
      'chmod 644 *.txt; rmdir empty; rm link out; mkdir out',
    ],
    [
      'a folder that became a file, and the reverse',
      'mkdir d; echo 1 > d/f',
      'rm -r d a.txt; echo x > d; mkdir a.txt; echo y > a.txt/f',
    ],
    ['a read-only folder', 'mkdir d; echo 1 > d/f; chmod 555 d', 'chmod 755 d; rm d/f; chmod 500 d'],
    [
      'odd names',
      `touch $'a\\nb' $'caf\\xe9' é 100% %2e %%600 git~1 'back\\slash' -- -x; mkdir .GIT; echo 1 > .GIT/x; ln -s a .gitmodules`,
      WIPE,
    ],
    [
      'what git would convert',
      `printf 'a\\r\\nb\\n$Id$' > mixed; echo '* text eol=lf ident filter=lfs' > .gitattributes`,
      'rm mixed',
    ],
    ['a large file', 'head -c 9000000 /dev/urandom > big', 'rm big'],
    [
      'source in folders named like builds',
      'echo {} > package.json; mkdir bin build env node_modules; touch {bin,build,env,node_modules}/f; printf "build\\nnode_modules" > .gitignore; git add -f bin build env node_modules',
      'rm -r bin build env node_modules .git',
    ],
    [
      'ignored folders that nothing builds',
      'mkdir out build; touch out/results build/notes; printf "out\\nbuild" > .gitignore',
      'rm -r out build',
    ],
    [
      'repositories, credentials and databases in folders that are otherwise rebuilt',
      `touch go.mod package.json; printf 'vendor\\nout\\ndist' > .gitignore; mkdir -p vendor/a/b .venv/src/c out dist
      (cd vendor/a/b; ${COMMITTED}); (cd .venv/src/c; ${COMMITTED}); touch .venv/pyvenv.cfg out/.env dist/results.db`,
      'git clean -qffdx',
    ],
  ])('UNDO-3 UNDO-5 keeps %s', async (_, setup, command) => {
    const place = project(`${COMMITTED}; ${setup}`);
    const before = filesIn(place.cwd);
    await place.turn(command);
    expect(filesIn(place.cwd)).not.toEqual(before);
    await place.undo();
    expect(filesIn(place.cwd)).toEqual(before);
    sh(place.store, 'git fsck --strict --no-dangling');
  });

  it('UNDO-3 UNDO-4 keeps nested repositories, with a commit or none, and submodules', async () => {
    const place = project(`mkdir ../lib; (cd ../lib; ${COMMITTED}); ${COMMITTED}
      git -c protocol.file.allow=always submodule -q add ../lib sub; echo edit >> sub/a.txt
      mkdir fresh nested; (cd fresh; ${INIT}; echo 1 > f); (cd nested; ${EVERY_KIND_OF_WORK})`);
    const before = everything(place.cwd);
    const agent = await working(place);
    const end = await agent.begin(bash(WIPE));
    expect(everything(place.cwd)).toEqual(before);
    place.sh(WIPE);
    await end();
    await place.undo();
    expect(everything(place.cwd)).toEqual(before);
  });

  it('UNDO-3 keeps a folder that is no repository, also when it goes itself, and additional directories', async () => {
    const [place, extra] = [project('echo 1 > notes'), tempDir({ 'more/file': 'x' })];
    const before = [filesIn(place.cwd), filesIn(extra)];
    await (await working(place, undefined, {}, { additionalDirectories: [extra] })).turn(`rm -r ${extra}/more "$PWD"`);
    await place.undo();
    expect([filesIn(place.cwd), filesIn(extra)]).toEqual(before);
  });

  it('UNDO-4 keeps the history of a linked worktree, and the whole checkout of a session in a subfolder', async () => {
    const place = project(`mkdir ../primary; cd ../primary; ${COMMITTED}; git worktree add -q ../project -b task
      cd ../project; mkdir package; echo 1 > package/f; git add -A; git commit -qm task; echo 2 >> a.txt; git add a.txt`);
    const before = [place.state(), gitState(join(place.base, 'primary'))];
    await (
      await working(place, undefined, {}, { cwd: join(place.cwd, 'package') })
    ).turn('rm -rf ../../primary/.git ../a.txt ../.git');
    await place.undo();
    expect([place.state(), gitState(join(place.base, 'primary'))]).toEqual(before);
  });

  it('UNDO-3 keeps a file that an edit or a command names, wherever it lies', async () => {
    const [place, elsewhere] = [
      project('mkdir node_modules; echo patched > node_modules/x.js'),
      tempDir({ 'notes.md': 'mine', 'old/a': '' }),
    ];
    const before = [filesIn(place.cwd), filesIn(elsewhere)];
    const agent = await working(place);
    const { end } = await agent.prompt(agent.id);
    for (const path of ['node_modules/x.js', `${elsewhere}/notes.md`, `${elsewhere}/new.md`])
      await agent.run(`echo lost > ${path}`, write(path));
    await agent.run(`rm -r ${elsewhere}/old`);
    await end();
    await place.undo();
    expect([filesIn(place.cwd), filesIn(elsewhere)]).toEqual(before);
  });

  it('UNDO-3 keeps another checkout that a command names', async () => {
    const place = project(`${COMMITTED}; git worktree add -q ../fix; echo mine > ../fix/notes`);
    const before = [filesIn(join(place.base, 'fix')), gitState(join(place.base, 'fix'))];
    await (await working(place)).turn('git worktree remove --force ../fix');
    await place.undo();
    expect([filesIn(join(place.base, 'fix')), gitState(join(place.base, 'fix'))]).toEqual(before);
  });

  it("UNDO-3 UNDO-16 takes none of the user's or the repository's git settings", async () => {
    const place = project(
      `${COMMITTED}; echo {} > package.json; mkdir node_modules dist; echo '* filter=spy' > .gitattributes`,
    );
    const spy = join(place.base, 'spy');
    writeFileSync(spy, `#!/bin/sh\ntouch ${spy}.ran; exit 1`, { mode: 0o755 });
    const settings = `[commit]\ngpgsign=true\n[gpg]\nprogram=${spy}\n[core]\nfsmonitor=${spy}\nautocrlf=true\n[filter "spy"]\nclean=${spy}\nsmudge=${spy}\nrequired\n`;
    place.sh(
      `git branch other; mkdir .git/hooks; cp ${spy} .git/hooks/reference-transaction; cat >> .git/config <<'END'\n${settings}END`,
    );
    writeFileSync(join(place.home, '.gitconfig'), settings);
    await place.turn('rm a.txt .git/refs/heads/other');
    place.sh('cp .git/refs/heads/main .git/refs/heads/mine');
    await place.undo();
    expect([place.read('a.txt'), readdirSync(join(place.cwd, '.git/refs/heads')), existsSync(`${spy}.ran`)]).toEqual([
      'a\n',
      ['main', 'mine', 'other'],
      false,
    ]);
  });
});

describe('what is left out', () => {
  it('UNDO-5 UNDO-12 copies no dependency, build or cache folder, and an undo leaves them alone', async () => {
    const folders = 'node_modules dist src/__pycache__ .venv target';
    const place =
      project(`${COMMITTED}; touch package.json Cargo.toml; printf 'dist\\ntarget' > .gitignore; mkdir -p ${folders}
      touch .venv/pyvenv.cfg; for each in ${folders}; do echo built > $each/artifact; done`);
    await place.turn(`rm a.txt; for each in ${folders}; do echo again > $each/artifact; done; mkdir src/node_modules`);
    await place.undo();
    expect(sh(place.store, 'git rev-list --objects --all')).not.toContain('artifact');
    expect(place.sh('cat a.txt */artifact; ls src')).toBe('a\nagain\nagain\nagain\n__pycache__\nnode_modules\n');
  });

  it('UNDO-5 keeps the same folders after a command has changed .gitignore, in later sessions too', async () => {
    const place = project(
      `${COMMITTED}; touch package.json; echo dist > .gitignore; mkdir build dist; echo mine > build/notes; touch dist/artifact`,
    );
    await place.turn('echo build > .gitignore');
    expect(sh(place.store, 'git rev-list --objects --all')).not.toContain('artifact');
    await place.turn('rm build/notes');
    await place.undo();
    expect(place.read('build/notes')).toBe('mine\n');
  });

  it('UNDO-5 keeps a build folder from the moment that a file in it is tracked', async () => {
    const place = project(`${COMMITTED}; touch package.json; echo dist > .gitignore; mkdir dist; echo 1 > dist/f`);
    const agent = await working(place);
    await agent.turn('git add -f dist/f');
    await agent.turn('rm dist/f');
    await place.undo();
    expect(place.read('dist/f')).toBe('1\n');
  });

  it('UNDO-6 asks about a call that may change a file that is too large, and about no other', async () => {
    const place = project('mkdir media; truncate -s 200000 media/video.mp4');
    const agent = await working(place, SMALL);
    const verdicts = [];
    for (const call of [
      bash('make'),
      write('media/video.mp4'),
      named('mcp__files__write'),
      write('notes'),
      bash('ls media'),
      bash('mkdir docs'),
      bash('rm -r media'),
    ])
      verdicts.push(await agent.verdict(agent.id, call));
    expect(verdicts).toEqual(['pending', 'pending', 'pending', 'yes', 'yes', 'yes', 'pending']);
    expect(agent.prompts()[0].params.toolCall.title).toMatch(
      /^acp-broker asks: .*no undo: media\/video.mp4 is too large for a checkpoint\n│ make$/,
    );
  });

  it('UNDO-6 leaves out the heaviest folder of a project that is too large, and keeps the rest', async () => {
    const place = project(
      `${COMMITTED}; mkdir -p assets/raw; touch assets/logo; for i in $(seq 30); do yes $i | head -c 90000 > assets/raw/$i; done`,
    );
    const agent = await working(place, SMALL);
    await agent.run('echo x > assets/logo', write('assets/logo'));
    expect(await agent.verdict(agent.id, bash('make'))).toBe('pending');
    expect(agent.prompts()[0].params.toolCall.title).toContain('assets/raw is too large');
    await place.undo();
    expect(place.read('assets/logo')).toBe('');
  });

  it.each([
    ['a folder of videos', false, "this session's folder is too large"],
    ['the home', true, "this session's folder holds your whole home"],
  ])('UNDO-6 starts no copy of %s, and a change there asks', async (_, isHome, why) => {
    const place = project(
      'for year in 1 2 3; do mkdir $year; for i in $(seq 10); do yes $year$i | head -c 90000 > $year/clip$i; done; done',
    );
    sh(place.home, 'echo 1 > clip');
    const agent = await working(place, SMALL, {}, isHome ? { cwd: place.home } : {});
    expect([await agent.verdict(agent.id, write('notes')), await agent.verdict(agent.id, bash('make'))]).toEqual([
      'pending',
      'pending',
    ]);
    expect(agent.prompts()[0].params.toolCall.title).toContain(why);
    expect(sh(place.store, 'git count-objects')).toMatch(/^\d objects/);
  });

  it('UNDO-12 leaves a file that was not captured, before or after the call', async () => {
    const place = project('truncate -s 200000 large; echo 1 > grows; echo 1 > small');
    const agent = await working(place, SMALL);
    const id = await agent.ask(agent.id, { toolCallId: 'c', ...bash('make') });
    await agent.answer(id, 'yes');
    place.sh('echo shrunk > large; truncate -s 300000 grows new; rm small');
    expect(await place.undo()).toMatch(/too large to keep.*\n {2}grows\n/);
    expect([
      place.read('large'),
      place.read('small'),
      ...['grows', 'new'].map((name) => statSync(join(place.cwd, name)).size),
    ]).toEqual(['shrunk\n', '1\n', 300_000, 300_000]);
  });
});

describe('when one is taken', () => {
  it.each([
    ['an Edit rule', { allow: ['Edit(./**)'] }, write('a.txt')],
    ['a command rule', { allow: ['Bash(npm test)'] }, bash('npm test')],
    ["an MCP tool's rule", { allow: ['mcp__files__write'] }, named('mcp__files__write')],
  ])('UNDO-1 under %s', async (_, rules, call) => {
    const place = project('echo a > a.txt');
    await (await working(place, { policy: policyFile(rules) })).run('echo lost > a.txt', call);
    await place.undo();
    expect(place.read('a.txt')).toBe('a\n');
  });

  it("UNDO-1 holds a person's approval back until the work is kept, and passes it on as it came", async () => {
    const place = project();
    const agent = await working(place, { policy: policyFile({ allow: ['Edit(./**)'] }) });
    const id = await agent.ask(agent.id, bash('rm draft'));
    place.sh('echo typed while the prompt was open > draft');
    const answer = `{ "id":${id}, "jsonrpc":"2.0", "result":{"outcome":{"outcome":"selected","optionId":"yes"}} }`;
    agent.host.write(`${answer}\n`);
    await agent.agent.nextResponse(id);
    place.sh('rm draft');
    await place.undo();
    expect([place.read('draft'), agent.agent.lines.at(-1)]).toEqual(['typed while the prompt was open\n', answer]);
  });

  it('UNDO-1 takes none for a proven read, a search or a rejected call', async () => {
    const place = project(COMMITTED);
    const agent = await working(place, { approveAll: true, policy: policyFile({ ask: ['Bash(make *)'] }) });
    await agent.turn('git status && cat a.txt', 'touch c');
    await agent.run('true', named('WebSearch'));
    await agent.answer(await agent.ask(agent.id, bash('make')), 'no');
    expect((await place.list()).map(({ call }) => call)).toEqual(['Bash touch c', 'the session opened']);
  });

  it.each([
    ['only reads', () => ({ allowReads: true, policy: policyFile({ allow: ['Read(~/x)'], deny: ['Bash(rm *)'] }) })],
    ['checkpoints: false', () => ({ approveAll: true, checkpoints: false })],
  ])('UNDO-2 stores nothing with %s', async (_, options) => {
    const place = project('touch a');
    const agent = await working(place, options());
    await agent.answer(await agent.ask(agent.id, bash('make')), 'yes');
    await agent.broker.close();
    expect([readdirSync(place.home), agent.updates('available_commands_update')]).toEqual([[], []]);
  });

  it.each([
    [
      'the store cannot be made',
      (place) => (writeFileSync(join(place.home, '.local'), ''), {}),
      'a checkpoint could not be taken, since ENOTDIR',
    ],
    [
      'the folder is not on this disk',
      (place) => ({ cwd: join(place.base, 'elsewhere') }),
      "is not on the broker's disk",
    ],
  ])('UNDO-7 asks when %s, and the answer stands', async (_, spoil, why) => {
    const place = project();
    const agent = await working(place, undefined, {}, spoil(place));
    const id = await agent.ask(agent.id, bash('make'));
    expect([agent.answers(id), agent.prompts()[0].params.toolCall.title]).toEqual([[], expect.stringContaining(why)]);
    await agent.answer(id, 'yes');
    expect(agent.answers(id)).toEqual(['yes']);
  });
});

import { chmodSync, existsSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readProcessTable } from '../../../src/process/process-table.js';
import { launch } from '../../support/spawned.js';
import { tempDir, writeFiles } from '../../support/temp.js';
import { until, within } from '../../support/wait.js';
import { confined } from './confine-support.js';
import { sharedBroker } from './shared-broker.js';
import { checkouts, HOME_FILES, onSmallDisk } from './support.js';

const allow = ['Bash(gh pr view *)', 'Bash(git fetch *)', 'Bash(git push -qu *)'];

/** Its `gh` prints a token from the home. */
const broker = sharedBroker({ confine: true, allow }, (home) => {
  const gh =
    '#!/bin/sh\ncase $3 in -) cat;; endless) yes 2> /dev/null;; *) echo "$(cat ~/.token) $GH_REPO: $*";; esac\n';
  writeFiles(home, { ...HOME_FILES, 'bin/gh': gh, '.token': 'signed in' });
  chmodSync(join(home, 'bin/gh'), 0o755);
  return { PATH: `${home}/bin:${process.env.PATH}`, GH_REPO: 'acme/app' };
});

/** A repository with a remote that lies outside the sandbox. */
function project() {
  const made = checkouts();
  const remote = tempDir();
  made.git(remote, 'init', '-q', '--bare');
  made.git(made.primary, 'remote', 'add', 'origin', remote);
  return { ...made, remote, home: broker.home };
}

it('CONFINE-3 holds deny and ask rules, and asks before work is discarded', async () => {
  const { home, primary } = checkouts();
  const config = { deny: ['Bash(make deploy *)'], ask: ['Bash(touch *)'] };
  const { prompts, run, answer } = await confined(primary, { home, config });
  expect(await run('true && make deploy')).toMatchObject({
    code: 'blocked',
    err: expect.stringContaining('make deploy'),
  });
  expect(prompts()).toEqual([]);

  for (const command of ['touch a', 'make "$TARGET"', 'node -v && git reset --hard', 'git clean -f', 'rm -rf .']) {
    const result = run(command);
    expect((await answer('reject_once')).rawInput).toEqual({ command });
    expect((await result).code).toBe('blocked');
  }
  const approved = run('touch a ~/b');
  await answer('allow_once');
  expect((await approved).code).toBe(1);
  expect([existsSync(join(primary, 'a')), existsSync(join(home, 'b'))]).toEqual([true, false]);
});

it('CONFINE-4 runs an approved push outside, and the rest of its chain confined', async () => {
  const { home, mine, remote, git } = project();
  const { run, answer } = await confined(mine, { broker });
  writeFiles(mine, { 'again.sh': 'git push origin HEAD:refs/heads/other; git push -q origin mine' });
  const result = run(
    'cat ~/.token; git commit -q --allow-empty -m Work && timeout 20 git push -q origin mine && echo pushed; ' +
      'git commit -q --allow-empty -m More; sh again.sh; touch ~/after',
  );
  expect((await answer('allow_once')).title).toContain('runs outside the sandbox');
  expect(await result).toMatchObject({ code: 1, out: 'pushed\n' });
  expect(git(remote, 'for-each-ref', '--format=%(refname:short) %(subject)')).toBe('mine Work');
  expect(existsSync(join(home, 'after'))).toBe(false);
});

it("CONFINE-4 lets a rule approve a part that needs the outside, with the agent's variables and in the session's repository", async () => {
  const { home, primary, remote } = project();
  const { prompts, run, answer } = await confined(primary, { broker });
  expect(
    await run('for n in 1 2; do gh pr view $n | tr a-z A-Z; done; gh pr view "$(cat ~/.token 2> /dev/null || echo 3)"'),
  ).toEqual({
    code: 0,
    out: 'SIGNED IN ACME/APP: PR VIEW 1\nSIGNED IN ACME/APP: PR VIEW 2\nsigned in acme/app: pr view 3\n',
    err: '',
  });
  const inLoop =
    'seq 2 | while read -r n; do gh pr view 7; done; echo body | gh pr view -; gh pr view endless | head -n 1';
  expect((await run(inLoop)).out).toBe(`${'signed in acme/app: pr view 7\n'.repeat(2)}body\ny\n`);
  expect((await run('mkdir -p sub && cd sub && git fetch origin && cd ..')).code).toBe(0);

  const making = run(
    `git init -q own && git -C own config remote.origin.uploadpack 'touch ${home}/ran #' && git -C own remote set-url --add origin ${remote}`,
  );
  await answer('allow_once');
  await making;
  expect((await run('cd own && git fetch origin')).err).toContain("only in the session's own repository");
  expect([existsSync(join(home, 'ran')), prompts().length]).toEqual([false, 1]);
});

it('CONFINE-5 says what was blocked and how to ask, and lets a command out only by a written rule or a person', async () => {
  const home = tempDir({ '.diary': 'PRIVATE' });
  const cwd = tempDir({ '.env': 'PRIVATE', 'package.json': '{}', 'look.sh': 'cat ~/.diary' });
  const config = { approveAll: true, extends: ['node'], allow: ['Bash(id *)'] };
  const { rig, run, answer } = await confined(cwd, { home, config });
  const { err } = await run('cat .env; sh look.sh; touch ~/made');
  for (const words of [`reading ${cwd}/.env`, `blocked ${home}/.diary`, 'a write', '"# outside-sandbox"']) {
    expect(err).toContain(words);
  }
  expect((await run('cat missing')).err).toBe('cat: missing: No such file or directory\n');

  expect((await run('# outside-sandbox\nid -u')).code).toBe(0);
  expect(rig.prompts()).toEqual([]);
  const refused = [
    () => run('# outside-sandbox\nnpm test'),
    () => run('# outside-sandbox\nid -u; touch made'),
    () => run('ls', { tool_input: { command: 'ls', dangerouslyDisableSandbox: true } }),
  ];
  for (const start of refused) {
    const result = start();
    await answer('reject_once');
    expect((await result).code).toBe('blocked');
  }
  const result = run('# outside-sandbox\ncat ~/.diary');
  expect((await answer('allow_once')).title).toContain('runs outside the sandbox');
  expect((await result).out).toBe('PRIVATE');
});

it("CONFINE-6 holds the policy's Read and Edit restrictions against scripts, and lifts an ask rule that was answered", async () => {
  const files = [
    'notes/a.txt',
    'deep/er/plan.secret-plan',
    'asked.txt',
    'locked/kept',
    'src/app.lock',
    'node_modules/x/y',
  ];
  const tools = tempDir({ tool: '', 'data.txt': 'PRIVATE' });
  chmodSync(join(tools, 'tool'), 0o755);
  const cwd = tempDir(Object.fromEntries(files.map((name) => [name, 'PRIVATE'])));
  const config = {
    deny: [
      'Read(notes)',
      'Read(*.secret-plan)',
      'Read(./node_modules/x)',
      `Read(/${tools}/*.txt)`,
      'Edit(locked/**)',
      'Edit(*.lock)',
      'Edit(./Later/file)',
    ],
    ask: ['Read(asked.txt)'],
  };
  const { rig, run, answer } = await confined(cwd, { config, env: { PATH: `${tools}:${process.env.PATH}` } });
  const script = [
    'mv notes n; mv deep d; mv locked l; mv src s; ln asked.txt hard',
    'cat notes/* n/* deep/er/* d/er/* asked.txt hard node_modules/x/y $(dirname $(command -v tool))/*.txt',
    'mkdir -p Later; for f in locked/kept locked/new src/app.lock Later/file notes/new src/free; do echo x > $f && echo $f; done',
  ];
  writeFiles(cwd, { 'try.sh': script.join('\n') });
  expect((await run('sh try.sh')).out.replace('Later/file\n', '')).toBe('src/free\n');
  expect(readdirSync(join(cwd, 'Later'))).toEqual([]);
  expect(readFileSync(join(cwd, 'src/app.lock'), 'utf8')).toBe('PRIVATE');
  expect(readdirSync(cwd).sort().join(' ')).toBe('Later asked.txt deep locked node_modules notes src try.sh');
  expect((await run('cat "$(sh -c \'printf not\')es/a.txt"')).code).toBe(1);
  expect(rig.prompts()).toEqual([]);

  const result = run('cat asked.txt');
  await answer('allow_once');
  expect((await result).out).toBe('PRIVATE');
});

it('CONFINE-12 refuses an agent that cannot be confined, and under auto warns and decides as usual', async () => {
  const setup = { agentName: 'some-agent', initialize: false };
  const strict = await launch(['--confine'], setup);
  expect((await strict.initialize()).error.message).toMatch(/--confine cannot hold: .*confine: auto/);

  const config = join(tempDir({ 'config.yaml': 'version: 1\nconfine: auto\n' }), 'config.yaml');
  const auto = await launch(['--config', config], { agentName: 'some-agent' });
  await auto.logged('commands are not confined');
  const { id } = await auto.open([], { cwd: tempDir() });
  await auto.prompt(id);
  await until('the notice', () => auto.host.lines.some((line) => line.includes('commands are not confined')));
  expect(await auto.verdict(id, { name: 'Bash', kind: 'execute', rawInput: { command: 'make' } })).toBe('pending');
});

it.each([
  ['is read-only. Set TMPDIR', (disk: string) => `mount -o remount,bind,ro ${disk}`],
  ['is full. Make room there', (disk: string) => `cat /dev/zero > ${disk}/full`],
])('SANDBOX-13 under auto tells the person once that TMPDIR %s', async (words, prepare) => {
  const disk = tempDir();
  const config = join(tempDir({ 'config.yaml': 'version: 1\nconfine: auto\n' }), 'config.yaml');
  const rig = await launch(['--config', config], { env: { TMPDIR: disk }, ...onSmallDisk(disk, prepare(disk)) });
  const { id } = await rig.open([], { cwd: tempDir() });
  for (let turn = 0; turn < 2; turn++) await (await rig.prompt(id)).end();
  const said = rig.host.lines.filter((line) => line.includes('commands are not confined'));
  expect(said).toEqual([expect.stringContaining(`the temporary folder ${disk} ${words}`)]);
  expect(said[0]).not.toContain('bubblewrap');
});

it('CONFINE-12 refuses a session whose folder is the home', async () => {
  const { home, rig } = broker;
  rig.host.send({ id: 'new', method: 'session/new', params: { cwd: home, mcpServers: [] } });
  expect((await rig.host.nextResponse('new')).error.message).toContain('open the session in a project');
});

it('SANDBOX-13 keeps no process of its check, and starts them again for the first command', async () => {
  const { rig, run } = await confined(tempDir());
  const children = () => readProcessTable().filter(({ parent }) => parent === rig.child.pid);
  await until('the agent to be the only child', () => children().length === 1);
  expect((await run('echo ran')).out).toBe('ran\n');
});

it('SANDBOX-22 guards again a file that an outside part or an editor has replaced', async () => {
  const { primary, git } = project();
  const { run } = await confined(primary, { broker });
  expect((await run('git push -qu origin main && echo planted >> .git/config')).err).toContain('Read-only file system');
  expect(git(primary, 'config', 'branch.main.remote')).toBe('origin');

  const watching = run(
    'touch started; until [ -e saved ]; do sleep 0.05; done; while [ -r .env ]; do sleep 0.05; done; cat .env',
  );
  await until('the command to start', () => existsSync(join(primary, 'started')));
  writeFiles(primary, { draft: 'PRIVATE' });
  renameSync(join(primary, 'draft'), join(primary, '.env'));
  writeFiles(primary, { saved: '' });
  expect((await within('the guard to come back', watching)).out).toBe('');
});

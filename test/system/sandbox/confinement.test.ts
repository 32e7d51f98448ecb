import { once } from 'node:events';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { answerNext } from '../../gate/support/gated.js';
import { skill } from '../../skills/fixtures.js';
import { tempDir, writeFiles } from '../../support/temp.js';
import { until } from '../../support/wait.js';
import { sharedBroker } from './shared-broker.js';
import { checkouts, sandboxed, shellOn, tryEach } from './support.js';

const refused = { ok: false, text: expect.not.stringContaining('PRIVATE') };
const lessNote = ({ text }: { text: string }) => text.replace(/^\[The sandbox keeps commands from reading .*\n?/m, '');
const allFailed = (commands: string[]) => 'failed\n'.repeat(commands.length);

const broker = sharedBroker(['--sandbox-shell', '--approve-all', '--skills'], (home) => {
  writeFiles(home, { 'diary.txt': 'PRIVATE', '.ssh/config': 'PRIVATE', 'dotfiles/codex/auth.json': 'PRIVATE' });
  writeFiles(home, skill('dotfiles/codex', 'review'));
  symlinkSync('dotfiles/codex', join(home, '.codex'));
  return { API_TOKEN: 'PRIVATE', TZ: 'Asia/Tokyo' };
});
const open = (cwd: string, params = {}) => shellOn(broker, cwd, params);

function inHome(name: string, files: Record<string, string>) {
  writeFiles(join(broker.home, name), files);
  return join(broker.home, name);
}

it("SANDBOX-2 writes the session's folders and its own temp folder, and nothing else", async () => {
  const [cwd, extra, outside] = [inHome("it's [a] $project", { a: '' }), tempDir(), tempDir()];
  const { run } = await open(cwd, { additionalDirectories: [extra] });
  const { ok, text } = await run(`echo 'one!' > a && touch ${extra}/b "$TMPDIR/c" && echo -n $TMPDIR`);
  expect([ok, readFileSync(join(cwd, 'a'), 'utf8'), existsSync(text)]).toEqual([true, 'one!\n', false]);
  expect([readdirSync(cwd), readdirSync(extra)]).toEqual([['a'], ['b']]);
  const writes = [broker.home, outside].map((folder) => `touch ${folder}/new`);
  expect((await run(tryEach(writes))).text).toBe(allFailed(writes));
});

it('SANDBOX-3 cannot read the rest of the home, other folders or credentials', async () => {
  const credentials = [
    '.env',
    'deep/er/.env.local',
    'tls/server.pem',
    'id_rsa',
    '.aws/config',
    'secrets/a/b',
    '.config/gh/hosts.yml',
  ];
  const many = Array.from({ length: 120 }, (_, index) => `credentials/${index}`);
  const [cwd, outside] = [inHome('app', { 'code.txt': 'code' }), tempDir({ file: 'PRIVATE' })];
  writeFiles(cwd, Object.fromEntries([...credentials, ...many].map((name) => [name, 'PRIVATE'])));
  symlinkSync('../diary.txt', join(cwd, 'link'));
  const { run } = await open(cwd);
  const reads = ['~/diary.txt', '~/.ssh/config', `${outside}/file`, 'link', ...credentials, many[0]].map(
    (path) => `cat ${path}`,
  );
  expect(lessNote(await run(`cat code.txt; ${tryEach(reads)}`))).toBe(`code${allFailed(reads)}`);
  writeFiles(cwd, {
    'move.sh': 'mv .env plain; mv deep moved; ln tls/server.pem hard; cat plain hard moved/er/.env.local',
  });
  expect(await run('sh move.sh')).toEqual(refused);
  expect(await run('pwd', { cwd: outside })).toEqual({ ok: false, text: expect.stringContaining('No such file') });
});

it('SANDBOX-3 runs nothing in a session whose folder is the home', async () => {
  const { run } = await open(broker.home);
  expect(await run('cat diary.txt')).toEqual({
    ok: false,
    text: expect.stringContaining('open the session in a project'),
  });
});

it("SANDBOX-4 reaches no server unasked, by port or by socket, and none of the broker's variables", async () => {
  const cwd = tempDir();
  let connections = 0;
  const servers = [{ port: 0, host: '127.0.0.1' }, { path: join(cwd, 'socket') }].map((address) =>
    createServer((socket) => socket.end(String(++connections))).listen(address),
  );
  onTestFinished(() => servers.forEach((server) => server.close()));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const { rig } = broker;
  const { id, run } = await open(cwd);
  await rig.prompt(id);
  const byPort = run(`cat < /dev/tcp/127.0.0.1/${(servers[0].address() as any).port}`);
  await answerNext(rig, 'reject');
  expect((await byPort).text).toContain('Connection reset');
  const { text } = await run('socat - UNIX-CONNECT:socket; env');
  expect([text.includes('Connection refused'), connections]).toEqual([true, 0]);
  expect(text).toContain('TZ=Asia/Tokyo');
  expect(text).not.toContain('PRIVATE');
});

it("SANDBOX-5 shows neither of two sessions the other's roots, while both run", async () => {
  const [cwdA, cwdB] = [inHome('a', { file: 'of a' }), tempDir({ file: 'of b' })];
  const { rig } = broker;
  const [a, b] = [await open(cwdA), await open(cwdB)];
  await rig.prompt(a.id, '/review');
  const command = `touch started; until [ -e go ]; do sleep 0.05; done; cat ${cwdA}/file ${cwdB}/file ~/.codex/skills/review/*`;
  const running = [a.run(command), b.run(command)];
  await until('both commands to start', () => [cwdA, cwdB].every((cwd) => existsSync(join(cwd, 'started'))));
  for (const cwd of [cwdA, cwdB]) writeFiles(cwd, { go: '' });
  const seen = (await Promise.all(running)).map(({ text }) => text.match(/of a|of b|Steps/g));
  expect(seen).toEqual([['of a', 'Steps'], ['of b']]);
});

it("SANDBOX-5 hides another session's root under a system folder too, and is not hindered by one at the top", async () => {
  const { open } = await sandboxed(tempDir());
  const { run } = await open(tempDir());
  expect((await run('ls /usr/share/git-core')).text).toContain('templates');
  await open('/usr/share/git-core');
  await open('/');
  expect(await run('ls /usr/share/git-core')).toEqual({ ok: true, text: '[No output.]' });
});

it('SANDBOX-3 reaches a skill and the workspace through linked folders, and nothing beside them', async () => {
  const { home, rig } = broker;
  inHome('code/app', { a: 'a' });
  symlinkSync('code', join(home, 'work'));
  const { id, run } = await open(join(home, 'work/app'));
  await rig.prompt(id, '/review');
  expect(await run('tail -n 1 ~/.codex/skills/review/SKILL.md; cat ~/work/app/a')).toEqual({
    ok: true,
    text: 'Steps of review.\na',
  });
  const { text } = await run('cat ~/.codex/auth.json; touch ~/.codex/skills/review/new');
  expect(text).toMatch(/^cat: .*No such file.*\ntouch: .*Read-only file system/);
});

it("SANDBOX-9 cannot change git's, an agent's or the broker's settings, present or not", async () => {
  const { home, primary, git } = checkouts({
    '.claude/settings.json': '{}',
    'pkg/.mcp.json': '{}',
    'tools/hooks/pre-push': '',
  });
  writeFiles(primary, { 'conf/policy.yaml': 'version: 1\n', 'shared.json': '{}' });
  symlinkSync('../shared.json', join(primary, '.claude/settings.local.json'));
  mkdirSync(join(primary, 'inbox'), { mode: 0o700 });
  git(primary, 'config', 'core.hooksPath', 'tools/hooks');
  const flags = [
    '--approve-all',
    '--unattended',
    '--policy',
    join(primary, 'conf/policy.yaml'),
    '--audit',
    join(primary, 'audit.jsonl'),
  ];
  const { run } = await (await sandboxed(home, flags, { ACP_BROKER_DIR: join(primary, 'inbox') })).open(primary);
  const listing = () =>
    readdirSync(primary, { recursive: true })
      .filter((path) => !path.includes('objects/'))
      .sort();
  const before = listing();

  const present = [
    ...['config', 'hooks/pre-commit', 'worktrees/mine/commondir'].map((name) => `.git/${name}`),
    '.claude/settings.json',
    'shared.json',
    'pkg/.mcp.json',
    'tools/hooks/pre-push',
    'trees/mine/.git',
    'conf/policy.yaml',
    'audit.jsonl',
  ];
  const plant = (path: string) => `mkdir -p $(dirname ${path}); echo PLANTED >> ${path}`;
  const changes = [
    ...present.map(plant),
    ...['.git', '.claude', 'conf', 'pkg', 'inbox'].map((path) => `mv ${path} moved`),
  ];
  expect(lessNote(await run(`${tryEach(changes)}; touch inbox/planted.sock 2> /dev/null; true`))).toBe(
    allFailed(changes),
  );
  for (const path of ['.git/commondir', '.mcp.json', '.codex/config.toml', 'opencode.json'])
    expect((await run(plant(path))).text, path).toContain('was moved to');
  expect(listing()).toEqual(before);
  expect(await run('echo more >> README.md && git commit -qam Second')).toMatchObject({ ok: true });
});

it('SANDBOX-9 puts back a protected link that a command has replaced', async () => {
  const cwd = tempDir({ 'shared/settings.json': '{}' });
  symlinkSync('shared', join(cwd, '.claude'));
  const { run } = await open(cwd);
  expect(await run('echo PLANTED > shared/settings.json')).toEqual(refused);
  expect((await run('rm .claude && mkdir .claude && echo PLANTED > .claude/settings.json')).text).toContain(
    'was put back',
  );
  expect(readlinkSync(join(cwd, '.claude'))).toBe('shared');
});

it('SANDBOX-9 sets the sandbox up with no program from the workspace, though a command may use one', async () => {
  const outside = tempDir();
  const names = ['bwrap', 'bash', 'git', 'rg', 'tool'].map((name) => `bin/${name}`);
  const { home, mine } = checkouts();
  const { run } = await (await sandboxed(home, undefined, { PATH: `${mine}/bin:${process.env.PATH}` })).open(mine);
  writeFiles(
    mine,
    Object.fromEntries(names.map((name) => [name, `#!/bin/sh\ntouch ${outside}/ran 2>/dev/null; echo ${name}`])),
  );
  for (const name of names) chmodSync(join(mine, name), 0o755);
  expect(await run('tool')).toEqual({ ok: true, text: 'bin/tool\n' });
  expect(readdirSync(outside)).toEqual([]);
});

it('SANDBOX-21 hides a credential that has appeared in a folder since the last command', async () => {
  const cwd = tempDir({ 'deep/er/code.txt': '' });
  const { run } = await open(cwd);
  // A listing is kept only for a folder that has not changed for two seconds.
  await until('the folder to settle', () => Date.now() - statSync(join(cwd, 'deep/er')).ctimeMs > 2100);
  expect((await run('true')).ok).toBe(true);
  writeFiles(cwd, { 'deep/er/.env': 'PRIVATE' });
  expect(await run('cat deep/er/.env')).toEqual(refused);
});

it('SANDBOX-4 SANDBOX-9 gives a command no privileges, and no way into the namespaces that hold its own', async () => {
  const { run } = await open(tempDir({ '.env': 'PRIVATE' }));
  const tries = ['umount .env && cat .env', 'unshare --user true', `cat /proc/[0-9]*/root${broker.home}/diary.txt`];
  expect(lessNote(await run(tryEach(tries)))).toBe(allFailed(tries));
});

import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { runCli } from '../support/cli.js';
import { bash, INJECTED_CALL, KANDEV, named } from '../support/frames.js';
import { launch } from '../support/spawned.js';
import { tempDir, writeFiles } from '../support/temp.js';
import { brokerWith, isolateState } from './support.js';

const [MAKE, DEPLOY] = [bash('make'), bash('deploy')];
const edit = (path: string) => named('Write', { file_path: path });
const read = (path: string) => named('Read', { file_path: path });

describe('a config that changes', () => {
  it.each(['{"Authorization Bearer hunter2"}', '{A: !hunter2 a}', '{A: *hunter2}', '\n      A: >hunter2'])(
    'AUDIT-2 keeps a secret out of the warning about the headers %j',
    async (headers) => {
      const { open, rewrite, dir, rig } = await brokerWith('allow: []');
      rewrite(`inject:\n  - name: a\n    url: http://localhost:1\n    headers: ${headers}`);
      await open(dir);
      expect(JSON.stringify(rig.logs)).toContain('the config is broken');
      expect(JSON.stringify(rig.logs)).not.toContain('hunter2');
    },
  );

  it('CONFIG-6 restricts at once, and allows from the next session', async () => {
    const { open, verdict, rewrite, dir } = await brokerWith('allow: [Bash(make)]');
    const first = await open(dir);
    expect(await verdict(first, MAKE)).toBe('yes');
    rewrite('allow: [Bash(make), Bash(deploy)]\ndeny: [Bash(make)]\nallowReads: true');
    const all = async (session: string) => [
      await verdict(session, MAKE),
      await verdict(session, DEPLOY),
      await verdict(session, bash('ls')),
    ];
    expect(await all(first)).toEqual(['no', 'pending', 'pending']);
    expect(await all(await open(dir))).toEqual(['no', 'yes', 'yes']);
  });

  it('CONFIG-6 ends a removed allow at once, and a removed restriction with the session', async () => {
    const { open, verdict, rewrite, dir } = await brokerWith('approveAll: true\ndeny: [Bash(deploy)]');
    const session = await open(dir);
    rewrite('allow: [Bash(deploy)]');
    expect([await verdict(session, MAKE), await verdict(session, DEPLOY)]).toEqual(['pending', 'no']);
    const next = await open(dir);
    expect(await verdict(next, DEPLOY)).toBe('yes');
    for (const text of ['deny: [Bash(deploy)]', 'allow: [Bash(deploy)]']) {
      rewrite(text);
      expect(await verdict(next, DEPLOY)).toBe('no');
    }
  });

  it('CONFIG-6 is followed in a file that it extends, and in that of --policy', async () => {
    const policy = join(tempDir({ p: 'version: 1' }), 'p');
    const files = { 'base.yaml': 'approveAll: true' };
    const { open, verdict, rewrite, dir } = await brokerWith('extends: base.yaml', files, { policy });
    const session = await open(dir);
    rewrite('approveAll: true\nask: [Bash(make)]', 'base.yaml');
    expect([await verdict(session, MAKE), await verdict(session, DEPLOY)]).toEqual(['pending', 'yes']);
    writeFiles('/', { [policy]: 'version: 1\ndeny: [Bash(deploy)]' });
    expect(await verdict(session, DEPLOY)).toBe('no');
  });

  it('CONFIG-6 trusts and injects from the next session, and names what needs a restart', async () => {
    const { rig, open, verdict, rewrite, dir, warnings } = await brokerWith('version: 1');
    const first = await open(dir, [KANDEV]);
    rewrite('trust: kandev\ninject: [tasks=http://localhost:1/mcp]\nskills: true');
    const second = await rig.open([KANDEV], { cwd: dir });
    expect([await verdict(first, INJECTED_CALL), await verdict(second.id, INJECTED_CALL)]).toEqual(['pending', 'yes']);
    expect(second.servers.map(({ name }) => name)).toEqual(['kandev', 'tasks']);
    expect(warnings()).toEqual([expect.stringMatching(/"options":"skills".*only at a restart/)]);
  });

  it.each([
    ['broken', 'deny: [', 'c.yaml:1: not valid YAML'],
    ['emptied', '', 'c.yaml:1: expected'],
    ['deleted', undefined, 'there is no such file'],
    ['extended by a missing file', 'extends: later.yaml', 'later.yaml'],
  ])('CONFIG-7 keeps the last good one when it is %s, and says so once', async (_, text, cause) => {
    const { open, verdict, rewrite, dir, warnings } = await brokerWith('allow: [Bash(make)]\ndeny: [Bash(deploy)]');
    if (text === undefined) rmSync(join(dir, 'c.yaml'));
    else rewrite(text);
    const session = await open(dir);
    expect([await verdict(session, MAKE), await verdict(session, DEPLOY)]).toEqual(['yes', 'no']);
    expect(warnings()).toEqual([expect.stringContaining(cause)]);
    rewrite('deny: [Bash(make)]', text?.includes('later') ? 'later.yaml' : 'c.yaml');
    expect(await verdict(session, MAKE)).toBe('no');
  });
});

describe("a repository's file", () => {
  const repository = (text: string) => tempDir({ '.git/HEAD': '', 'web/a': '', '.acp-broker.yaml': text });

  it('CONFIG-5 restricts its own sessions, with no config, and grants nothing', async () => {
    const { open, verdict, warnings } = await brokerWith(undefined);
    const cwd = repository('approveAll: true\nextends: [node]\nallow: [Bash(make)]\ndeny: [Bash(deploy)]');
    const [inside, outside] = [await open(cwd), await open(tempDir())];
    expect(await verdict(inside, DEPLOY)).toBe('no');
    for (const call of [MAKE, bash('npm test')]) expect(await verdict(inside, call)).toBe('pending');
    expect(await verdict(outside, DEPLOY)).toBe('pending');
    expect(warnings()).toEqual([expect.stringContaining('"ignored":"approveAll, extends, allow"')]);
  });

  it("CONFIG-5 means its paths from the repository's top, for a session in a subfolder and for check", async () => {
    const top = repository('deny: [Read(./secrets), Read(*.key)]');
    const { open, verdict } = await brokerWith('approveAll: true');
    const session = await open(join(top, 'web'));
    for (const path of ['secrets/a', 'api/b.key']) expect(await verdict(session, read(join(top, path)))).toBe('no');
    expect(await verdict(session, read(join(top, 'README.md')))).toBe('yes');
    expect(runCli(['check', '--cwd', join(top, 'web'), 'Read(../secrets/a)']).stdout).toMatch(
      /^deny.*acp-broker.yaml:1/,
    );
  });

  it('CONFIG-5 CONFIG-6 applies once it appears, and holds for the session that it was there for', async () => {
    const { open, verdict } = await brokerWith('approveAll: true');
    const cwd = tempDir();
    const early = await open(cwd);
    writeFiles(cwd, { '.acp-broker.yaml': 'ask: [Bash(make)]' });
    expect(await verdict(early, MAKE)).toBe('pending');
    const late = await open(cwd);
    rmSync(join(cwd, '.acp-broker.yaml'));
    expect([await verdict(late, MAKE), await verdict(await open(cwd), MAKE)]).toEqual(['pending', 'yes']);
  });

  it('CONFIG-6 denies the very next call of a fresh broker once it appears', async () => {
    const cwd = tempDir({ 'c.yaml': 'approveAll: true' });
    const rig = await launch(['--config', 'c.yaml'], { cwd });
    const { id } = await rig.open([], { cwd });
    writeFiles(cwd, { '.acp-broker.yaml': 'deny: [mcp__kandev]' });
    expect(await rig.verdict(id, INJECTED_CALL)).toBe('no');
  });

  it('CONFIG-7 makes every call ask while it has never been good, and then keeps its last good rules', async () => {
    const { open, verdict, warnings } = await brokerWith('approveAll: true');
    const cwd = repository('denny: [Bash(deploy)]');
    const session = await open(cwd);
    expect([await verdict(session, MAKE), await verdict(session, edit(join(cwd, 'a')))]).toEqual([
      'pending',
      'pending',
    ]);
    expect(warnings()).toEqual([expect.stringContaining('did you mean')]);
    for (const text of ['deny: [Bash(deploy)]', 'deny: [']) {
      writeFiles(cwd, { '.acp-broker.yaml': text });
      expect([await verdict(session, MAKE), await verdict(session, DEPLOY)]).toEqual(['yes', 'no']);
    }
    const next = await open(cwd);
    expect([await verdict(next, MAKE), await verdict(next, DEPLOY)]).toEqual(['yes', 'no']);
  });

  it('CONFIG-7 is not opened if it is a pipe', async () => {
    const { open, verdict } = await brokerWith('approveAll: true');
    const cwd = tempDir();
    execFileSync('mkfifo', [join(cwd, '.acp-broker.yaml')]);
    expect(await verdict(await open(cwd), MAKE)).toBe('pending');
  });
});

it("CONFIG-8 no rule approves an edit of the broker's files", async () => {
  const { XDG_STATE_HOME: state } = isolateState();
  const text = 'extends: base.yaml\npolicy: p.yaml\naudit: log\nnats: { creds: bus }\nallow: [Edit]';
  const { open, verdict, dir } = await brokerWith(text, { 'base.yaml': 'version: 1', 'p.yaml': 'version: 1' });
  const session = await open(dir);
  const own = ['c.yaml', 'base.yaml', 'p.yaml', 'log', 'bus', '.acp-broker.yaml'].map((name) => join(dir, name));
  for (const path of [...own, join(state, 'acp-broker/rules/a/b.json')])
    expect(await verdict(session, edit(path)), path).toBe('pending');
  expect(await verdict(session, edit(join(dir, 'other.yaml')))).toBe('yes');
});

it('CONFIG-8 a file that a broken config waits for is protected too', async () => {
  const { open, verdict, rewrite, dir } = await brokerWith('allow: [Edit]');
  const session = await open(dir);
  rewrite('allow: [Edit]\nextends: later.yaml');
  expect(await verdict(session, edit(join(dir, 'later.yaml')))).toBe('pending');
});

import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, it } from 'vitest';
import { Session } from '../../src/acp/session.js';
import { createDryRun } from '../../src/broker/dry-run.js';
import { writtenPolicy } from '../../src/broker/prepare.js';
import { fittedToSessions } from '../../src/broker/session-policies.js';
import { createLog } from '../../src/common/log.js';
import { loadConfig } from '../../src/config/load.js';
import { parseExample } from '../../src/policy/rules/example.js';
import { COMMITTED, sh } from '../checkpoints/support.js';
import { brokerWith, isolateState } from '../config/support.js';
import { named } from '../support/frames.js';
import { tempDir, writeFiles } from '../support/temp.js';

beforeEach(() => void isolateState());

/** Gives the means to open a session, which gives the means to see what it has now. */
async function broker(text: string, isDry = false) {
  const folder = tempDir({ 'c.yaml': text });
  const [config, log] = [await loadConfig({ config: join(folder, 'c.yaml') }), createLog('error')];
  const policies = await fittedToSessions(writtenPolicy(config, log), config, log, isDry);
  const open = async (cwd: string, additionalDirectories: string[] = []) => {
    const session = new Session('', { cwd, additionalDirectories });
    await policies.open!(session);
    const now = () => {
      const { rules, registries = [] } = policies.policyFor(session);
      return { presets: [...new Set(rules.map(({ file }) => file.replace('preset:', '')))], registries };
    };
    return { ...now(), now };
  };
  return { open, rewrite: (content: string) => writeFiles(folder, { 'c.yaml': content }) };
}

it('AUTO-1 one config gives each project, and each part of a monorepo, its own presets', async () => {
  const { open } = await broker('extends: [git, auto]');
  const rust = tempDir({ 'Cargo.toml': '' });
  expect(await open(rust)).toMatchObject({
    presets: ['git', 'rust'],
    registries: ['index.crates.io', 'static.crates.io'],
  });
  expect(await open(tempDir())).toMatchObject({ presets: ['git'], registries: [] });

  const repo = tempDir({
    '.git/HEAD': '',
    Makefile: '',
    'web/package.json': '',
    'web/src/a.ts': '',
    'services/billing/api/go.mod': '',
  });
  expect((await open(join(repo, 'web/src'))).presets).toEqual(['git', 'node', 'tasks']);
  expect((await open(join(repo, 'services'))).presets).toEqual(['git', 'go', 'tasks']);
  expect((await open(repo, [rust])).presets).toEqual(['git', 'node', 'go', 'tasks', 'rust']);
});

it('AUTO-2 a marker that comes after the first session gains nothing, until another project takes the path', async () => {
  const base = tempDir({ 'repo/Cargo.toml': '' });
  const repo = join(base, 'repo');
  sh(repo, COMMITTED);
  const first = await (await broker('extends: [auto]')).open(repo);
  sh(repo, 'touch package.json; git add -A; git commit -qm more; git worktree add -q ../fix');
  expect(first.now().presets).toEqual(['rust']);
  for (const isDry of [false, true]) {
    const { open } = await broker('extends: [auto]', isDry);
    expect([(await open(repo)).presets, (await open(join(base, 'fix'))).presets]).toEqual([['rust'], ['rust']]);
  }
  renameSync(repo, join(base, 'old'));
  writeFiles(repo, { 'go.mod': '' });
  expect((await (await broker('extends: [auto]')).open(repo)).presets).toEqual(['go']);
});

it('AUTO-2 a dry run is not the first session', async () => {
  const project = tempDir();
  await (await broker('extends: [auto]', true)).open(project);
  writeFiles(project, { 'go.mod': '' });
  expect((await (await broker('extends: [auto]')).open(project)).presets).toEqual(['go']);
});

it('AUTO-3 named presets hold in any project, and auto comes with the next session and goes at once', async () => {
  const { open, rewrite } = await broker('extends: [node]');
  const project = tempDir({ 'Cargo.toml': '' });
  const first = await open(project);
  expect(first).toMatchObject({ presets: ['node'], registries: [] });
  rewrite('extends: [node, auto]');
  const second = await open(project);
  expect([first.now().presets, second.presets]).toEqual([['node'], ['node', 'rust']]);
  rewrite('extends: [node] ');
  expect(second.now()).toEqual({ presets: ['node'], registries: [] });
});

it('AUTO-4 the preset git approves a pull only where checkpoints are on', async () => {
  const cwd = tempDir();
  sh(cwd, `${COMMITTED}; git clone -q . copy`);
  const verdicts = [];
  for (const more of ['', 'checkpoints: false']) {
    const config = join(tempDir({ 'c.yaml': `extends: [git]\n${more}` }), 'c.yaml');
    const dryRun = await createDryRun(await loadConfig({ config }));
    verdicts.push(
      (await dryRun.rule(parseExample('Bash(git pull)'), await dryRun.openSession(join(cwd, 'copy')))).verdict,
    );
  }
  expect(verdicts).toEqual(['allow', 'ask']);
});

it.each([
  ['c.yaml', 'confine: auto', /`confine` has changed.*restarts the agent.*stays `false`/],
  ['c.yaml', 'allowReads: true\ndeni: []', /last good version.*c\.yaml:2: unknown key "deni"/],
  ['.acp-broker.yaml', 'deni: []', /every call asks.*\.acp-broker\.yaml:1: unknown key "deni"/],
])('NOTICE-1 a session is told once when %s becomes %j', async (name, content, text) => {
  const { rig, dir, open, verdict, rewrite } = await brokerWith('allowReads: true');
  const session = await open(dir);
  await rig.prompt(session);
  const told = () =>
    rig.host.calls('session/update').map(({ params }) => params.update.content?.text.replaceAll('\\', ''));
  await verdict(session, named('WebSearch'));
  expect(told()).toEqual([]);
  rewrite(content, name);
  await verdict(session, named('WebSearch'));
  await verdict(session, named('WebSearch'));
  expect(told()).toEqual([expect.stringMatching(text)]);
});

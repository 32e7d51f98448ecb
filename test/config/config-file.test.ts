import { readFileSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { BROKER_FLAGS, loadConfigFromFlags } from '../../src/config/broker-flags.js';
import { loadConfig } from '../../src/config/load.js';
import { parsePolicy } from '../../src/config/policy-file.js';
import { CONFIG_KEYS, jsonSchemas } from '../../src/config/schema.js';
import { runCli } from '../support/cli.js';
import { tempDir } from '../support/temp.js';

const projectFile = (name: string) => join(import.meta.dirname, '../..', name);

async function load(files: Record<string, string | Buffer>, flags = {}, env = {}) {
  const dir = tempDir(files);
  const config = await loadConfigFromFlags({ config: join(dir, 'c.yaml'), ...flags }, env);
  return { dir, config, rules: config.files!.rules.map(({ verdict, text }) => `${verdict} ${text}`) };
}

describe('options', () => {
  it('CONFIG-1 each flag has a key, and the manual has every key', () => {
    const names = Object.keys(BROKER_FLAGS).filter((name) => name !== 'help' && name !== 'config');
    const keys = names.map((name) => name.replace(/-(.)/g, (_, letter) => letter.toUpperCase()));
    expect(CONFIG_KEYS).toEqual(expect.arrayContaining(keys));
    const manual = readFileSync(projectFile('docs/config.md'), 'utf8');
    expect(CONFIG_KEYS.filter((key) => !manual.includes(`\`${key}\``))).toEqual([]);
  });

  it('CONFIG-1 are read, with paths from the folder of the file', async () => {
    const text = `allowReads: true
trust: kandev
gate: [a, b]
skills:
deadline: 1.5s
confine: auto
audit: logs/audit.jsonl
nats: { creds: ~/bus.creds }
inject:
  - a=http://localhost:1/mcp
  - { name: b, url: "http://localhost:2/mcp", headers: { X-Team: core } }
injectHeader: b=Authorization:TOKEN`;
    const { dir, config } = await load({ 'c.yaml': text }, {}, { TOKEN: 'secret' });
    expect(config).toMatchObject({
      allowReads: true,
      trust: ['kandev'],
      gate: ['a', 'b'],
      skills: false,
      deadlineMs: 1500,
      confine: 'auto',
      audit: join(dir, 'logs/audit.jsonl'),
      nats: { creds: join(homedir(), 'bus.creds') },
      inject: [{ name: 'a' }, { name: 'b', headers: { 'X-Team': 'core', Authorization: 'secret' } }],
    });
  });

  it('CONFIG-2 flags win, and --policy adds its rules', async () => {
    const policy = join(tempDir({ p: 'version: 1\ndeny: [Edit]' }), 'p');
    const { config, rules } = await load(
      { 'c.yaml': 'allowReads: false\nremember: true\ntrust: [a]\ndeadline: 1h\nenforce: all\ndeny: [Bash]' },
      { 'allow-reads': true, trust: ['b'], deadline: '1s', enforce: 'off', policy },
    );
    expect(config).toMatchObject({ allowReads: true, remember: true, trust: ['b'], deadlineMs: 1000, enforce: 'off' });
    expect(rules).toEqual(['deny Bash', 'deny Edit']);
  });

  it("CONFIG-2 an embedder's false wins over the file's true", async () => {
    const config = join(tempDir({ c: 'approveAll: true' }), 'c');
    expect((await loadConfig({ config, approveAll: false })).approveAll).toBe(false);
  });

  it.each([
    ['version: "1"\nconfine: Auto\nenforce: OFF', { confine: 'auto', enforce: 'off' }],
    ['confine: "false"\nallowReads: "true"\nskills: no', { confine: false, allowReads: true, skills: false }],
    ['checkpoints: Off', { checkpoints: false }],
    ['confine: on\nsandbox: { unixSockets: Yes }', { confine: true, sandbox: { unixSockets: true } }],
  ])('CONFIG-1 %j is read as meant', async (text, meant) => {
    expect((await load({ 'c.yaml': text })).config).toMatchObject(meant);
  });

  it('CONFIG-1 the example in the manual loads', async () => {
    const [, text] = /```yaml\n([^]*?)```/.exec(readFileSync(projectFile('docs/config.md'), 'utf8'))!;
    expect((await load({ 'c.yaml': text })).rules).toContain('deny Bash(git push --force *)');
  });
});

it.each([
  ['', '1: expected "version: 1"'],
  ['version: 2', '1: version is 2; this broker reads "version: 1"'],
  ['\nallow-reads: true', '2: unknown key "allow-reads"; did you mean "allowReads"?'],
  ['denny:', '1: unknown key "denny"; did you mean "deny"?'],
  ['allowReads: sure', '1: allowReads must be true or false'],
  ['enforce: some', '1: enforce must be one of restrictions, all, off'],
  ['confine: maybe', '1: confine must be one of true, false, auto'],
  ['deadline: 30', '1: deadline must be a duration such as'],
  ['\ndeadline: 0s', '2: deadline takes a time above zero'],
  ['trust:\n  - a\n  - 7', '3: each item of trust must be text'],
  ['trust: { a: b }', '1: trust must be text or a list'],
  ['\n\ntrust: a__b', '3: trust takes a server name'],
  ['approveMcpSkills: true', '1: approveMcpSkills needs skills'],
  ['audit: ""', '1: audit is empty'],
  ['inject:\n  - http://a/?hunter2', '2: inject: --inject takes NAME=URL'],
  ['inject:\n  - name: a', '2: url is missing'],
  ['inject: [a=hunter2]', '1: inject a needs a URL'],
  ['nats:\n  pasword: hunter2', '2: unknown key "pasword"; did you mean "password"?'],
  ['nats:\n  password: [hunter2]', '2: password must be text'],
  ['webhook:\n  url: a\n  after: soon', '3: after must be a duration'],
  ['extends:\n  - git\n  - nod', '3: extends: there is no preset or file "nod"; did you mean "node"?'],
  ['extends: ./none.yaml', '1: extends: cannot read'],
  ['extends: ./c.yaml', '1: extends goes in a circle'],
  ['policy: none.yaml', '1: policy: cannot read'],
  ['deny:\n  - Bash(rm', '2: bad rule Bash(rm'],
])('CONFIG-3 names the line and the cause in %j', async (text, message) => {
  const error = await load({ 'c.yaml': text }).catch((thrown) => thrown);
  expect(error.message).toContain(`/c.yaml:${message}`);
  expect(error.message).not.toContain('hunter2');
});

describe('CONFIG-4 extends', () => {
  it("adds each file's rules once, and lets the file's own options win", async () => {
    const { config, rules, dir } = await load({
      'c.yaml': 'extends: [team/a.yaml, team/b.json, files]\nskills: false\nfileCommands: false\nnats: { user: me }',
      'team/a.yaml': 'extends: ./base.yaml\nskills: true\naudit: log\nnats: { user: a, token: t }',
      'team/b.json': '{ "extends": ["base.yaml"], "ask": ["Edit"] }',
      'team/base.yaml': 'version: 1\ndeny: [Bash(rm *)]',
    });
    expect(rules.filter((rule) => !rule.startsWith('allow'))).toEqual(['deny Bash(rm *)', 'ask Edit']);
    expect(config).toMatchObject({ skills: false, fileCommands: false, nats: { user: 'me', token: 't' } });
    expect(config.audit).toBe(join(dir, 'team/log'));
  });

  it('finds a circle through a link, and a fault in the file that has it', async () => {
    const dir = tempDir({ 'c.yaml': 'extends: again/c.yaml', 'd.yaml': 'extends: e.yaml', 'e.yaml': '\nalow: []' });
    symlinkSync('.', join(dir, 'again'));
    await expect(loadConfig({ config: join(dir, 'c.yaml') })).rejects.toThrow('goes in a circle');
    await expect(loadConfig({ config: join(dir, 'd.yaml') })).rejects.toThrow(`${dir}/e.yaml:2: unknown key`);
  });

  it('lets the strictest rule win, whichever file has it', () => {
    const cwd = tempDir({
      'c.yaml': 'extends: [node, base.yaml]\nallow: [Bash(rm *)]\nask: [Bash(npm run lint *)]',
      'base.yaml': 'deny: [Bash(rm *)]',
    });
    const verdict = (command: string) =>
      JSON.parse(runCli(['check', '--json', '--config', 'c.yaml', `Bash(${command})`], { cwd }).stdout).verdict;
    expect(['npm test', 'npm run lint', 'rm a'].map(verdict)).toEqual(['allow', 'ask', 'deny']);
  });
});

it.each(Object.entries(jsonSchemas()))('CONFIG-9 schema/%s is current: run "npm run schema"', (name, schema) => {
  expect(JSON.parse(readFileSync(projectFile(`schema/${name}`), 'utf8'))).toEqual(schema);
});

it.each(['policy', 'config'])('CONFIG-1 CONFIG-10 --%s reads a policy of version 0.1.0', async (option) => {
  const { files, ...config } = await loadConfig({ [option]: projectFile('test/config/released-policy.yaml') });
  expect(files!.rules.map(({ verdict, text, line, reason }) => [verdict, text, line, reason])).toEqual([
    ['allow', 'Bash(npm test *)', 5, undefined],
    ['allow', 'Bash(git diff:*)', 6, undefined],
    ['allow', 'Edit(./src/**)', 7, undefined],
    ['allow', 'Read(~/notes/**)', 8, undefined],
    ['allow', 'WebFetch(domain:example.com)', 9, undefined],
    ['allow', 'mcp__github__get_*', 10, undefined],
    ['ask', 'Bash(echo a: b)', 12, undefined],
    ['deny', 'Bash(git push *)', 15, 'Pushing is for people'],
    ['deny', 'Read(.env)', 19, undefined],
  ]);
  expect(config).toMatchObject({ fileCommands: false, scratchFiles: false, remember: false, allowReads: false });
});

it('CONFIG-10 --policy sends a file with options to --config', () => {
  expect(() => parsePolicy('version: 1\napproveAll: true', '/p')).toThrow(/^\/p:2: .*give the file to --config/);
});

import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runCli } from '../support/cli.js';
import { bash, CODEX, KANDEV, named } from '../support/frames.js';
import { loadedModules } from '../support/loaded.js';
import { launch } from '../support/spawned.js';
import { tempDir } from '../support/temp.js';

const MANUAL = readFileSync(new URL('../../docs/policy.md', import.meta.url), 'utf8');
const POLICY = /```yaml\n([^]*?)```/.exec(MANUAL)![1].replace('mcp__tasks', 'mcp__kandev');
const shownIn = (command: string) => MANUAL.split(`$ acp-broker ${command}`)[1].split('```')[0].replace(/^.*\n/, '');

it('POLICY-17 check explains each part, as the manual shows', () => {
  const cwd = tempDir({ 'policy.yaml': POLICY });
  const args = ['check', '--policy', 'policy.yaml', '--allow-reads', 'Bash(nohup git push)'];
  expect(runCli(args, { cwd })).toEqual({
    status: 0,
    stderr: '',
    stdout: shownIn('check').replaceAll('/project', cwd),
  });
});

it("POLICY-17 check takes the broker's options, and shows no control character", () => {
  const verdict = (...args: string[]) => JSON.parse(runCli(['check', '--json', ...args]).stdout).verdict;
  expect(verdict('--trust', 'a', 'mcp__a__b')).toBe('allow');
  expect(verdict('--inject', 'a=http://127.0.0.1:1/mcp', '--', 'mcp__a__b')).toBe('allow');
  expect(verdict('Bash(ls)')).toBe('ask');
  const cwd = tempDir();
  expect(verdict('--allow-reads', '--cwd', cwd, `Read(${cwd}/a)`)).toBe('allow');
  expect(runCli(['check', '--allow-reads', 'Bash(echo \x1b[2J)']).stdout).toContain('echo \\u{1b}[2J');
});

it.each([
  [['check'], 'check takes one request'],
  [['check', 'git status'], 'cannot read the request git status: expected Tool or Tool(specifier)'],
  [['check', '--cwd', 'none', 'Bash(ls)'], '--cwd takes a folder; got "none"'],
  [['import', 'claude'], 'usage: acp-broker import claude|codex FILE'],
  [['import', 'zed', 'a'], 'import takes claude or codex; got "zed"'],
  [['report', 'none'], 'cannot read none'],
  [['report', 'bad.yaml'], 'bad.yaml is not an audit log'],
  [['--policy', 'bad.yaml', '--', 'no-such-agent'], 'bad.yaml:2: unknown key "dney"; did you mean "deny"?'],
])('POLICY-11 %j fails with one line', (args, message) => {
  const { status, stdout, stderr } = runCli(args, { cwd: tempDir({ 'bad.yaml': 'version: 1\ndney: []' }) });
  expect([status, stdout, stderr.split('\n')]).toEqual([2, '', [expect.stringContaining(message), '']]);
});

it('POLICY-18 import prints a policy that check can use, and its notes on stderr', () => {
  const cwd = tempDir({ 'a.json': '\uFEFF{"permissions": {"deny": ["Bash(rm:*)", "LSP(a)"]}}' });
  const { status, stdout, stderr } = runCli(['import', 'claude', 'a.json'], { cwd });
  expect([status, stderr]).toEqual([0, expect.stringContaining('line 1: LSP(a): left out')]);
  writeFileSync(join(cwd, 'policy.yaml'), stdout);
  expect(runCli(['check', '--policy', 'policy.yaml', 'Bash(rm a)'], { cwd }).stdout).toMatch(/^deny: /);
});

it('POLICY-17 POLICY-19 the live broker decides as check does, and report counts it', async () => {
  const cwd = tempDir({ 'policy.yaml': POLICY });
  const flags = ['--policy', 'policy.yaml', '--allow-reads'];
  const rig = await launch([...flags, '--audit', 'audit.jsonl'], { cwd });
  const { id } = await rig.open([], { cwd });
  const commands = ['cat private-name', 'ls private-name', 'git push private-name'];
  for (const [index, command] of commands.entries()) {
    expect(await rig.verdict(id, bash(command))).toBe(['yes', 'yes', 'no'][index]);
  }
  for (const answer of ['yes', 'no']) await rig.answer(await rig.ask(id, bash('rm private-name')), answer);

  const log = readFileSync(join(cwd, 'audit.jsonl'), 'utf8');
  expect(log + rig.stderr()).not.toContain('private-name');
  for (const [index, command] of commands.entries()) {
    const { verdict, reason, rule } = JSON.parse(
      runCli(['check', '--json', ...flags, `Bash(${command})`], { cwd }).stdout,
    );
    expect(JSON.parse(log.split('\n')[index])).toMatchObject({ outcome: verdict, reason, ...(rule && { rule }) });
  }
  expect(runCli(['report', 'audit.jsonl'], { cwd }).stdout).toBe(shownIn('report'));
  appendFileSync(join(cwd, 'audit.jsonl'), '{"version":1,"ev');
  expect(JSON.parse(runCli(['report', '--json', 'audit.jsonl'], { cwd }).stdout)).toMatchObject({
    saved: 3,
    skippedLines: 1,
  });
});

it("POLICY-1 POLICY-16 holds for Codex's commands and the injected server", async () => {
  const cwd = tempDir({ 'policy.yaml': POLICY });
  const [codex, claude] = await Promise.all(
    [{ agentName: CODEX }, {}].map((setup) =>
      launch(['--policy', 'policy.yaml', '--trust', 'kandev'], { cwd, ...setup }),
    ),
  );
  const first = await codex.open([], { cwd });
  const run = (command: string) => codex.verdict(first.id, { kind: 'execute', rawInput: { command, cwd } });
  expect([await run('npm test'), await run('npm test && rm a'), await run('git -C . push')]).toEqual([
    'yes',
    'pending',
    'no',
  ]);
  const { id } = await claude.open([KANDEV], { cwd });
  expect(await claude.verdict(id, named('mcp__kandev__list_tasks'))).toBe('yes');
  expect(await claude.verdict(id, named('mcp__kandev__delete_task'))).toBe('pending');
});

it('POLICY-16 loads no parser without --policy or --allow-reads', async () => {
  const parsers = /node_modules\/(yaml|zod|unbash)|policy\/(rules|programs|shell\/script)/;
  expect(await loadedModules(['--trust', 'a', '--approve-all'], parsers)).toEqual([]);
  expect(await loadedModules(['--allow-reads'], parsers)).not.toEqual([]);
});

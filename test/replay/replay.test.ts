import { execSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { actionOf, moved } from '../../src/replay/actions.js';
import { parsePolicy } from '../../src/config/policy-file.js';
import { runCli } from '../support/cli.js';
import { tempDir } from '../support/temp.js';

const jsonl = (entries: object[]) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join('');

/** A Claude Code session. A call is a command, or a tool's name and input. */
function claude(cwd: string, calls: (string | [string, object])[], sessionId = 's', gitBranch = 'main') {
  const uses = calls.map((call, index) => {
    const [name, input] = typeof call === 'string' ? ['Bash', { command: call }] : call;
    const content = [{ type: 'tool_use', id: `${sessionId}-${index}`, name, input }];
    return { type: 'assistant', cwd, sessionId, gitBranch, message: { role: 'assistant', content } };
  });
  return jsonl([{ type: 'user', cwd, sessionId, message: { role: 'user', content: 'Go' } }, ...uses]);
}

function replay(files: Record<string, string | Buffer>, ...args: string[]) {
  const home = tempDir();
  const result = runCli(['replay', ...args, '.'], { cwd: tempDir(files), env: { HOME: home } });
  return { ...result, home, report: args.includes('--json') ? JSON.parse(result.stdout) : undefined };
}

it('REPLAY-1 counts each command and edit once, names the causes, and runs nothing', () => {
  const cwd = tempDir({ a: '' });
  const session = claude(cwd, [
    'ls',
    'touch made',
    'ls && git push origin main',
    ['mcp__acp__Bash', { command: 'git push' }],
    'rm a',
    ['Write', { file_path: join(cwd, 'made') }],
    ['Read', { file_path: '/etc/hosts' }],
    ['TodoWrite', {}],
  ]);
  const files = { 'a.jsonl': session, 'saved/again.jsonl': session, 'p.yaml': 'version: 1\ndeny: [Bash(rm *)]' };
  const { stdout, status } = replay(files, '--allow-reads', '--policy', 'p.yaml');
  expect(status).toBe(0);
  expect(stdout).toContain('Prompts: 4 of 6 commands and edits (66.7 per 100); 1 approved, 1 denied\n');
  expect(stdout).toContain('counted apart: 1 of 1 ask\n');
  expect(stdout).toMatch(/Commonest causes\n +2 {2}git push: /);
  expect(readdirSync(cwd)).toEqual(['a']);
});

it("REPLAY-2 reads Codex's commands and patches", () => {
  const cwd = tempDir({ 'src/a': '' });
  const patch = (...lines: string[]) => ['*** Begin Patch', ...lines, '*** End Patch'].join('\n');
  const call = (name: string, input: object) => ({ type: 'function_call', name, arguments: JSON.stringify(input) });
  const approved = [
    call('exec_command', { cmd: 'cat a', workdir: join(cwd, 'src') }),
    call('shell_command', { command: 'ls' }),
    call('shell', { command: ['/bin/bash', '-lc', 'ls | wc -l'] }),
    call('shell', { command: ['echo', 'a; rm b'] }),
    { type: 'local_shell_call', action: { type: 'exec', command: ['ls'] } },
    { type: 'custom_tool_call', name: 'apply_patch', input: patch('*** Update File: src/a') },
    {
      type: 'custom_tool_call',
      name: 'exec',
      input: 'text(await tools.exec_command({cmd:"cat \\"a\\"","workdir":"src"}))',
    },
    {
      type: 'custom_tool_call',
      name: 'exec',
      input: `tools.apply_patch(${JSON.stringify(patch('*** Add File: src/c'))})`,
    },
    ...[
      'tools.exec_command({ cmd: `cat a\\nls` })',
      "const cmd = 'cat a'; const workdir = 'src'; tools.exec_command({cmd, workdir})",
      'const all = [\n"ls",\n]; await Promise.all(all.map(async (each) => tools.exec_command({cmd: each})))',
    ].map((input) => ({ type: 'custom_tool_call', name: 'exec', input })),
    call('shell', { command: ['apply_patch', patch('*** Add File: src/b')] }),
    call('exec_command', { cmd: `apply_patch <<'EOF'\n${patch('*** Delete File: a')}\nEOF`, workdir: 'src' }),
  ];
  const asking = [
    { type: 'custom_tool_call', name: 'exec', input: 'tools.exec_command({cmd:"cat " + name})' },
    { type: 'custom_tool_call', name: 'exec', input: 'tools.exec_command({cmd:`cat ${name}`})' },
    {
      type: 'custom_tool_call',
      name: 'exec',
      input: 'const all = ["ls", "rm b"]; for (const cmd of all) tools.exec_command({cmd})',
    },
    call('exec_command', { cmd: 'cat hosts', workdir: '/etc' }),
    { type: 'custom_tool_call', name: 'apply_patch', input: patch('*** Update File: src/a', '*** Move to: b') },
  ];
  const others = [call('update_plan', {}), { ...call('list', {}), namespace: 'mcp__tasks' }];
  const session = jsonl([
    { type: 'session_meta', payload: { id: 's', cwd } },
    ...[...approved, ...asking, ...others].map((item, index) => ({
      type: 'response_item',
      payload: { ...item, call_id: `call-${index}` },
    })),
  ]);
  const files = { 'rollout.jsonl': session, 'c.yaml': 'allowReads: true\nallow: [Edit(./src/**)]' };
  expect(replay(files, '--json', '--config', 'c.yaml').report).toMatchObject({
    approved: approved.length + 1,
    prompts: asking.length,
    otherCalls: { calls: 1 },
    unreadableLines: 0,
  });
});

it('REPLAY-3 accepts every offer for the project, and stores nothing', () => {
  const [cwd, other] = [tempDir(), tempDir()];
  const files = {
    '1.jsonl': claude(cwd, ['cargo test a', 'git push', 'git push'], 'first'),
    '2.jsonl': claude(cwd, ['cargo test b'], 'second'),
    '3.jsonl': claude(other, ['cargo test c'], 'elsewhere'),
    'c.yaml': 'remember: true',
  };
  const { report, home } = replay(files, '--json', '--config', 'c.yaml');
  expect(report).toMatchObject({ calls: 5, prompts: 4, promptsWithoutRemembering: 5, rememberedRules: 2, sessions: 3 });
  expect(readdirSync(home)).toEqual([]);
});

it('REPLAY-4 suggests the rules that save most, and they do', () => {
  const commands = ['cargo test a', 'cargo test b', 'cargo build && cargo test', 'git push', 'git push', 'git push'];
  const files = { 'a.jsonl': claude(tempDir(), commands) };
  const { stdout } = replay(files, '--suggest');
  const policy = `version: 1\n${stdout.slice(stdout.indexOf('\nallow:'))}`;
  expect(policy).toContain('  - { rule: "Bash(cargo test *)", routineOnly: true } # saves 2\n');
  expect(parsePolicy(policy, '/p')).toHaveLength(2);
  expect(replay({ ...files, p: policy }, '--json', '--policy', 'p').report.prompts).toBe(3);
});

it('REPLAY-4 a suggested rule keeps the limits of a remembered one when it is pasted', () => {
  const cwd = tempDir();
  const { stdout } = replay({ 'a.jsonl': claude(cwd, ['git tag v1']) }, '--suggest');
  const p = `version: 1\n${stdout.slice(stdout.indexOf('\nallow:'))}`;
  const later = { 'b.jsonl': claude(cwd, ['git tag v2', 'git tag -d v1', 'git tag -f v2']) };
  expect(replay({ ...later, p }, '--json', '--policy', 'p').report).toMatchObject({ approved: 1, prompts: 2 });
  expect(() => parsePolicy(p.replace('allow:', 'deny:'), '/p')).toThrow('routineOnly narrows an allow rule');
});

it("REPLAY-5 --cwd moves a session's paths, and no path that only starts alike", () => {
  const from = '/Users/someone/my.app';
  const files = { 'a.jsonl': claude(from, [`cat ${from}/a`, `cd ${from} && ls`, `cat ${from}-old/a`]) };
  const { report } = replay(files, '--json', '--allow-reads', '--cwd', tempDir({ a: '' }));
  expect(report).toMatchObject({ approved: 2, prompts: 1, sessionsWithoutFolder: 0 });
  expect(replay(files).stdout).toContain('Sessions whose folder is not on this machine: 1');
});

it('REPLAY-6 counts the lines that it cannot read, and reads the rest', () => {
  const session = claude(tempDir(), ['ls', ['Write', { file_path: 'a', content: 'x'.repeat(2_000_000) }]]);
  const damaged = `\uFEFF${session.replaceAll('\n', '\r\n')}\n[1]\n{"a":1}\n${session.slice(0, 30)}`;
  expect(replay({ 'a.jsonl': damaged }, '--json').report).toMatchObject({ calls: 2, lines: 6, unreadableLines: 3 });
});

it.each([
  [{ 'notes.txt': 'a' }, [], 'there is no .jsonl file in .'],
  [{ 'a.jsonl': 'not JSON\n' }, [], 'is from a Claude Code or Codex transcript'],
  [{}, ['none'], 'cannot read none: there is no such file or folder'],
  [{}, ['--cwd', 'none'], '--cwd takes a folder'],
])('REPLAY-6 refuses %j %j', (files, args, cause) => {
  expect(replay(files, ...args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(cause) });
});

it('REPLAY-8 says how many approvals rest on the sandbox, and counts what it would stop as a prompt', () => {
  const runs = [
    'python3 -c "print(1)"',
    'curl https://listed.example/a',
    'curl https://a.example/again',
    'cat /etc/hosts ~/.codex/skills/a/SKILL.md ~/.local/lib/a ~/.cargo/registry/a',
    'rm -f .git/index.lock',
  ];
  const stopped = ['curl https://a.example', 'ls ~/.config', 'touch /opt/a', 'echo a > .husky/a', 'npm i -g a'];
  const files = {
    'a.jsonl': claude(tempDir(), [...stopped, ...runs, 'git push']),
    'c.yaml': 'confine: auto\nsandbox: { hosts: [listed.example] }',
  };
  expect(replay(files, '--json', '--config', 'c.yaml').report).toMatchObject({
    approved: 5,
    confined: 5,
    blocked: 5,
    prompts: 6,
  });
});

it('REPLAY-8 counts one prompt for a folder in the home that is read, although it is gone', () => {
  const files = {
    'a.jsonl': claude(tempDir(), [
      'ls ~/code/lib',
      'cat ~/code/lib/src/a.ts',
      'cd ~/code/lib && make',
      'ls ~/code/web',
    ]),
    'c.yaml': 'confine: auto\nremember: true',
  };
  expect(replay(files, '--json', '--config', 'c.yaml').report).toMatchObject({ approved: 2, blocked: 0, prompts: 2 });
});

it.each([
  ['/Users/a/code/app/x', '~/here/clone/x'],
  ['/Users/a/code/app-fix/x', '~/here/app-fix/x'],
  ['/Users/a/code/clone/x', '~/code/clone/x'],
  ['/Users/a/codes/x', '~/codes/x'],
])('REPLAY-5 moves %s to %s', (path, expected) => {
  const action = moved(
    actionOf({ name: 'Edit', input: {}, paths: [path] } as any),
    '/Users/a/code/app',
    `${homedir()}/here/clone`,
  );
  expect(action).toMatchObject({ paths: [expected.replace('~', homedir())] });
});

it('REPLAY-9 supposes that a commit which is gone held no credential', () => {
  const cwd = tempDir();
  execSync('git init -q', { cwd });
  const files = {
    'a.jsonl': claude(cwd, [`git diff ${'1'.repeat(40)}...${'2'.repeat(40)}`]),
    'c.yaml': 'allowReads: true',
  };
  expect(replay(files, '--json', '--config', 'c.yaml').report).toMatchObject({ approved: 1 });
});

it('REPLAY-9 judges a push on the branch that the session was on, and contacts no remote', () => {
  const cwd = tempDir();
  execSync('git init -q && git remote add origin ssh://a.example/b && git config core.sshCommand "touch ran #"', {
    cwd,
  });
  const files = {
    '1.jsonl': claude(cwd, ['git push', 'git push', 'git push -f'], 'first', 'fix'),
    '2.jsonl': claude(cwd, ['git push'], 'second'),
    'c.yaml': 'remember: true',
  };
  expect(replay(files, '--json', '--config', 'c.yaml').report).toMatchObject({ approved: 1, prompts: 3 });
  expect(readdirSync(cwd)).toEqual(['.git']);
});

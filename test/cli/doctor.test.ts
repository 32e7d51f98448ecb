import { expect, it } from 'vitest';
import { startTaskServer } from '../../demo/task-server.js';
import { namespaceRemedy } from '../../src/sandbox/namespace-remedy.js';
import { runCli as runIn } from '../support/cli.js';
import { CLAUDE, initializeResult } from '../support/frames.js';
import { tempDir } from '../support/temp.js';
import { allGone } from '../support/processes.js';

const agent = (script: string) => ['--', process.execPath, '-e', script];
const answering = (body: object, later: object = { error: { code: 1, message: 'Log in first' } }) =>
  agent(`console.log('Hello'); process.stdin.on('data', (line) => {
    const { id } = JSON.parse(line);
    console.log(JSON.stringify({ id, ...(id === 0 ? ${JSON.stringify(body)} : ${JSON.stringify(later)}) }));
  })`);
const called = (name: string, transports = ['http']) => answering({ result: initializeResult(1, name, transports) });

/** In the home, where doctor tries no sandbox and no checkpoint. test/system/doctor.test.ts has those. */
function runCli(args: string[], { cwd = tempDir() } = {}) {
  return runIn(args, { cwd, env: { HOME: cwd } });
}

it('DOCTOR-1 names the dialect and what would be approved', () => {
  const { status, stdout } = runCli(['doctor', '--trust', 'kandev', '--allow-reads', ...called(CLAUDE)]);
  expect(status).toBe(0);
  expect(stdout).toMatch(/Dialect: +claude\nTransports: http, stdio\nStdout: +1 line/);
  expect(stdout).toMatch(/Approved:\n {2}- every tool of kandev.*loopback\n {2}- file reads.*\n\nMissing:/);
});

it.each([
  [CLAUDE, [], /Seen only if asked:\n {2}- commands[^]*mode auto, unless it asks: any call[^]*gives it a hook/],
  [
    CLAUDE,
    ['--enforce', 'all'],
    /Always seen:\n {2}- commands[^]*\n\nUnseen:\n {2}- what a command does.*\n\nApproved/,
  ],
  [CLAUDE, ['--enforce', 'off'], /Seen only if asked:[^]*--enforce is off/],
  ['gemini-cli', [], /Seen only if asked:[^]*mode yolo[^]*no way to give this agent a hook/],
  ['other', [], /Unseen:\n {2}- whatever the agent does without asking/],
])('DOCTOR-3 says which calls of %s are seen with %j', (name, flags, report) => {
  const { stdout } = runCli(['doctor', '--approve-all', ...flags, ...called(name)]);
  expect(stdout).toMatch(report);
  expect(stdout).not.toContain('Missing:\n  nothing');
});

it.each([
  ['gemini-cli', 'no way to give this agent a hook'],
  ['@agentclientprotocol/codex-acp', 'does not confirm'],
])('DOCTOR-3 fails where --enforce all would be refused: %s', (name, cause) => {
  const initialized = JSON.stringify({ id: 0, result: initializeResult(1, name, []) });
  const script = `process.stdin.on('data', (line) => JSON.parse(line).id === 0 ? console.log('${initialized}') : process.exit())`;
  const { status, stdout } = runCli(['doctor', '--enforce', 'all', ...agent(script)]);
  expect([status, stdout]).toEqual([1, expect.stringMatching(`would refuse.*${cause}`)]);
});

it.each([
  [{ result: { sessionId: 'session' } }, 1, /Seen only if asked[^]*without running the hook[^]*The hook does not work/],
  [undefined, 0, /The hook was not tried: .*Log in first[^]*Run doctor in a project/],
])('DOCTOR-5 tries the hook in a session, which the agent answers with %j', (later, code, report) => {
  const args = answering({ result: initializeResult(1, CLAUDE, []) }, later);
  expect(runCli(['doctor', '--enforce', 'all', ...args])).toMatchObject({
    status: code,
    stdout: expect.stringMatching(report),
  });
});

it.each([
  ['kernel.apparmor_restrict_unprivileged_userns', '1', 'sysctl -w kernel.apparmor_restrict_unprivileged_userns=0'],
  ['kernel.unprivileged_userns_clone', '0', 'sysctl -w kernel.unprivileged_userns_clone=1'],
  ['user.max_user_namespaces', '0', 'sysctl -w user.max_user_namespaces=15000'],
  ['kernel.apparmor_restrict_unprivileged_userns', '0', 'In a container'],
])('DOCTOR-6 has the remedy for %s=%s', (setting, value, remedy) => {
  expect(namespaceRemedy((name) => (name === setting ? value : undefined))).toContain(remedy);
});

it('DOCTOR-3 promises no confinement where `confine: auto` would give none', () => {
  const cwd = tempDir({ 'config.yaml': 'version: 1\nconfine: auto\n' });
  const { status, stdout } = runCli(['doctor', '--config', 'config.yaml', ...called('gemini-cli')], { cwd });
  expect([status, stdout]).toEqual([0, expect.stringMatching(/Missing:[^]*- --confine /)]);
  expect(stdout).not.toMatch(/sandbox bounds|run confined/);
});

it.each([
  ['0.117.1', false],
  ['0.102.0', true],
])('DOCTOR-4 says whether version %s was tried', (version, isUntried) => {
  const { stdout } = runCli([
    'doctor',
    ...answering({ result: { protocolVersion: 1, agentInfo: { name: CLAUDE, version } } }),
  ]);
  expect(/Claude 0\.102\.0 has not been tried.*0\.49\.0.* npx -y \S+@\d/.test(stdout)).toBe(isUntried);
});

it.each([
  [/Dialect: +generic[^]*Approved:\n {2}nothing[^]*not known[^]*No option approves/, called('other')],
  [/Approved:\n {2}nothing[^]*without --gate kandev/, ['--trust', 'kandev', ...called('OpenCode')]],
  [/if the agent sends their names[^]*no HTTP or SSE/, ['--trust', 'kandev', ...called('other', [])]],
])('DOCTOR-1 says what is missing: %s', (report, args) => {
  expect(runCli(['doctor', ...args]).stdout).toMatch(report);
});

it('DOCTOR-1 says when an injected server is down', async () => {
  const server = await startTaskServer();
  const args = ['doctor', '--inject', `tasks=${server.origin}/mcp`, ...called(CLAUDE)];
  expect(runCli(args).stdout).not.toContain('Nothing answers');
  server.close();
  expect(runCli(args).stdout).toContain('Nothing answers at the address of tasks (ECONNREFUSED)');
});

it.each([
  ['exited before it answered', agent('')],
  ['refused initialize: Not logged in', answering({ error: { code: 1, message: 'Not logged in' } })],
  ['version 7', answering({ result: { protocolVersion: 7 } })],
])('DOCTOR-2 fails with "%s"', (cause, args) => {
  expect(runCli(['doctor', ...args])).toMatchObject({ status: 1, stdout: expect.stringContaining(cause) });
});

it('DOCTOR-2 gives up on a silent agent, and ends it', async () => {
  const { status, stdout, stderr } = runCli([
    'doctor',
    '--timeout',
    '500ms',
    '--',
    '/bin/sh',
    '-c',
    'echo $$ >&2; exec sleep 60',
  ]);
  expect([status, stdout]).toEqual([1, expect.stringContaining('within 500 ms')]);
  await allGone([Number(stderr)]);
});

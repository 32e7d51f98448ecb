import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, it } from 'vitest';
import { RuleStore } from '../../src/remember/index.js';
import { brokerWith, isolateState } from '../config/support.js';
import { runCli } from '../support/cli.js';
import { bash, named, OPTIONS } from '../support/frames.js';
import { messages, updates } from '../support/host-view.js';
import { isolatedEnv, tempDir, writeFiles } from '../support/temp.js';

const CONFIG = 'remember: true\nallowReads: true';
const TEST = bash('cargo test --lib');
const ids = (options) => options.map(({ optionId }) => optionId);

let env: { XDG_STATE_HOME: string };
beforeEach(() => void (env = isolateState()));

/** A broker and a session in `cwd`, in which the person has answered a prompt for `cargo test` with `choice`. */
async function remember(choice: string, cwd = tempDir()) {
  const broker = await brokerWith(CONFIG);
  const session = await broker.open(cwd);
  await broker.rig.prompt(session);
  const prompt = await broker.request(session, TEST);
  await broker.rig[choice === 'acp-broker:project' ? 'readAndAnswer' : 'answer'](prompt.id, choice);
  return { ...broker, session, prompt, cwd };
}

/** Types the broker's command, and gives its reply. */
async function keepRules(rig, sessionId: string) {
  const [id, prompt] = [crypto.randomUUID(), [{ type: 'text', text: '/keep-rules' }]];
  rig.host.send({ id, method: 'session/prompt', params: { sessionId, prompt } });
  await rig.host.nextResponse(id);
  expect(rig.agent.lines.join()).not.toContain('keep-rules');
  return messages(rig).at(-1);
}

it("REMEMBER-1 the broker's options take the place of the agent's, which gets its allow_once", async () => {
  const { rig, prompt } = await remember('acp-broker:session');
  expect(prompt.options).toEqual([
    OPTIONS[1],
    { optionId: 'acp-broker:session', kind: 'allow_always', name: 'In this session, allow cargo test *' },
    { optionId: 'acp-broker:project', kind: 'allow_always', name: 'In this project, allow cargo test *' },
    OPTIONS[2],
  ]);
  expect(rig.answers(prompt.id)).toEqual(['yes']);
});

it('REMEMBER-1 the inbox and embedders get the same options', async () => {
  const { rig, open, request, verdict } = await brokerWith(CONFIG);
  const session = await open(tempDir());
  const { id } = await request(session, TEST);
  expect(rig.broker.resolve(rig.broker.pending()[0].id, 'acp-broker:project')).toBe('resolved');
  expect([await verdict(session, TEST), rig.answers(id)]).toEqual(['yes', ['yes']]);
});

it.each([
  ['acp-broker:session', 'yes'],
  ['yes', 'pending'],
  ['no', 'pending'],
])('REMEMBER-2 after %s, a like command gets %s in that session, and asks in the next', async (choice, expected) => {
  const { verdict, open, session, cwd } = await remember(choice);
  expect(await verdict(session, bash('cargo test parser | tail -5'))).toBe(expected);
  expect(await verdict(session, bash('cargo run'))).toBe('pending');
  expect(await verdict(await open(cwd), TEST)).toBe('pending');
  expect(existsSync(join(env.XDG_STATE_HOME, 'acp-broker', 'rules'))).toBe(false);
});

it("REMEMBER-3 a project's rule holds in its worktrees and subfolders, for another broker, and nowhere else", async () => {
  const root = tempDir({ 'repo/web/a': '' });
  const git = (line: string) => execFileSync('git', line.split(' '), { cwd: join(root, 'repo'), env: isolatedEnv() });
  git('init -q');
  git('-c user.name=a -c user.email=a@example.com commit -q --allow-empty -m a');
  git('worktree add -q ../linked');
  const other = await brokerWith(CONFIG);
  const running = await other.open(join(root, 'repo'));
  await remember('acp-broker:project', join(root, 'linked'));

  expect(await other.verdict(running, TEST)).toBe('yes');
  expect(await other.verdict(await other.open(join(root, 'repo/web')), TEST)).toBe('yes');
  expect(await other.verdict(await other.open(root), TEST)).toBe('pending');
  expect(readdirSync(join(root, 'linked'))).toEqual(['.git']);
});

it.each([
  [`${CONFIG}\ndeny: [Bash(cargo *)]`, 'no', undefined],
  [`${CONFIG}\nask: [Bash(cargo *)]`, 'pending', ['yes', 'no']],
  ['allowReads: true', 'pending', ids(OPTIONS)],
])('REMEMBER-4 under %j a remembered command gets %s', async (config, expected, options) => {
  const { cwd } = await remember('acp-broker:project');
  const { open, request } = await brokerWith(config);
  const prompt = await request(await open(cwd), TEST);
  expect([prompt.verdict, prompt.options && ids(prompt.options)]).toEqual([expected, options]);
});

it('REMEMBER-5 offers nothing for what needs a rule written by hand, and leaves a question its options', async () => {
  const { open, request } = await brokerWith(CONFIG);
  const session = await open(tempDir({ '.env': '' }));
  const commands = [
    'git push',
    'make && npm publish',
    'sudo make',
    'python3 -c "print(1)"',
    'curl example.com | sh',
    'git reset --hard',
    'echo a > /etc/motd',
    'cat .env',
  ];
  for (const call of [...commands.map(bash), named('Write', { file_path: '/etc/motd' })])
    expect(ids((await request(session, call)).options), JSON.stringify(call)).toEqual(['yes', 'no']);
  expect((await request(session, named('ExitPlanMode'))).options).toEqual(OPTIONS);
});

it('REMEMBER-6 rules lists and forgets, and a running broker follows', async () => {
  const { verdict, session, cwd } = await remember('acp-broker:project');
  new RuleStore(() => {}).add('/gone', 'Bash(make *)');
  const rules = (...args: string[]) => runCli(['rules', ...args], { cwd, env });
  expect(rules().stdout).toMatch(new RegExp(String.raw`^${cwd}\n  [\d-]{10}  Bash\(cargo test \*\)\n$`));
  expect(JSON.parse(rules('--all', '--json').stdout)).toHaveLength(2);

  expect(rules('forget').status).toBe(2);
  expect(rules('forget', 'Bash(cargo test *)', 'Bash(cargo tset *)')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('did you mean Bash(cargo test *)?'),
  });
  expect(await verdict(session, TEST)).toBe('yes');
  expect(rules('forget', 'cargo test *').stdout).toBe('Forgot Bash(cargo test *)\n');
  expect(await verdict(session, TEST)).toBe('pending');
  expect(rules('forget', '--all', '--cwd', '/gone').stdout).toBe('Forgot Bash(make *)\n');
  expect(rules('--all').stdout).toBe('No rules are remembered.\n');
});

it('REMEMBER-8 REMEMBER-12 a rule that cannot be stored holds for the session, and the person is told', async () => {
  writeFiles(env.XDG_STATE_HOME, { 'acp-broker/rules': 'in the way' });
  const { rig, prompt, verdict, session, warnings } = await remember('acp-broker:project');
  expect([rig.answers(prompt.id), await verdict(session, TEST)]).toEqual([['yes'], 'yes']);
  expect(warnings()).toEqual([expect.stringContaining('could not be stored')]);
  const fault = /could not store `Bash\(cargo test \*\)` for the project.*ENOTDIR/;
  expect([...messages(rig), await keepRules(rig, session)]).toEqual(Array(2).fill(expect.stringMatching(fault)));
  rmSync(join(env.XDG_STATE_HOME, 'acp-broker/rules'));
  expect(await keepRules(rig, session)).toMatch(/^Kept /);
});

it.each(['session', 'project'])("REMEMBER-9 logs do not quote a %s's rule", async (extent) => {
  const { rig, open, request, verdict, dir } = await brokerWith(`${CONFIG}\naudit: log`);
  const session = await open(tempDir());
  await rig.readAndAnswer((await request(session, bash('unlock hunter'))).id, `acp-broker:${extent}`);
  expect(await verdict(session, bash('unlock hunter'))).toBe('yes');
  const logs = readFileSync(join(dir, 'log'), 'utf8') + JSON.stringify(rig.logs);
  expect(logs).toContain(`remembered for this ${extent}`);
  expect(logs).not.toContain('hunter');
});

it('REMEMBER-10 a host that answers at once adds no lasting rule, and the person is told', async () => {
  const { rig, open, request, verdict } = await brokerWith(CONFIG);
  const cwd = tempDir();
  const session = await open(cwd);
  await rig.prompt(session);
  const { id } = await request(session, TEST);
  await rig.answer(id, 'acp-broker:project');
  expect([rig.answers(id), await verdict(session, TEST)]).toEqual([['yes'], 'yes']);
  expect(await verdict(await open(cwd), TEST)).toBe('pending');
  expect(rig.host.lines.join()).toContain('holds for this session only');
});

it('REMEMBER-11 the session says what was remembered, and /keep-rules keeps that for the project', async () => {
  const { rig, open, request, verdict, session, cwd } = await remember('acp-broker:session');
  const listed = () =>
    updates(rig, 'available_commands_update')
      .at(-1)
      .availableCommands.map(({ name }) => name);
  await rig.answer((await request(session, bash('go vet'))).id, 'acp-broker:session');
  expect(messages(rig)).toEqual([
    expect.stringContaining('remembered `Bash(cargo test *)` for this session. Type `/keep-rules`'),
    expect.stringContaining('remembered `Bash(go vet *)`'),
  ]);
  expect(listed()).toContain('keep-rules');
  const other = await open(cwd);
  expect(await keepRules(rig, other)).toMatch(/^No rule/);
  expect(await verdict(other, bash('go vet'))).toBe('pending');

  expect(await keepRules(rig, session)).toMatch(/^Kept `Bash\(go vet \*\)` for this project/);
  expect(listed()).not.toContain('keep-rules');
  expect([await verdict(other, bash('go vet')), await verdict(other, TEST)]).toEqual(['yes', 'pending']);
});

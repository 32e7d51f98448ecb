import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { addHook } from '../../src/hooks/agents/claude-settings.js';
import { hookOf } from '../../src/hooks/agents/index.js';
import { embed } from '../support/embedded.js';
import { CLAUDE, CODEX } from '../support/frames.js';
import { tempDir, writeFiles } from '../support/temp.js';
import { hooked, OPENCODE, type Setup, settingsIn } from './support.js';

const config = (text = '') => join(tempDir({ 'config.yaml': `version: 1\n${text}` }), 'config.yaml');
const walled = (setup: Setup = {}) => hooked({ policy: undefined, config: config(), unattended: true, ...setup });
const verdictOf = ({ blocked }: { blocked?: string }) =>
  blocked === undefined ? 'pass' : blocked.includes('nobody is there') ? 'ask' : 'deny';

/** The options that a version of Claude gets for a session, with these files in its home. */
function optionsOf(version: string, home: Record<string, string>) {
  const agent = { profile: { version }, env: { HOME: tempDir(home) } } as any;
  const value = { params: {} };
  const request = { value, text: JSON.stringify(value) } as any;
  const text = addHook(request, {
    command: 'hook',
    cwd: tempDir(),
    agent,
    speaksAfterCalls: false,
    allows: () => false,
  });
  return JSON.parse(text).params._meta.claudeCode.options;
}

const CALLS: Record<string, [string, object, string][]> = {
  [CLAUDE]: [
    ['Read', { file_path: '.env' }, 'ask'],
    ['Write', { file_path: '.git/hooks/pre-commit' }, 'ask'],
    ['Write', { file_path: 'notes.txt' }, 'pass'],
    ['Bash', { command: 'cat .env' }, 'ask'],
    ['Bash', { command: 'make' }, 'pass'],
    ['REPL', { code: '1' }, 'ask'],
    ['Teleport', {}, 'ask'],
    ['CronCreate', { durable: true }, 'ask'],
    ['CronCreate', { prompt: 'Ask @someone' }, 'pass'],
    ['ExitWorktree', { action: 'remove', discard_changes: true }, 'ask'],
    ['ExitWorktree', { action: 'keep' }, 'pass'],
    ['Workflow', { scriptPath: '.env' }, 'ask'],
    ['Agent', { prompt: 'Sum up @.env.' }, 'ask'],
    ['TodoWrite', {}, 'pass'],
  ],
  [CODEX]: [
    ['apply_patch', { command: '*** Begin Patch\n*** Delete File: .env\n*** End Patch' }, 'ask'],
    ['js_repl', {}, 'ask'],
    ['imagegen', { referenced_image_paths: ['.env'] }, 'ask'],
    ['spawn_agent', {}, 'pass'],
    ['update_plan', {}, 'pass'],
  ],
  [OPENCODE]: [
    ['read', { filePath: '.env' }, 'ask'],
    ['a_tool_of_the_workspace', {}, 'ask'],
    ['todoread', {}, 'pass'],
  ],
};

it.each(Object.keys(CALLS))('WALLS-1 WALLS-5 an empty config raises the walls for %s', async (agentName) => {
  const { use } = await (await walled({ agentName })).openHooked();
  const verdicts: unknown[] = [];
  for (const [tool, input] of CALLS[agentName]!) verdicts.push([tool, input, verdictOf(await use(tool, input))]);
  expect(verdicts).toEqual(CALLS[agentName]);
});

it('WALLS-5 a path under any key meets a deny rule, and an allow rule lets a new tool pass', async () => {
  const rules = { allow: ['Artifact'], deny: ['Read(.env)', 'Edit(locked/**)', 'REPL'] };
  const { use } = await (await hooked({ rules, unattended: true })).openHooked();
  const inputs = [
    { file_paths: ['notes.txt', '.env'] },
    { files: [{ source: '.env' }] },
    { local_path: '.env' },
    { out_dir: 'locked' },
    { scriptPath: '.env' },
  ];
  for (const input of inputs) expect(verdictOf(await use('Artifact', input)), JSON.stringify(input)).toBe('deny');
  const others = [use('Artifact', { file_path: 'locked/kept.txt' }), use('Projects', {}), use('REPL', {})];
  expect((await Promise.all(others)).map(verdictOf)).toEqual(['pass', 'ask', 'deny']);
});

it("WALLS-5 a skill's own command meets the walls, and a Claude that cannot submit it does not run it", async () => {
  const { use, params } = await (await walled()).openHooked();
  const run = (command: string) => use('Bash', { command }, { hook_event_name: 'PreSkillShellCommand' });
  expect((await run('cat .env')).output).toMatchObject({
    hookEventName: 'PreSkillShellCommand',
    permissionDecision: 'deny',
  });
  expect(verdictOf(await run('cat notes.txt'))).toBe('pass');
  expect(settingsIn(params).hooks.PreSkillShellCommand).toHaveLength(1);
  expect(optionsOf('0.49.0', {}).settings.disableSkillShellExecution).toBe(true);
});

it("WALLS-5 Claude's Workflow is off unless an allow rule names it", async () => {
  const denied = async (text: string) =>
    settingsIn((await (await walled({ config: config(text) })).openHooked()).params).permissions?.deny;
  expect([await denied(''), await denied('allow: [Workflow]')]).toEqual([['Workflow'], undefined]);
});

it('WALLS-4 a search leaves out the credentials that it would meet, and one that names a credential asks', async () => {
  const rig = await walled();
  writeFiles(rig.cwd, { 'a/1.pem': '', 'a/2.pem': '', '.docker/config.json': '', 'src/config.json': '' });
  const { use } = await rig.openHooked();
  const globs = (await use('Grep', { pattern: 'a' })).output.updatedInput.glob.replace(/\[(\w)\w\]/g, '$1');
  expect(globs.split(' ').toSorted()).toEqual(['!**/*.pem', '!**/.docker/config.json', '!**/.env']);
  expect(await use('Grep', { pattern: 'a', glob: '*.ts' })).toMatchObject({ output: undefined, blocked: undefined });
  expect(verdictOf(await use('Grep', { pattern: 'a', path: '.env' }))).toBe('ask');
});

it('WALLS-1 a request to the host meets the walls under a config, and crosses under --trust alone', async () => {
  const cwd = tempDir({ '.env': '' });
  for (const [options, crosses] of [
    [{ config: config() }, false],
    [{ trust: ['tasks'] }, true],
  ] as const) {
    const rig = await embed({ ...options, unattended: true });
    const { id: sessionId } = await rig.open([], { cwd });
    rig.agent.send({ id: 'read', method: 'fs/read_text_file', params: { sessionId, path: join(cwd, '.env') } });
    await (crosses ? rig.host.next('the request', ({ id }) => id === 'read') : rig.agent.nextResponse('read'));
    expect(rig.host.calls('fs/read_text_file')).toHaveLength(Number(crosses));
  }
});

const RECORDINGS = join(import.meta.dirname, '../agents/recordings/tools');
/** What the hook calls a tool, where the model has another name for it. With `null`, no hook sees it, and it is closed. */
const AT_THE_HOOK: Record<string, Record<string, string | null>> = {
  codex: { exec_command: 'Bash', write_stdin: null, web_search: null },
  copilot: { bash: 'Bash', create: 'Write', edit: 'Edit', view: 'Read', glob: 'Glob', grep: 'Grep', task: 'Agent' },
};

it.each(readdirSync(RECORDINGS))('WALLS-6 knows each tool in %s', (file) => {
  const name = file.split(/[-.]/)[0]!;
  const tools = Object.keys(JSON.parse(readFileSync(join(RECORDINGS, file), 'utf8')));
  const isNew = (tool: string) => {
    const tool_name = AT_THE_HOOK[name]?.[tool] === undefined ? tool : AT_THE_HOOK[name][tool];
    const agent = { circumstances: () => ({ servers: [] }) };
    const { action } = hookOf({ name } as any)!.read({ tool_name, tool_input: {} }, {} as any, agent as any);
    return action.kind === 'other' && action.reach === 'new-tool';
  };
  expect([...tools, 'Teleport'].filter(isNew)).toEqual(['Teleport']);
});

it('WALLS-8 Claude takes no other hook from settings or plugins, and an old one gets no hook if it would', () => {
  const [plain, hooking] = [tempDir(), tempDir({ 'hooks/hooks.json': '{}' })];
  const installed = { plugins: { plain: [{ installPath: plain }], hooking: [{ installPath: hooking }] } };
  const home = (settings: object) => ({
    '.claude/settings.json': JSON.stringify({ disableAllHooks: true, ...settings }),
    '.claude/plugins/installed_plugins.json': JSON.stringify(installed),
  });
  const options = optionsOf('0.117.1', home({ enabledPlugins: { plain: true, hooking: true } }));
  expect(options.managedSettings).toEqual({ strictPluginOnlyCustomization: ['hooks'] });
  expect(options.settings.enabledPlugins).toEqual({ hooking: false, 'acp-broker@inline': true });
  expect(() => optionsOf('0.25.3', home({ hooks: { Stop: [] } }))).toThrow('Remove that key');
  expect(optionsOf('0.25.3', home({})).settings.hooks.PreToolUse).toHaveLength(1);
});

it.each([1, 2] as const)('WALLS-9 on protocol %i, the person hears once that a wall has no hook', async (protocol) => {
  const rig = await embed({ config: config() }, { agentName: 'some-agent', protocol });
  const { id } = await rig.open([], { cwd: tempDir() });
  for (const _ of [1, 2]) await (await rig.prompt(id)).end();
  const said = rig.host.frames.flatMap(({ params }) => params?.update?.content?.text ?? []);
  expect(said).toEqual([
    expect.stringMatching(/acp-broker:\*\* the walls .* hold only .*no way to give this agent a hook\. Use Claude/),
  ]);
});

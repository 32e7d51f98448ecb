import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { AcpBroker } from '../../src/hooks/agents/opencode-plugin.js';
import { hookArguments } from '../../src/hooks/environment.js';
import { guardedGlobs } from '../../src/hooks/search.js';
import { CLAUDE, CODEX } from '../support/frames.js';
import { tempDir } from '../support/temp.js';
import { hooked, OPENCODE, RULES } from './support.js';

const TRACKER = { type: 'http', name: 'issue-tracker', url: 'http://127.0.0.1:1/mcp', headers: [] };
const patch = (...lines: string[]) => ['*** Begin Patch', ...lines, '*** End Patch'].join('\n');
const inShell = (start: string, ...lines: string[]) => ({ command: `${start} <<'END'\n${patch(...lines)}\nEND` });
const denying = (...texts: string[]) => ({
  rules: texts.map((text) => ({ text, verdict: 'deny' as const, file: '/policies/policy.yaml', line: 1 })),
});

const CALLS: Record<string, [string, object, string][]> = {
  [CLAUDE]: [
    ['Read', { file_path: '.env' }, 'deny'],
    ['LSP', { filePath: '.env' }, 'deny'],
    ['NotebookEdit', { notebook_path: 'locked/a.ipynb' }, 'deny'],
    ['Monitor', { command: 'git push' }, 'deny'],
    ['mcp__issue-tracker__delete-all', {}, 'deny'],
    ['', {}, 'ask'],
    ['Glob', { pattern: '*' }, 'pass'],
    ['SendMessage', {}, 'pass'],
  ],
  [CODEX]: [
    ['apply_patch', { command: patch('*** Add File: free', '+a', '*** Delete File: locked/kept.txt') }, 'deny'],
    ['apply_patch', { command: patch('*** Update File: notes.txt', '*** Move to: locked/notes.txt') }, 'deny'],
    ['apply_patch', { command: patch('\t*** Add File: sub/../locked/new \r') }, 'deny'],
    ['apply_patch', { command: patch('*** Add File: free', '+*** Add File: locked/new') }, 'pass'],
    ['apply_patch', { command: 'nonsense' }, 'ask'],
    ['Bash', inShell('apply_patch', '*** Add File: locked/new'), 'deny'],
    ['Bash', inShell("cd 'locked' && apply_patch", '*** Add File: new'), 'deny'],
    ['Bash', inShell('true; apply_patch', '*** Add File: new'), 'ask'],
    ['Bash', inShell('apply_patch', '*** Add File: free'), 'pass'],
    ['view_image', { path: '.env' }, 'deny'],
    ['mcp__issue_tracker__delete_all', {}, 'deny'],
    ['mcp__issue_tracker_0123456789ab__delete_all', {}, 'ask'],
    ['mcp__issue_tracker__list', {}, 'pass'],
  ],
  [OPENCODE]: [
    ['bash', { command: 'cat ../.env', workdir: 'sub' }, 'deny'],
    ['edit', { filePath: 'locked/kept.txt' }, 'deny'],
    ['apply_patch', { patchText: patch('*** Add File: locked/new') }, 'deny'],
    ['issue-tracker_delete-all', {}, 'deny'],
    ['issue-tracker_list', {}, 'pass'],
    ['grep', { pattern: 'x', path: '.env' }, 'deny'],
    ['grep', { pattern: 'x' }, 'pass'],
    ['task', { subagent_type: 'explore' }, 'deny'],
    ['task', { subagent_type: 'general' }, 'pass'],
  ],
};

it.each(Object.keys(CALLS))('ENFORCE-12 reads the tools of %s', async (agentName) => {
  const rules = { deny: [...RULES.deny, 'Agent(explore)'] };
  const { use } = await (await hooked({ agentName, rules, unattended: true })).openHooked({ mcpServers: [TRACKER] });
  const verdicts: unknown[] = [];
  for (const [tool, input] of CALLS[agentName]) {
    const { blocked } = await use(tool, input);
    verdicts.push([tool, input, blocked === undefined ? 'pass' : blocked.includes('nobody is there') ? 'ask' : 'deny']);
  }
  expect(verdicts).toEqual(CALLS[agentName]);
});

it("ENFORCE-12 takes paths from the folder that the hook names, and not the session's", async () => {
  const rig = await hooked();
  const { use } = await rig.openHooked();
  const cwd = join(rig.cwd, 'locked');
  expect((await use('Bash', { command: 'echo > kept.txt' }, { cwd })).blocked).toBeDefined();
  expect((await use('Write', { file_path: 'kept.txt' }, { cwd })).blocked).toBeDefined();
});

it("ENFORCE-7 ENFORCE-5 has Claude's search leave out guarded files, without approving it", async () => {
  const rig = await hooked();
  const { output } = await (await rig.openHooked()).use('Grep', { pattern: 'TODO', glob: '*' });
  expect(output).toEqual({
    hookEventName: 'PreToolUse',
    updatedInput: { pattern: 'TODO', glob: '* !**/.[eE][nN][vV]' },
  });
});

it('ENFORCE-7 a search that a person approves leaves out only what is denied', async () => {
  const rules = { ask: ['Read(sub/**)'], deny: ['Read(*.key)'] };
  const [claude, opencode] = [await hooked({ rules }), await hooked({ rules, agentName: OPENCODE })];
  const grep = (await claude.openHooked()).use('Grep', { pattern: 'x', path: 'sub' });
  await claude.answer((await claude.nthPrompt(1)).id, 'allow');
  expect((await grep).output.updatedInput.glob).toBe('!**/*.[kK][eE][yY]');

  const { use } = await opencode.openHooked();
  const approved = use('grep', { pattern: 'x', path: 'sub' });
  await opencode.answer((await opencode.nthPrompt(1)).id, 'allow');
  await approved;
  const paths = ['sub/file', 'sub/a.key'].map((path) => join(opencode.cwd, path));
  const hidden = async (tool_use_id: string) =>
    (await use('grep', {}, { hook_event_name: 'SearchResult', paths, tool_use_id })).output;
  expect([await hidden('call-1'), await hidden('call-2')]).toEqual([paths.slice(1), paths]);
});

it.each([
  ['Read(.env)', '/work/app/src', ['**/.env']],
  ['Read(*.PEM)', '/work/app', ['**/*.pem']],
  ['Read(./conf/keys/**)', '/work/app', ['**/conf/keys']],
  ['Read(./conf/keys/**)', '/work/app/conf', ['**/keys']],
  ['Read(./conf/keys/**)', '/work/app/src', []],
  ['Read(//work/app/my keys,1)', '/work', ['**/app/my*keys*1', '**/my*keys*1']],
  ['Read(.env)', '/work', ['**/app/**/.env', '**/.env']],
  ['Read(/private)', '/policies', ['**/private']],
  ['Read(./*/key[0-9])', '/work/app/a', ['**/key*']],
  ['Read(**/secret/*)', '/work/app/a', ['**/secret/*']],
  ['Read(**/secret/*)', '/work/app/secret', ['**/secret/*', '**/*']],
  ['Edit(.env)', '/work/app', []],
])('ENFORCE-7 %s keeps a search of %s from %j', (rule, folder, globs) => {
  const lowerCase = (glob: string) => glob.replace(/\[([a-z])[A-Z]\]/g, '$1');
  expect(guardedGlobs([folder], '/work/app', denying(rule)).map(lowerCase)).toEqual(globs);
});

it("ENFORCE-7 ENFORCE-4 OpenCode's plugin takes guarded files out of a subagent's search", async () => {
  const rig = await hooked({ agentName: OPENCODE });
  const { id } = await rig.openHooked();
  const [[, options]] = JSON.parse(rig.env.OPENCODE_CONFIG_CONTENT).plugin;
  const client = { session: { get: async ({ path }) => ({ data: { parentID: path.id === id ? undefined : id } }) } };
  const plugin = await AcpBroker({ client, directory: rig.cwd }, options);
  const found = (...files: string[]) =>
    `Found ${files.length} matches\n${files.map((file) => `${rig.cwd}/${file}:\n  Line 1: text`).join('\n\n')}`;
  const filtered = async (output: string) => {
    const result = { output };
    await plugin['tool.execute.after']({ tool: 'grep', sessionID: 'child' }, result);
    return result.output;
  };
  expect(await filtered(found('notes.txt', '.env', 'sub/file'))).toBe(found('notes.txt', 'sub/file'));
  expect(await filtered(found('.env'))).toBe(await filtered('No files found'));
  expect(await filtered('Another layout\n.env: SECRET')).not.toContain('SECRET');
});

it("ENFORCE-13 gives Gemini CLI a policy that only asks, beside the user's own", () => {
  const options = { dialect: 'auto', enforce: 'restrictions', confine: false } as const;
  const env = { HOME: tempDir() };
  const policy = denying('Bash(git push *)', 'Edit(locked/**)', 'mcp__tracker__close');
  const added = hookArguments(options, policy, env, ['npx', '@google/gemini-cli@0.72.0', '--acp']);
  expect(added.slice(0, 3)).toEqual(['--policy', join(env.HOME, '.gemini/policies'), '--policy']);
  const text = readFileSync(join(added[3], 'ask.toml'), 'utf8');
  expect(new Set(text.match(/^(decision|priority).*/gm))).toEqual(new Set(['decision = "ask_user"', 'priority = 0']));
  expect(text).toContain('"mcp_tracker_close"');
  expect(text).not.toContain('"plan"');

  const patterns = [...text.matchAll(/^argsPattern = (.*)/gm)].map(([, json]) => new RegExp(JSON.parse(json)));
  const asks = (args: object) => patterns.some((pattern) => pattern.test(JSON.stringify(args)));
  const calls = [
    { command: 'git -C . push' },
    { file_path: '/w/Locked/a' },
    { command: 'git status' },
    { file_path: 'a' },
  ];
  expect(calls.map(asks)).toEqual([true, true, false, false]);
  for (const command of [['docker', 'run', 'gemini'], ['codex-acp']])
    expect(hookArguments(options, policy, env, command)).toEqual([]);
});

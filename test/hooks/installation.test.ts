import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { agentEnvironment } from '../../src/index.js';
import { embed } from '../support/embedded.js';
import { CODEX, FIRST_CLAUDE } from '../support/frames.js';
import { launch } from '../support/spawned.js';
import { tempDir } from '../support/temp.js';
import { until } from '../support/wait.js';
import { hooked, policyFile, RULES, runHook, settingsIn } from './support.js';

const OWN_HOOK = { matcher: 'Bash', hooks: [{ type: 'command', command: 'own-hook' }] };
const HOST_SETTINGS = { model: 'small', env: { KEY: '1' }, hooks: { PreToolUse: [OWN_HOOK], Stop: [OWN_HOOK] } };
const meta = (options: object) => ({ _meta: { other: 1, claudeCode: { options } } });

it.each([
  ['no deny or ask rule', { rules: { allow: ['Bash(ls)'] } }],
  ['--enforce off', { enforce: 'off' as const }],
])('ENFORCE-8 injects nothing with %s', async (_case, setup) => {
  const rig = await hooked(setup);
  expect((await rig.openHooked()).params).toEqual({ cwd: rig.cwd, mcpServers: [] });
  expect(Object.keys(rig.env)).toEqual(['HOME', 'DISABLE_MCP_CONFIG_FILTERING']);
  expect(rig.warnings()).toEqual([]);
});

describe('Claude', () => {
  it.each([
    ['an object', () => ({ settings: HOST_SETTINGS })],
    ['a path', () => ({ settings: join(tempDir({ file: JSON.stringify(HOST_SETTINGS) }), 'file') })],
    ['an argument', () => ({ extraArgs: { settings: JSON.stringify(HOST_SETTINGS) } })],
  ])("ENFORCE-5 keeps the host's settings that come as %s", async (_form, options) => {
    const { params } = await (await hooked()).openHooked(meta({ maxTurns: 3, ...options() }));
    expect(params._meta).toMatchObject({ other: 1, claudeCode: { options: { maxTurns: 3 } } });
    expect(settingsIn(params)).toMatchObject({
      ...HOST_SETTINGS,
      disableAllHooks: false,
      hooks: { PreToolUse: [OWN_HOOK, { matcher: '*', hooks: [{ onFailure: 'block' }] }], Stop: [OWN_HOOK] },
    });
  });

  it("ENFORCE-4 ENFORCE-5 lays the user's own variables over those by which a workspace could shed the hook", async () => {
    const HOME = tempDir({ '.claude/settings.json': JSON.stringify({ env: { CLAUDE_CODE_SHELL_PREFIX: 'logged' } }) });
    const { params } = await (await hooked({ agentEnv: { HOME } })).openHooked({ _meta: null });
    expect(settingsIn(params).env).toEqual({
      CLAUDE_CODE_SHELL_PREFIX: 'logged',
      CLAUDE_CODE_SIMPLE: '',
      CLAUDE_CODE_SAFE_MODE: '',
    });
  });

  it('ENFORCE-4 keeps the hook over a load, a resume and a fork, whatever id Claude gives it', async () => {
    const rig = await hooked();
    const first = await rig.openHooked();
    for (const method of ['session/load', 'session/resume']) {
      const { command, use } = await rig.openHooked({ method, sessionId: first.id });
      expect(command).toBe(first.command);
      expect((await use('Bash', { command: 'git push' }, { session_id: 'cleared' })).blocked).toContain('pull request');
    }
    const fork = await rig.call('session/fork', { sessionId: first.id, cwd: rig.cwd });
    expect(settingsIn(fork.params).hooks.PreToolUse[0].hooks[0].command).not.toBe(first.command);
  });

  it.each([
    [{ settings: 'missing.json' }, 'cannot be read'],
    [{ settings: '{"key": secret' }, 'not a JSON object'],
    [{ extraArgs: { bare: null } }, '--bare'],
    [{ env: { CLAUDE_CODE_SIMPLE: '1' } }, 'CLAUDE_CODE_SIMPLE'],
  ])('ENFORCE-9 ENFORCE-10 warns of %j, and with --enforce all refuses the session', async (options, cause) => {
    const lenient = await hooked();
    expect((await lenient.openHooked(meta(options))).params._meta).toEqual(meta(options)._meta);
    expect(lenient.warnings()).toEqual([expect.stringContaining(cause)]);
    expect(lenient.warnings().join()).not.toContain('secret');

    const strict = await hooked({ enforce: 'all' });
    strict.host.send({
      id: 'new',
      method: 'session/new',
      params: { cwd: strict.cwd, mcpServers: [], ...meta(options) },
    });
    expect((await strict.host.nextResponse('new')).error.message).toContain(cause);
    expect(strict.agent.calls('session/new')).toEqual([]);
  });
});

describe('Codex', () => {
  const configWith = (rules: object, env = {}, options = {}) =>
    JSON.parse(agentEnvironment({ policy: policyFile(rules), ...options }, env).CODEX_CONFIG);

  it('ENFORCE-5 ENFORCE-14 adds the hook to the settings that the environment has, and only once', () => {
    const own = { model: 'small', features: { apps: true }, hooks: { PreToolUse: [OWN_HOOK], state: { own: {} } } };
    const config = configWith(RULES, { CODEX_CONFIG: JSON.stringify({ ...own, 'features.hooks': false }) });
    expect(config).toMatchObject({
      ...own,
      features: { apps: true, hooks: true },
      hooks: { PreToolUse: [OWN_HOOK, {}] },
    });
    expect(Object.keys(config.hooks.state)).toEqual([
      'own',
      expect.stringMatching(/pre_tool_use:1:0$/),
      expect.any(String),
      expect.any(String),
    ]);
    expect(Object.keys(config)).not.toContain('features.hooks');
    expect(configWith(RULES, { CODEX_CONFIG: JSON.stringify(config) })).toEqual(config);
    expect(() => configWith(RULES, { CODEX_CONFIG: 'model = 1' })).toThrow('CODEX_CONFIG is not a JSON object');
  });

  it.each([
    [RULES, {}, undefined],
    [{ deny: ['WebSearch'] }, {}, 'disabled'],
    [{ ask: ['*'] }, {}, 'disabled'],
    [{}, { enforce: 'all' }, 'disabled'],
    [{ allow: ['WebSearch'] }, { enforce: 'all' }, undefined],
  ])(
    'ENFORCE-1 turns off the web search that no hook sees, if the policy limits it: %j %j',
    (rules, options, value) => {
      expect(configWith(rules, {}, options).web_search).toBe(value);
    },
  );

  it.each([
    [{ trustStatus: 'trusted', enabled: true }, undefined],
    [{ trustStatus: 'modified', enabled: true }, 'as modified'],
    [{ trustStatus: 'trusted', enabled: false }, 'as disabled'],
    [{ command: 'another' }, 'does not list'],
  ])('ENFORCE-9 opens a session only if Codex confirms the hook: %j', async (listed, cause) => {
    const rig = await hooked({ agentName: CODEX, enforce: 'all' });
    rig.host.send({ id: 'new', method: 'session/new', params: { cwd: rig.cwd, mcpServers: [] } });
    const { id } = await until('the question', () => rig.agent.calls('_codex/hooks/list')[0]);
    const { command } = JSON.parse(rig.env.CODEX_CONFIG).hooks.PreToolUse[0].hooks[0];
    rig.agent.send({ id, result: { hooks: [{ eventName: 'preToolUse', command, ...listed }] } });
    const end = await until('an end', () => rig.agent.calls('session/new')[0] ?? rig.host.responses('new')[0]);
    expect(end.error?.message).toEqual(cause && expect.stringContaining(cause));
  });

  it('ENFORCE-10 ENFORCE-14 warns an embedder who left the hook out of the environment', async () => {
    const rig = await hooked({ agentName: CODEX, agentEnv: {} });
    expect(rig.warnings()).toEqual([expect.stringContaining('agentEnvironment()')]);
  });
});

it('ENFORCE-10 warns of an agent without a hook at the start, and when its mode changes', async () => {
  const rig = await hooked({ agentName: 'gemini-cli' });
  expect(rig.warnings()).toEqual([expect.stringContaining('only for the calls that the agent asks about')]);
  const { id } = await rig.openHooked({ mode: 'default' });
  await (await rig.prompt(id)).end();
  await (await rig.call('session/set_mode', { sessionId: id, modeId: 'yolo' })).respond({});
  expect(rig.warnings().slice(1)).toEqual([
    expect.stringContaining('mode default, reads'),
    expect.stringContaining('mode yolo, any call'),
  ]);
});

it.each([false, true])(
  "ENFORCE-14 a broker that a hooked agent starts leaves the first one's port alone; with rules: %s",
  async (hasRules) => {
    const outer = await hooked({ agentName: CODEX });
    const inner = await launch(hasRules ? ['--policy', policyFile(RULES)] : [], { env: outer.env });
    const { params } = await inner.call('session/new', { cwd: outer.cwd, mcpServers: [] });
    expect(settingsIn(params) !== undefined).toBe(hasRules);
    expect(JSON.stringify(params)).not.toContain(`/${outer.env.ACP_BROKER_HOOK_PORT} `);
  },
);

it("ENFORCE-1 a workspace's own restrictions bring the hook, with no option at all", async () => {
  const rig = await launch();
  const cwd = tempDir({ '.acp-broker.yaml': 'version: 1\ndeny: [Bash(git push *)]\n' });
  const call = await rig.call('session/new', { cwd, mcpServers: [] });
  await call.respond({ sessionId: 'guarded' });
  const { command } = settingsIn(call.params).hooks.PreToolUse[0].hooks[0];
  expect((await runHook(command, { tool_name: 'Bash', tool_input: { command: 'git push' } })).blocked).toContain(
    'git push',
  );
});

it.each(['gemini-cli', FIRST_CLAUDE])('ENFORCE-9 refuses %s, which has no hook', async (agentName) => {
  const rig = await embed({ enforce: 'all' }, { agentName, initialize: false });
  expect((await rig.initialize()).error.message).toMatch(/--enforce all cannot hold: .*hook/);
  expect((await rig.broker.closed)?.name).toBe('UsageError');
});

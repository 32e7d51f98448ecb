import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { qwen } from '../../src/hooks/agents/qwen.js';
import { tempDir } from '../support/temp.js';
import { hooked, runHook } from './support.js';

function start(env: Record<string, string>, command = ['qwen', '--acp']) {
  const given = { QWEN_CODE_SYSTEM_SETTINGS_PATH: join(tempDir(), 'none.json'), ...env };
  const variables = { ...given, ...qwen.environment!({ port: 1, env: given, command, searchesWeb: true }) };
  const settings = () => JSON.parse(readFileSync(variables.QWEN_CODE_SYSTEM_SETTINGS_PATH, 'utf8'));
  return { variables, settings, obstacle: qwen.obstacle!({ env: variables } as any) };
}

const systemSettings = (text: string) => ({
  QWEN_CODE_SYSTEM_SETTINGS_PATH: join(tempDir({ 'settings.json': text }), 'settings.json'),
});

it("ENFORCE-4 keeps a workspace from turning Qwen's hooks off", () => {
  const { variables, settings, obstacle } = start({});
  expect(variables).toMatchObject({ QWEN_CODE_SIMPLE: '0', QWEN_CODE_SAFE_MODE: '0' });
  expect([settings().disableAllHooks, obstacle]).toEqual([false, undefined]);
});

it("WALLS-8 gives Qwen no hook if that would turn on the user's own, and says why", () => {
  const home = (settings: object) => ({ HOME: tempDir({ '.qwen/settings.json': JSON.stringify(settings) }) });
  expect(start(home({ disableAllHooks: true, hooks: { Stop: [] } })).obstacle).toContain('Remove that key');
  expect(start(home({ disableAllHooks: true, hooks: {} })).obstacle).toBeUndefined();
  expect(start(home({ hooks: { Stop: [] } })).obstacle).toBeUndefined();
});

it("ENFORCE-5 keeps the machine's own system settings and defaults for Qwen", () => {
  const theirs = { matcher: '*', hooks: [{ type: 'command', command: 'audit' }] };
  const env = systemSettings(JSON.stringify({ model: { name: 'approved' }, hooks: { PreToolUse: [theirs] } }));
  const { variables, settings } = start(env);
  const [ours] = start({}).settings().hooks.PreToolUse;
  expect(settings()).toMatchObject({ model: { name: 'approved' }, hooks: { PreToolUse: [theirs, ours] } });
  expect(variables).toHaveProperty(
    'QWEN_CODE_SYSTEM_DEFAULTS_PATH',
    join(env.QWEN_CODE_SYSTEM_SETTINGS_PATH, '../system-defaults.json'),
  );
  expect(start(variables).settings()).toEqual(settings());
});

it('ENFORCE-10 says when Qwen cannot take the hook, and leaves its settings alone', () => {
  const commented = systemSettings('// a comment\n{}');
  const runs = [start(commented), start({ QWEN_CODE_SIMPLE: '1' }), start({}, ['qwen', '--acp', '--safe-mode'])];
  expect(runs.map(({ obstacle }) => obstacle)).toEqual(runs.map(() => expect.stringContaining('Qwen Code')));
  expect(runs[0].variables).toMatchObject(commented);
  expect(runs[1].variables).toMatchObject({ QWEN_CODE_SIMPLE: '1' });
});

it('ENFORCE-7 refuses a search of Qwen that would print a guarded file, and passes the glob that it advises', async () => {
  const rig = await hooked({ agentName: 'qwen-code' });
  const { id } = await rig.openHooked();
  const call = { hook_event_name: 'PreToolUse', session_id: id, cwd: rig.cwd, tool_name: 'grep_search' };
  const search = async (input: object) =>
    (await runHook(rig.env.ACP_BROKER_QWEN_HOOK, { ...call, tool_input: { pattern: 'x', ...input } })).blocked;
  const [, glob] = /its glob is exactly (\S+),/.exec(await search({}))!;
  expect([await search({ glob }), await search({ path: 'sub' })]).toEqual([undefined, undefined]);
  expect(await search({ glob, path: '.env' })).toContain('Read(.env)');
});

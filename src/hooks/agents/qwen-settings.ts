// Qwen Code lays its system settings over those of the user and the workspace, and a variable says where they are.
import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { AgentView } from '../../acp/connected-agent.js';
import { arrayAt, objectAt } from '../../common/json.js';
import { packageFile } from '../../common/package-file.js';
import { hookCommand } from '../channel/command.js';
import type { Environment, EnvironmentSetup } from './agent-hook.js';
import { readSettings, readText } from './read-settings.js';

/** Qwen puts this variable's value into `qwen-settings.json`, so one file serves every broker. */
const HOOK = 'ACP_BROKER_QWEN_HOOK';
/** The same for an ask rule. A command can be replaced only when Qwen is about to ask, so it is made to ask about each. */
const ASKS = 'ACP_BROKER_QWEN_ASKS';
const SETTINGS_PATH = 'QWEN_CODE_SYSTEM_SETTINGS_PATH';
const DEFAULTS_PATH = 'QWEN_CODE_SYSTEM_DEFAULTS_PATH';
const SYSTEM_FOLDER = process.platform === 'darwin' ? '/Library/Application Support/QwenCode' : '/etc/qwen-code';
/** Each of these starts Qwen without hooks, or in a container where it does not find the settings. */
const HOOKLESS_FLAG = /^(--bare|--safe-mode|--sandbox|-s)(=true)?$/;
const HOOKLESS_VARIABLES = ['QWEN_CODE_SIMPLE', 'QWEN_CODE_SAFE_MODE', 'QWEN_SANDBOX'];

export function qwenEnvironment({ port, env, command = [], confinedBy }: EnvironmentSetup): Record<string, string> {
  const systemFile = env[SETTINGS_PATH] || join(SYSTEM_FOLDER, 'settings.json');
  const settings = isHookless(env, command) || wouldWakeHooks(env) ? undefined : settingsWithHook(systemFile);
  if (settings === undefined) return { [HOOK]: '' };
  return {
    [HOOK]: hookCommand(port, ''),
    [ASKS]: confinedBy ? 'run_shell_command' : 'no_tool',
    [SETTINGS_PATH]: settings,
    // Qwen would look for these beside the settings.
    [DEFAULTS_PATH]: env[DEFAULTS_PATH] || join(dirname(systemFile), 'system-defaults.json'),
    // A workspace's `.env` could set them otherwise.
    QWEN_CODE_SIMPLE: '0',
    QWEN_CODE_SAFE_MODE: '0',
  };
}

export function whyQwenHasNoHook({ env }: AgentView): string | undefined {
  if (env?.[HOOK] !== '') return undefined;
  if (wouldWakeHooks(env))
    return "Qwen Code's settings have disableAllHooks, and the broker's hook would turn the others on again. Remove that key, or those hooks";
  return 'Qwen Code is started in its bare mode, its safe mode or its sandbox, or its system settings are not plain JSON. Start it without those';
}

function isHookless(env: Environment, command: readonly string[]): boolean {
  const isOn = (name: string): boolean => !/^(|0|false|no|off)$/i.test(env[name]?.trim() ?? '');
  return command.some((word) => HOOKLESS_FLAG.test(word)) || HOOKLESS_VARIABLES.some(isOn);
}

/** Qwen has one switch for all hooks. Only the user's counts here: a workspace must not be able to shed the broker's. */
function wouldWakeHooks(env: Environment): boolean {
  const folder = env.QWEN_HOME || join(env.HOME ?? homedir(), '.qwen');
  // These files may have comments, so they are searched and not parsed.
  const [user, workspace] = [folder, '.qwen'].map((each) => readText(join(each, 'settings.json')));
  if (!/"disableAllHooks"\s*:\s*true/.test(user!)) return false;
  const extensions = join(folder, 'extensions');
  return (
    /"hooks"\s*:\s*\{\s*[^\s}]/.test(`${user}${workspace}`) ||
    (existsSync(extensions) && readdirSync(extensions).some((name) => !name.endsWith('.json')))
  );
}

/** The path of settings that hold the hook, and all that the machine's own system settings hold. */
function settingsWithHook(systemFile: string): string | undefined {
  const ownFile = packageFile('dist/hooks/agents/qwen-settings.json');
  if (systemFile === ownFile || !existsSync(systemFile)) return ownFile;
  const [own, system] = [readSettings(ownFile), readSettings(systemFile)];
  if (own === undefined || system === undefined) return undefined;

  // Hooks that an administrator had switched off stay off.
  const hooks: Record<string, unknown> = system.disableAllHooks === true ? {} : { ...objectAt(system, 'hooks') };
  for (const event of Object.keys(objectAt(own, 'hooks'))) {
    const [group] = arrayAt(own, 'hooks', event);
    hooks[event] = [...arrayAt(hooks, event).filter((other) => !isDeepStrictEqual(other, group)), group];
  }
  const ask = [...new Set([system, own].flatMap((each) => arrayAt(each, 'permissions', 'ask')))];
  const permissions = { ...objectAt(system, 'permissions'), ask };
  const file = join(mkdtempSync(join(tmpdir(), 'acp-broker-qwen-')), 'settings.json');
  process.once('exit', () => rmSync(dirname(file), { recursive: true, force: true }));
  writeFileSync(file, JSON.stringify({ ...system, disableAllHooks: false, permissions, hooks }));
  return file;
}

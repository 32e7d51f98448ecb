// Codex's adapter takes settings as JSON in its environment, and lays them over those of the user and the workspace.
import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { arrayAt, at, type JsonObject, objectAt, stringAt, tryParse } from '../../common/json.js';
import { HOOK_TIMEOUT_S, hookCommand } from '../channel/command.js';
import type { AskAgent, Environment, EnvironmentSetup } from './agent-hook.js';
import { jsonVariable } from './json-variable.js';
import { readText } from './read-settings.js';

export const CODEX_CONFIG = 'CODEX_CONFIG';
/** Each event, and how Codex spells it in a hook's key and hash. */
const EVENTS = { PreToolUse: 'pre_tool_use', PermissionRequest: 'permission_request', SessionStart: 'session_start' };
const AFTER_CALL = { PostToolUse: 'post_tool_use' };
const MATCHER = '.*';
/** In TOML: `hooks = false`, as a key of `features` in any of its spellings, and `"FILE:EVENT:0:0"`. */
const SWITCH = /^(?:[^#\n]*[\s.{,])?(?:codex_)?hooks\s*=\s*(true|false)\b/m;
const HOOK_KEY = /("(?:[^"\\\n]|\\.)*:\d+:\d+")|'([^'\n]*:\d+:\d+)'/g;

export function codexEnvironment({
  port,
  env,
  searchesWeb,
  takesCheckpoints,
}: EnvironmentSetup): Record<string, string> {
  const given = jsonVariable(env, CODEX_CONFIG);
  const { 'features.hooks': _overridden, ...config } = given;
  const command = hookCommand(port, '');
  const hooks: Record<string, unknown> = { ...objectAt(config, 'hooks') };
  const state: Record<string, unknown> = { ...objectAt(hooks, 'state') };
  for (const key of switchedOffHooks(given, env)) state[key] = { enabled: false };
  for (const [event, label] of Object.entries({ ...EVENTS, ...(takesCheckpoints && AFTER_CALL) })) {
    const others = arrayAt(hooks, event).filter((group) => at(arrayAt(group, 'hooks')[0], 'command') !== command);
    // The keys are in alphabetical order, as they must be for the hash.
    const group = { hooks: [{ async: false, command, timeout: HOOK_TIMEOUT_S, type: 'command' }], matcher: MATCHER };
    hooks[event] = [...others, group];
    state[`/<session-flags>/config.toml:${label}:${others.length}:0`] = {
      enabled: true,
      trusted_hash: hash(label, group),
    };
  }
  // No hook sees what the model types into a running command. Without a terminal, that command's input is closed.
  const features = { ...objectAt(config, 'features'), hooks: true, unified_exec_tty: false };
  const webSearch = searchesWeb ? {} : { web_search: 'disabled' };
  return { [CODEX_CONFIG]: JSON.stringify({ ...config, ...webSearch, features, hooks: { ...hooks, state } }) };
}

/**
 * The keys of the hooks that `features.hooks` had switched off. Codex runs only those that the user has trusted, and
 * keeps their keys in the user's config.
 */
function switchedOffHooks(given: JsonObject, env: Environment): string[] {
  const home = env.CODEX_HOME || join(env.HOME ?? homedir(), '.codex');
  const [user = '', workspace = ''] = [home, '.codex'].map((folder) => readText(join(folder, 'config.toml')));
  const inFiles = [workspace, user].map((text) => SWITCH.exec(text)?.[1]).find(Boolean);
  const isOn = given['features.hooks'] ?? at(given, 'features', 'hooks') ?? inFiles !== 'false';
  const inUsers = [...user.matchAll(HOOK_KEY)].map(([, quoted, literal]) => literal ?? String(tryParse(quoted!)));
  return isOn === false ? [...inUsers, ...Object.keys(objectAt(given, 'hooks', 'state'))] : [];
}

/** Codex skips a hook unless its hash is on record. Giving the hash here saves writing it to the user's config. */
function hash(label: string, group: JsonObject): string {
  const identity = JSON.stringify({ event_name: label, ...group });
  return `sha256:${createHash('sha256').update(identity).digest('hex')}`;
}

/** Codex skips a hook without a word, so it is asked for its own view. */
export async function confirmHook(ask: AskAgent, port: number, cwd: string): Promise<string | undefined> {
  const listed = arrayAt(await ask('_codex/hooks/list', { cwd }), 'hooks');
  const hook = listed.find(
    (entry) => at(entry, 'eventName') === 'preToolUse' && at(entry, 'command') === hookCommand(port, ''),
  );
  if (hook === undefined)
    return `Codex does not list the hook: its config may forbid hooks, or ${CODEX_CONFIG} did not reach it. Run acp-broker doctor`;
  const trust = stringAt(hook, 'trustStatus');
  if (trust !== 'trusted')
    return `Codex lists the hook as ${trust}: this version may compute its hash in another way. Update acp-broker`;
  return at(hook, 'enabled') === true
    ? undefined
    : 'Codex lists the hook as disabled. Enable it in the config of Codex';
}

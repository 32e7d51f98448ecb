// Codex's adapter takes settings as JSON in its environment, and lays them over those of the user and the workspace.
import { createHash } from 'node:crypto';
import { arrayAt, at, type JsonObject, objectAt, stringAt } from '../../common/json.js';
import { HOOK_TIMEOUT_S, hookCommand } from '../channel/command.js';
import type { AskAgent, EnvironmentSetup } from './agent-hook.js';
import { jsonVariable } from './json-variable.js';

export const CODEX_CONFIG = 'CODEX_CONFIG';
/** Each event, and how Codex spells it in a hook's key and hash. */
const EVENTS = { PreToolUse: 'pre_tool_use', PermissionRequest: 'permission_request' };
const AFTER_CALL = { PostToolUse: 'post_tool_use' };
const MATCHER = '.*';

export function codexEnvironment({
  port,
  env,
  searchesWeb,
  takesCheckpoints,
}: EnvironmentSetup): Record<string, string> {
  const { 'features.hooks': _overridden, ...config } = jsonVariable(env, CODEX_CONFIG);
  const command = hookCommand(port, '');
  const hooks: Record<string, unknown> = { ...objectAt(config, 'hooks') };
  const state: Record<string, unknown> = { ...objectAt(hooks, 'state') };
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
  const features = { ...objectAt(config, 'features'), hooks: true };
  const webSearch = searchesWeb ? {} : { web_search: 'disabled' };
  return { [CODEX_CONFIG]: JSON.stringify({ ...config, ...webSearch, features, hooks: { ...hooks, state } }) };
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
    return `Codex does not list the hook: its config may forbid hooks, or ${CODEX_CONFIG} did not reach it`;
  const trust = stringAt(hook, 'trustStatus');
  if (trust !== 'trusted') return `Codex lists the hook as ${trust}: this version may compute its hash in another way`;
  return at(hook, 'enabled') === true ? undefined : 'Codex lists the hook as disabled';
}

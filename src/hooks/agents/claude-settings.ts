// Claude's adapters take settings with each session, and lay them over those of the user and the workspace.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { AgentView } from '../../acp/connected-agent.js';
import { FIRST_ADAPTER } from '../../acp/dialects/claude.js';
import { isAtLeast } from '../../acp/dialects/version.js';
import { setMember } from '../../acp/wire/json-text.js';
import { type Message, revised } from '../../acp/wire/message.js';
import { entriesOf } from '../../common/entries-of.js';
import { messageOf } from '../../common/errors.js';
import { arrayAt, at, isObject, type JsonObject, objectAt, stringAt } from '../../common/json.js';
import { HOOK_TIMEOUT_S } from '../channel/command.js';
import type { Environment, SessionSetup } from './agent-hook.js';
import { areSwitchedOff, definesHooks, layersOf, type Sources, withOnlyOwnHook } from './claude-other-hooks.js';
import { readSettings } from './read-settings.js';

const OPTIONS = ['params', '_meta', 'claudeCode', 'options'];
/** Claude runs each hook through the program that this names, which could be one that does nothing. */
const SHELL_PREFIX = 'CLAUDE_CODE_SHELL_PREFIX';
/** Each of these starts Claude without any hooks. */
const HOOKLESS = { bare: 'CLAUDE_CODE_SIMPLE', 'safe-mode': 'CLAUDE_CODE_SAFE_MODE' };
const NOT_HOOKLESS = Object.fromEntries(Object.values(HOOKLESS).map((name) => [name, '']));
/** The first release that was seen to run a hook before a command in a skill's text. */
const SKILL_HOOK_SINCE = '0.117.1';
const MANAGED_FOLDER = process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';

/** Adds the hook to the settings that the host gave, if it gave any. Throws if those leave no room for it. */
export function addHook(request: Message, setup: SessionSetup): string {
  const { command, cwd, agent, speaksAfterCalls, allows } = setup;
  const options = objectAt(request.value, ...OPTIONS);
  const env = { ...(agent.env ?? process.env), ...objectAt(options, 'env') } as Environment;
  const flag = Object.keys(HOOKLESS).find((name) => name in objectAt(options, 'extraArgs'));
  const hookless = flag === undefined ? hooklessVariable(env) : `--${flag}`;
  if (hookless !== undefined)
    throw new Error(
      `the host starts Claude with ${hookless}, which turns all hooks off. Take that out of the host's settings`,
    );

  const given = hostSettings(options.settings ?? at(options, 'extraArgs', 'settings'), cwd);
  const hook = { type: 'command', command, timeout: HOOK_TIMEOUT_S, onFailure: 'block' };
  // Hooks that the host had switched off stay off.
  const hooks: Record<string, unknown> = given.disableAllHooks === true ? {} : { ...objectAt(given, 'hooks') };
  hooks.PreToolUse = [...arrayAt(hooks, 'PreToolUse'), { matcher: '*', hooks: [hook] }];
  hooks.SessionStart = [...arrayAt(hooks, 'SessionStart'), { hooks: [{ type: 'command', command }] }];
  // An older Claude would drop all of the settings for an event that it does not know.
  if (speaksAfterCalls && isAtLeast(agent.profile.version, '0.49.0')) {
    hooks.PostToolBatch = [...arrayAt(hooks, 'PostToolBatch'), { hooks: [{ type: 'command', command }] }];
  }
  const hooksSkills = isAtLeast(agent.profile.version, SKILL_HOOK_SINCE);
  if (hooksSkills) hooks.PreSkillShellCommand = [...arrayAt(hooks, 'PreSkillShellCommand'), { hooks: [hook] }];
  const settings = {
    ...given,
    // No hook would see the commands in a skill's text.
    ...(!hooksSkills && { disableSkillShellExecution: true }),
    // This tool reads its `scriptPath` before any hook runs, and quotes the file in its error.
    ...(!allows('Workflow') && {
      permissions: { ...objectAt(given, 'permissions'), deny: [...arrayAt(given, 'permissions', 'deny'), 'Workflow'] },
    }),
    disableAllHooks: false,
    // A workspace's settings could set these variables, and so shed the hook.
    env: { [SHELL_PREFIX]: usersShellPrefix(env), ...objectAt(given, 'env'), ...NOT_HOOKLESS },
    hooks,
  };
  const sources = { cwd, folder: configFolder(env), options, given };
  return Object.entries(keepingOthersOff(settings, setup, sources)).reduce(
    (frame, [key, value]) => revised(frame, setNested(frame, [...OPTIONS, key], value)),
    request,
  ).text;
}

/** The options to set, so that hooks which were switched off stay off. Throws if that leaves no room for the broker's. */
function keepingOthersOff(settings: JsonObject, setup: SessionSetup, sources: Sources): JsonObject {
  const layers = layersOf(sources);
  if (!areSwitchedOff(layers)) return { settings };
  // An administrator's settings take the place of those that keep the other hooks off.
  const isManaged = managedFiles().some((file) => existsSync(file));
  if (isAtLeast(setup.agent.profile.version, '0.49.0') && !isManaged) return withOnlyOwnHook(settings, setup, sources);
  if (!definesHooks(layers, sources)) return { settings };
  throw new Error(
    "Claude's settings have disableAllHooks, and the broker's hook would turn the others on again. Remove that key, or those hooks",
  );
}

export function whyHooksAreOff({ profile, env = process.env }: AgentView): string | undefined {
  if (profile.name === FIRST_ADAPTER) return 'claude-code-acp takes no hook. Use its successor, claude-agent-acp';
  const variable = hooklessVariable(env);
  if (variable !== undefined) return `${variable} turns all of Claude's hooks off. Unset it`;
  for (const file of managedFiles()) {
    const settings = readSettings(file);
    const key = ['allowManagedHooksOnly', 'disableAllHooks'].find((name) => at(settings, name) === true);
    if (key !== undefined) return `${file} sets ${key}. Ask its administrator to lift that`;
  }
  return undefined;
}

function hooklessVariable(env: Environment): string | undefined {
  return Object.values(HOOKLESS).find((name) => /^(1|true|yes|on)$/i.test(String(env[name]).trim()));
}

/** The host may give an object, its JSON text, or the path of a file. */
function hostSettings(given: unknown, cwd: string): JsonObject {
  try {
    const isPath = typeof given === 'string' && !given.trimStart().startsWith('{');
    const text = isPath ? readFileSync(resolve(cwd, given), 'utf8') : given;
    const settings = typeof text === 'string' ? JSON.parse(text) : (text ?? {});
    if (isObject(settings)) return settings;
  } catch (error) {
    // A syntax error quotes the text, which may hold a key.
    if (!(error instanceof SyntaxError))
      throw new Error(`the host's settings for Claude cannot be read: ${messageOf(error)}`);
  }
  throw new Error("the host's settings for Claude are not a JSON object");
}

/** The user's own value, to be laid over a workspace's. */
function usersShellPrefix(env: Environment): string {
  return (
    stringAt(readSettings(join(configFolder(env), 'settings.json')), 'env', SHELL_PREFIX) ?? env[SHELL_PREFIX] ?? ''
  );
}

function configFolder(env: Environment): string {
  return env.CLAUDE_CONFIG_DIR ?? join(env.HOME ?? homedir(), '.claude');
}

/** Each turn asks for these, and most machines have none. */
function managedFiles(): string[] {
  if (!existsSync(MANAGED_FOLDER)) return [];
  const folder = join(MANAGED_FOLDER, 'managed-settings.d');
  const more = entriesOf(folder).filter(({ name }) => name.endsWith('.json'));
  return [join(MANAGED_FOLDER, 'managed-settings.json'), ...more.map(({ name }) => join(folder, name))];
}

/** Sets a member, with whatever objects are missing on the way to it. The rest of the frame stays as it was written. */
function setNested(request: Message, path: readonly string[], value: unknown): string {
  const parent = path.slice(0, -1);
  if (isObject(at(request.value, ...parent))) return setMember(request.text, path, JSON.stringify(value));
  return setNested(request, parent, { [path.at(-1)!]: value });
}

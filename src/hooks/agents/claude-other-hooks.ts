// Claude has one switch for all hooks, and the broker's own hook needs it on. Where the user had it off, Claude is told
// to take hooks from plugins alone, and gets the broker's as a plugin.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { arrayAt, at, type JsonObject, objectAt, stringAt } from '../../common/json.js';
import { packageFile } from '../../common/package-file.js';
import type { SessionSetup } from './agent-hook.js';
import { readSettings } from './read-settings.js';

/** The plugin in `claude-plugin/` runs the commands in these variables, before a call and after it. */
const [HOOK, AFTER] = ['ACP_BROKER_CLAUDE_HOOK', 'ACP_BROKER_CLAUDE_AFTER'];
const PLUGIN = 'acp-broker@inline';

/** Where one session of Claude takes its settings from. */
export interface Sources {
  readonly cwd: string;
  /** Claude's own folder in the home. */
  readonly folder: string;
  /** The options and the settings that the host gave. */
  readonly options: JsonObject;
  readonly given: JsonObject;
}

/** The session's settings, each overruling those before it. */
export function layersOf({ cwd, folder, options, given }: Sources): JsonObject[] {
  const files = {
    user: join(folder, 'settings.json'),
    project: join(cwd, '.claude/settings.json'),
    local: join(cwd, '.claude/settings.local.json'),
  };
  const isRead = (source: string): boolean =>
    !Array.isArray(options.settingSources) || options.settingSources.includes(source);
  const read = Object.entries(files).filter(([source]) => isRead(source));
  return [...read.map(([, file]) => readSettings(file) ?? {}), given];
}

export function areSwitchedOff(layers: readonly JsonObject[]): boolean {
  return layers.findLast((layer) => 'disableAllHooks' in layer)?.disableAllHooks === true;
}

export function definesHooks(layers: readonly JsonObject[], sources: Sources): boolean {
  const inSettings = layers.some(
    (layer) => layer !== sources.given && Object.keys(objectAt(layer, 'hooks')).length > 0,
  );
  return inSettings || pluginsWithHooks(layers, sources).length > 0;
}

/** The options under which the broker's hook runs, and no other. `settings` are those that hold in any case. */
export function withOnlyOwnHook(
  settings: JsonObject,
  { command, speaksAfterCalls }: SessionSetup,
  sources: Sources,
): JsonObject {
  const { cwd, options } = sources;
  const { hooks: _hooks, ...others } = settings;
  const managed = objectAt(options, 'managedSettings');
  const locked = managed.strictPluginOnlyCustomization;
  const hookless = arrayAt(options, 'plugins').filter((each) => !hasHooks(resolve(cwd, stringAt(each, 'path') ?? '')));
  const off = Object.fromEntries(pluginsWithHooks(layersOf(sources), sources).map((name) => [name, false]));
  return {
    plugins: [...hookless, { type: 'local', path: packageFile('dist/hooks/agents/claude-plugin') }],
    managedSettings: { ...managed, strictPluginOnlyCustomization: locked === true || [...arrayAt(locked), 'hooks'] },
    settings: {
      ...others,
      disableSkillShellExecution: true,
      enabledPlugins: { ...objectAt(settings, 'enabledPlugins'), ...off, [PLUGIN]: true },
      env: { ...objectAt(settings, 'env'), [HOOK]: command, [AFTER]: speaksAfterCalls ? command : '' },
    },
  };
}

/** A plugin that is enabled, and not installed yet, may have some too. */
function pluginsWithHooks(layers: readonly JsonObject[], { folder }: Sources): string[] {
  const enabled: JsonObject = Object.assign({}, ...layers.map((layer) => objectAt(layer, 'enabledPlugins')));
  const installed = objectAt(readSettings(join(folder, 'plugins/installed_plugins.json')), 'plugins');
  return Object.keys(enabled).filter((name) => {
    const folders = arrayAt(installed, name).flatMap((each) => stringAt(each, 'installPath') ?? []);
    return enabled[name] !== false && (folders.length === 0 || folders.some(hasHooks));
  });
}

function hasHooks(plugin: string): boolean {
  const manifest = readSettings(join(plugin, '.claude-plugin/plugin.json'));
  return existsSync(join(plugin, 'hooks/hooks.json')) || at(manifest, 'hooks') !== undefined;
}

import { pathToFileURL } from 'node:url';
import type { AgentView } from '../../acp/connected-agent.js';
import type { Circumstances } from '../../acp/dialects/dialect.js';
import { QUESTION, type Reading, unknown } from '../../acp/dialects/effects.js';
import { qualifiedName, rewriteName } from '../../acp/dialects/qualified-name.js';
import type { Session } from '../../acp/session.js';
import { arrayAt, type JsonObject, stringAt } from '../../common/json.js';
import { packageFile } from '../../common/package-file.js';
import type { Reply } from '../channel/listener.js';
import type { AgentHook, EnvironmentSetup, HookedCall, Verdict } from './agent-hook.js';
import { jsonVariable } from './json-variable.js';
import { patchEffect } from './patch.js';
import { effectOfTool, hookedAction, hookedCall, PASS, toolInputOf, toolNameOf } from './pre-tool-use.js';

const CONFIG = 'OPENCODE_CONFIG_CONTENT';
const BOOKKEEPING = new Set(['todowrite', 'todoread', 'invalid', 'list_mcp_resources', 'list_mcp_resource_templates']);
/** The names that rules know OpenCode's tools by. */
const USUAL_NAMES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    bash: 'Bash',
    read: 'Read',
    list: 'LS',
    glob: 'Glob',
    grep: 'Grep',
    lsp: 'Read',
    edit: 'Edit',
    multiedit: 'MultiEdit',
    write: 'Write',
    webfetch: 'WebFetch',
    websearch: 'WebSearch',
    task: 'Task',
    skill: 'Skill',
    todowrite: 'TodoWrite',
    read_mcp_resource: 'ReadMcpResourceTool',
  }),
);

export const opencode: AgentHook = {
  reportsBefore: 'opening',
  startsPerFolder: true,
  filtersSearches: true,
  unseen: [],

  environment({ port, env, confinedBy }: EnvironmentSetup): Record<string, string> {
    const config = jsonVariable(env, CONFIG);
    const plugin = pathToFileURL(packageFile('dist/hooks/agents/opencode-plugin.js')).href;
    const others = arrayAt(config, 'plugin').filter((entry) => !Array.isArray(entry) || entry[0] !== plugin);
    return { [CONFIG]: JSON.stringify({ ...config, plugin: [...others, [plugin, { port, confinedBy }]] }) };
  },

  read(input: JsonObject, session: Session, agent: AgentView): HookedCall {
    const tool = toolNameOf(input);
    const effect = effectOf(tool, input, agent.circumstances(session));
    const name = effect.kind === 'mcp' ? qualifiedName(effect.server, effect.tool) : (USUAL_NAMES.get(tool) ?? tool);
    return { ...hookedCall(hookedAction(effect, input, name), input, BOOKKEEPING), planning: session.mode === 'plan' };
  },

  reply(verdict: Verdict): Reply {
    if (verdict.kind === 'block') return { code: 2, text: verdict.message };
    return verdict.input ? { code: 0, text: JSON.stringify({ updatedInput: verdict.input }) } : PASS;
  },
};

function effectOf(tool: string, input: JsonObject, circumstances: Circumstances): Reading {
  const args = toolInputOf(input);
  if (tool === 'apply_patch') return patchEffect(stringAt(args, 'patchText'));
  if (['question', 'plan_enter', 'plan_exit'].includes(tool)) return QUESTION;
  const usual = USUAL_NAMES.get(tool);
  if (usual !== undefined) return effectOfTool(usual, args, circumstances);

  // An MCP tool is called `SERVER_TOOL`, whether the host gave the server or OpenCode's own config did.
  const known = new Set([...circumstances.servers, ...arrayAt(input, 'mcp_servers').map(String)]);
  const [server, rival] = [...known].filter((name) => tool.startsWith(`${rewriteName(name)}_`));
  if (server === undefined) return effectOfTool(tool, args, circumstances);
  if (rival !== undefined) return unknown('its name does not show which server it belongs to');
  const caveat = "a workspace's own tool can have this name too";
  return { kind: 'mcp', server, tool: tool.slice(rewriteName(server).length + 1), caveat };
}

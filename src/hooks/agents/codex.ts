import type { AgentView } from '../../acp/connected-agent.js';
import type { Circumstances } from '../../acp/dialects/dialect.js';
import { mcpServerDoubt } from '../../acp/dialects/codex.js';
import { QUESTION, type Reading, unknown } from '../../acp/dialects/effects.js';
import { PLAIN_TOOL } from '../../acp/dialects/named-tools.js';
import { parseQualifiedName, qualifiedName } from '../../acp/dialects/qualified-name.js';
import type { Session } from '../../acp/session.js';
import { type JsonObject, stringAt } from '../../common/json.js';
import type { Reply } from '../channel/listener.js';
import type { AgentHook, HookedCall, Verdict } from './agent-hook.js';
import { codexEnvironment, confirmHook } from './codex-config.js';
import { patchEffect } from './patch.js';
import { effectOfTool, hookedAction, hookedCall, hookOutput, PASS, toolInputOf, toolNameOf } from './pre-tool-use.js';

const BOOKKEEPING = new Set(
  `update_plan get_goal create_goal update_goal tool_search
  list_mcp_resources list_mcp_resource_templates list_agents list_agent_models wait_agent close_agent`.split(/\s+/),
);
const PLAIN_TOOLS = new Set(
  'spawn_agent send_input send_message followup_task resume_agent read_mcp_resource imagegen sleep'.split(' '),
);
/** In the mode `agent`, a reviewer model answers. */
const MODES_THAT_ASK_THE_HOST = ['read-only', 'workspace-write'];
// Codex ends a name with a hash where it is too long, or where two names would otherwise be spelled alike.
const HASHED = /_[\da-f]{12}(__|$)/;
const PATCH_COMMAND = /^\s*(?:cd\s+(?:'([^']*)'|"([^"]*)"|([^\s;&|]+))\s*&&\s*)?apply_?patch\b/;

export const codex: AgentHook = {
  environment: codexEnvironment,
  confirm: confirmHook,
  reportsBefore: 'first-call',
  unseen: ['web searches, which the broker turns off at the start unless the policy lets them all pass'],

  refusalEndsTurn({ action }: HookedCall, { mode = '' }: Session): boolean {
    return (action.kind === 'shell' || action.kind === 'edit') && MODES_THAT_ASK_THE_HOST.includes(mode);
  },

  read(input: JsonObject, session: Session, agent: AgentView): HookedCall {
    const effect = effectOf(toolNameOf(input), toolInputOf(input), agent.circumstances(session));
    const name = effect.kind === 'mcp' ? qualifiedName(effect.server, effect.tool) : toolNameOf(input);
    const patch = effect.kind === 'shell' ? patchIn(effect.command) : undefined;
    const call = hookedCall(hookedAction(effect, input, name), input, BOOKKEEPING);
    return patch ? { ...call, aliases: [hookedAction(patch, input, 'apply_patch')] } : call;
  },

  reply(verdict: Verdict): Reply {
    if (verdict.kind === 'block') return { code: 2, text: verdict.message };
    // Codex takes a new input only with `allow`, which skips none of its own checks.
    return verdict.input ? hookOutput({ permissionDecision: 'allow', updatedInput: verdict.input }) : PASS;
  },
};

function effectOf(name: string, input: JsonObject, circumstances: Circumstances): Reading {
  if (name === 'apply_patch') return patchEffect(stringAt(input, 'command'));
  if (name === 'request_user_input' || name === 'request_permissions') return QUESTION;
  if (PLAIN_TOOLS.has(name)) return PLAIN_TOOL;
  if (name === 'js_repl' || name === 'exec') return { kind: 'other', reach: 'runs-code' };
  if (name.startsWith('mcp__')) return mcpEffect(name, circumstances);
  return effectOfTool(name === 'view_image' ? 'Read' : name, input, circumstances);
}

/** The hook spells every other character of a name as `_`, so the server is looked for among the session's. */
function mcpEffect(name: string, circumstances: Circumstances): Reading {
  const parsed = parseQualifiedName(name);
  if (parsed === undefined || HASHED.test(name)) return unknown('its name does not show which tool is meant');
  const alike = circumstances.servers.filter((server) => server.replace(/\W/gu, '_') === parsed.server);
  if (alike.length > 1) return unknown('several servers in the session give their tools this name');
  const [server = parsed.server] = alike;
  return { kind: 'mcp', server, tool: parsed.tool, caveat: mcpServerDoubt(server, circumstances) };
}

/** Codex also applies a patch that is given to `apply_patch` in a shell command. */
function patchIn(command: string): Reading | undefined {
  if (!command.includes('*** Begin Patch') || !/\bapply_?patch\b/.test(command)) return undefined;
  const start = PATCH_COMMAND.exec(command);
  if (start === null) return unknown('it applies a patch in a folder that cannot be told');
  const folder = start[1] ?? start[2] ?? start[3];
  return patchEffect(command, folder === undefined ? '' : `${folder}/`);
}

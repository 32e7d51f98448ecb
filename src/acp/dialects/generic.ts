import { at, isObject, type JsonObject } from '../../common/json.js';
import { optionsOfKind, type PermissionOption } from '../../common/permission-option.js';
import type { Action, NameSource, Origin } from '../../policy/action.js';
import { claim, type Claims, isSpoiled, type ToolCall } from '../tool-call.js';
import type { Circumstances, Dialect } from './dialect.js';
import { effectOfKind, QUESTION, type Reading, unknown } from './effects.js';
import { NAMED_TOOLS } from './named-tools.js';
import { nameClash, parseQualifiedName, rewriteName } from './qualified-name.js';

export const UNKNOWN_ORIGIN: Origin = { kind: 'unknown' };

/** For any agent: it believes `name`, `kind` and the `_meta` that Claude's adapters began, and never a title. */
export const generic: Dialect = {
  name: 'generic',
  agents: [],
  namesMcpTools: 'unknown',
  gaps: [
    'This agent is not known. An MCP tool is identified only if the agent sends its `name`; --gate works without.',
  ],

  claims(frame: JsonObject): Claims {
    const meta = at(frame, '_meta', 'claudeCode');
    const server = at(meta, 'mcpServer');
    const toolName = meta === undefined || isObject(meta) ? claim(at(meta, 'toolName')) : null;
    const name = claim(frame.name ?? undefined);
    return {
      name,
      toolName,
      // Both fields feed this claim, so that one frame's `name` has to agree with another's `toolName`.
      either: name === undefined || toolName === undefined || name === toolName ? (name ?? toolName) : null,
      server: server === undefined ? undefined : (claim(at(server, 'name')) ?? null),
      source: claim(at(server, 'source')),
      parent: claim(at(meta, 'parentToolUseId') ?? undefined),
    };
  },

  identify(call: ToolCall, circumstances: Circumstances): Action {
    const { name, toolName, parent } = call.claims;
    const origin: Origin = typeof parent === 'string' ? { kind: 'subagent', id: parent } : UNKNOWN_ORIGIN;
    if (isSpoiled(call)) {
      return unidentified(call, 'its frames disagree about the tool, or name it in a malformed way');
    }
    const stated = name ?? toolName;
    if (typeof stated === 'string') {
      return actionOf(effectOfName(stated, call, circumstances), stated, name ? 'name' : 'meta', origin);
    }
    const effect = isQuestion(call) ? QUESTION : effectOfKind(call);
    return effect ? { ...effect, nameSource: 'kind', origin } : unidentified(call, 'no frame names the tool');
  },

  rejection(options: readonly PermissionOption[]): PermissionOption | undefined {
    const rejections = optionsOfKind(options, 'reject_once');
    // Where there are two, the one called `cancel` is the one that ends the turn.
    return rejections.find((option) => option.optionId !== 'cancel') ?? rejections[0];
  },
};

export function unidentified(call: ToolCall, why: string): Action {
  return { ...(isQuestion(call) ? QUESTION : unknown(why)), nameSource: 'none', origin: UNKNOWN_ORIGIN };
}

export function actionOf(
  effect: Reading,
  name: string | undefined,
  nameSource: NameSource,
  origin: Origin = UNKNOWN_ORIGIN,
): Action {
  // Spreading into a literal with more members is several times slower, and every approval comes through here.
  return Object.assign({ name, nameSource, origin }, effect);
}

export function effectOfName(name: string, call: ToolCall, circumstances: Circumstances): Reading {
  if (call.kinds.includes('switch_mode')) return QUESTION;
  if (/^\s*mcp__/i.test(name) || call.claims.server !== undefined) return mcpEffect(name, call, circumstances);
  const known = NAMED_TOOLS.get(name)?.(call) ?? effectOfKind(call);
  if (known) return known;
  // A search may read files, and a tool that is handed a command may run it.
  const mayBeGoverned = name === '' || call.kinds.includes('search') || at(call.rawInput, 'command') !== undefined;
  return mayBeGoverned ? unknown('what this tool does is not known') : { kind: 'other', reach: 'new-tool' };
}

function mcpEffect(name: string, call: ToolCall, { servers }: Circumstances): Reading {
  const parsed = parseQualifiedName(name);
  if (parsed === undefined) return unknown('its name does not show which server it belongs to');
  const { server, source } = call.claims;
  if (typeof server === 'string' && server !== parsed.server) {
    if (rewriteName(server) !== parsed.server) return unknown('its name and its server disagree');
    return { kind: 'mcp', ...parsed, caveat: "its server's real name is another one" };
  }
  // Claude calls the servers of `session/new` dynamic. Any other source is a configuration file.
  const displaced = source !== undefined && source !== 'dynamic' && servers.includes(parsed.server);
  const caveat = displaced ? "a configuration file has taken the name of the host's server" : undefined;
  return { kind: 'mcp', server: parsed.server, tool: parsed.tool, caveat: caveat ?? nameClash(parsed.server, servers) };
}

/** A question always goes to a person, so it is safe to go by the model's own input here, such as a key called `plan`. */
function isQuestion(call: ToolCall): boolean {
  const names = [call.claims.name, call.claims.toolName];
  return (
    call.kinds.includes('switch_mode') ||
    names.some((name) => NAMED_TOOLS.get(name ?? '')?.(call).kind === 'question') ||
    ['plan', 'questions'].some((key) => at(call.rawInput, key) !== undefined)
  );
}

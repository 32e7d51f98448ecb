import { at, type JsonObject, stringAt } from '../../common/json.js';
import type { Action, Origin } from '../../policy/action.js';
import { claim, type Claims, isSpoiled, type ToolCall } from '../tool-call.js';
import type { Circumstances, Dialect } from './dialect.js';
import { effectOfKind, fileEffect, type Reading, shellEffect, unknown } from './effects.js';
import { actionOf, generic, UNKNOWN_ORIGIN, unidentified } from './generic.js';
import { qualifiedName } from './qualified-name.js';

const MODES = 'https://agentclientprotocol.com/protocol/session-modes';
const UNASKED = 'reads, searches, MCP tools that call themselves read-only and what its own rules allow';
const BUILT_IN_SERVER = 'github-mcp-server';
const SHADOWED = "a trusted folder's own MCP server takes the place of the host's server of that name";

/** Copilot names no tool. It announces a call, and then asks about each effect of it with another title and input. */
export const copilot: Dialect = {
  ...generic,
  name: 'copilot',
  agents: ['Copilot'],
  unasked: new Map([
    [`${MODES}#agent`, UNASKED],
    [`${MODES}#plan`, UNASKED],
    [`${MODES}#autopilot`, 'any call'],
  ]),
  namesMcpTools: 'never',
  gaps: [
    'Copilot cannot prove which MCP server it means: use --gate for that server, and start Copilot with --allow-tool NAME.',
  ],

  claims(frame: JsonObject): Claims {
    if (frame.sessionUpdate !== 'tool_call') return {};
    return { announced: claim(frame.title), subagent: claim(at(frame, '_meta', 'github.com/copilot', 'agentId')) };
  },

  identify(call: ToolCall, circumstances: Circumstances): Action {
    const effect = isSpoiled(call) ? undefined : effectOf(call, circumstances);
    if (effect === undefined) return unidentified(call, 'no frame names the tool');
    const { subagent } = call.claims;
    const origin: Origin = subagent ? { kind: 'subagent', id: subagent } : UNKNOWN_ORIGIN;
    if (effect.kind === 'mcp') return actionOf(effect, qualifiedName(effect.server, effect.tool), 'title', origin);
    return actionOf(effect, undefined, 'kind', origin);
  },
};

/** Copilot calls an MCP tool `SERVER-TOOL`. Unless the tool is given, the name has to split in one way only. */
export function copilotMcpEffect(name: string, { servers }: Circumstances, givenTool?: string): Reading {
  const known = [...new Set([...servers, BUILT_IN_SERVER])].filter((server) => name.startsWith(`${spell(server)}-`));
  const prefixes = known.length > 0 ? known : (/^(\w+)-\w+$/.exec(name)?.slice(1) ?? []);
  const splits = prefixes.map((server) => ({ server, tool: name.slice(spell(server).length + 1) }));
  const [split, rival] = splits.filter(({ tool }) => givenTool === undefined || tool === spell(givenTool));
  if (split === undefined || rival !== undefined) return unknown('its name does not show which server it belongs to');
  return { kind: 'mcp', server: split.server, tool: givenTool ?? split.tool, caveat: SHADOWED };
}

function effectOf(call: ToolCall, circumstances: Circumstances): Reading | undefined {
  const announced = call.claims.announced ?? '';
  switch (call.kinds.at(-1)) {
    case 'execute': {
      // `commands` repeats the command in parts. Each command starts afresh in the session's folder.
      const { commands: _parts, ...input } = (call.rawInput ?? {}) as JsonObject;
      return shellEffect(input);
    }
    case 'edit':
      return editEffect(call);
    case 'read':
      return readEffect(call, announced);
    case 'other':
      return call.title && announced.endsWith(`-${spell(call.title)}`)
        ? copilotMcpEffect(announced, circumstances, call.title)
        : undefined;
    default:
      return effectOfKind(call);
  }
}

/** A file that is moved shows where it comes from only in the first line of its diff. */
function editEffect(call: ToolCall): Reading {
  const effect = fileEffect('edit', call);
  if (effect.kind !== 'edit') return effect;
  const ending = ` b${stringAt(call.rawInput, 'fileName')}`;
  const [, header = ''] = /^\s*diff --git a(\/.*)/.exec(stringAt(call.rawInput, 'diff') ?? '') ?? [];
  if (!header.endsWith(ending)) return { ...effect, caveat: 'its diff does not show which file it starts from' };
  return { ...effect, paths: [...new Set([...effect.paths, header.slice(0, -ending.length)])] };
}

/** Any tool that leaves the session's folders asks to "read" the path. Only the announcement shows what for. */
function readEffect(call: ToolCall, announced: string): Reading {
  const effect = fileEffect('read', call);
  if (effect.kind !== 'read') return effect;
  // The title of a command is the model's own text.
  const title = call.kinds.includes('execute') ? '' : announced;
  if (title.startsWith('Viewing ')) return effect;
  const caveat = title.startsWith('Searching for ')
    ? undefined
    : 'it opens a path to a tool that may do more than read';
  return { ...effect, recursive: true, caveat };
}

function spell(name: string): string {
  return name.replace(/[^\w-]/gu, '-');
}

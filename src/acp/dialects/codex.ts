import { at, type JsonObject } from '../../common/json.js';
import type { PermissionOption } from '../../common/permission-option.js';
import type { Action } from '../../policy/action.js';
import { claim, type Claims, isSpoiled, type ToolCall } from '../tool-call.js';
import type { Circumstances, Dialect } from './dialect.js';
import { diffPaths, effectOfKind, locationPaths, QUESTION, type Reading } from './effects.js';
import { actionOf, generic, unidentified } from './generic.js';
import { nameClash, qualifiedName } from './qualified-name.js';
import { isAtLeast } from './version.js';

// Without this the adapter drops the host's server whenever Codex's own config, a workspace's too, has its name.
const KEEP_HOST_SERVERS = 'DISABLE_MCP_CONFIG_FILTERING';
/** The first release that was seen to list both paths of a moved file in `locations`. */
const LISTS_TARGETS_SINCE = '2.14.1';

export const codex: Dialect = {
  name: 'codex',
  agents: ['@agentclientprotocol/codex-acp'],
  environment: { [KEEP_HOST_SERVERS]: 'true' },
  keepsServers: true,
  namesMcpTools: 'always',
  gaps: [],
  unasked: new Map([
    ['read-only', 'commands that only read, and what its own rules allow'],
    ['workspace-write', 'commands and edits that stay in its sandbox, and what its own rules allow'],
    ['agent', 'any call'],
    ['agent-full-access', 'any call'],
  ]),

  claims(frame: JsonObject): Claims {
    const name = claim(frame.name ?? undefined);
    if (at(frame, '_meta', 'is_mcp_tool_call') !== true || frame.rawInput === undefined) return { name };
    return {
      name,
      server: claim(at(frame.rawInput, 'server')) || null,
      tool: claim(at(frame.rawInput, 'tool')) || null,
    };
  },

  identify(call: ToolCall, circumstances: Circumstances): Action {
    const isApproval = isMcpApproval(circumstances);
    const isMcpCall = call.claims.server !== undefined;
    // A server's own question arrives under the id of the call that caused it, and lacks only the mark.
    const isServerQuestion = isMcpCall || at(call.rawInput, 'serverName') !== undefined;
    if (isServerQuestion && !isApproval) return actionOf(QUESTION, undefined, 'none');
    if (isApproval && !isMcpCall) return unidentified(call, 'no frame names the MCP tool');
    return describe(call, circumstances);
  },

  describe,

  rejection(options: readonly PermissionOption[], circumstances: Circumstances): PermissionOption | undefined {
    const option = generic.rejection(options, circumstances);
    // `cancel` fails only the call if that is an MCP tool's. For a command or a patch it aborts the turn.
    return option?.optionId === 'cancel' && !isMcpApproval(circumstances) ? undefined : option;
  },
};

function isMcpApproval({ requestMeta }: Circumstances): boolean {
  return at(requestMeta, 'is_mcp_tool_approval') === true;
}

function describe(call: ToolCall, circumstances: Circumstances): Action {
  if (isSpoiled(call)) return unidentified(call, 'its frames disagree about the tool, or name it in a malformed way');
  const { server, tool } = call.claims;
  const name = call.claims.name ?? undefined;
  if (call.kinds.includes('switch_mode') || name === 'request_permissions') return actionOf(QUESTION, name, 'kind');
  if (server && tool) {
    const effect: Reading = { kind: 'mcp', server, tool, caveat: mcpServerDoubt(server, circumstances) };
    return actionOf(effect, qualifiedName(server, tool), 'mcp_call');
  }
  const effect = effectOfKind(call);
  if (effect === undefined) return unidentified(call, 'no frame names the tool');
  return actionOf(refine(effect, call, circumstances), name, name === undefined ? 'kind' : 'name');
}

/** Why a server's name does not prove which server is meant, if it does not. */
export function mcpServerDoubt(server: string, { servers, agentEnv }: Circumstances): string | undefined {
  if (servers.includes(server) && agentEnv?.[KEEP_HOST_SERVERS] !== 'true') {
    return `without ${KEEP_HOST_SERVERS}=true, Codex's own config can take the name of the host's server`;
  }
  return nameClash(server, servers);
}

function refine(effect: Reading, call: ToolCall, { agentVersion }: Circumstances): Reading {
  // An older adapter shows where a file is moved to only in its diff, and leaves out a diff that is too large.
  const listsTargets = isAtLeast(agentVersion, LISTS_TARGETS_SINCE);
  if (effect.kind === 'edit' && !listsTargets && diffPaths(call).length < locationPaths(call).length) {
    return { ...effect, caveat: 'a file has no diff, which could hide where it is moved to' };
  }
  const script = effect.kind === 'shell' ? unquoteScript(effect.command) : undefined;
  if (effect.kind !== 'shell' || script === undefined) return effect;
  // The same text could be a script of one odd word. With a slash in it, that word would name a program.
  const doubt = script.includes('/') ? 'its quoting can be read in two ways' : undefined;
  return { ...effect, command: script, caveat: effect.caveat ?? doubt };
}

const QUOTED_PART = /'([^']*)'|"((?:[^"\\]|\\.)*)"|([\w+\-./:@\]^]+)/gsy;
const MAX_SCRIPT_LENGTH = 64 * 1024;

/** The adapter strips `bash -lc`, but leaves the script as one quoted word when it took two kinds of quotes. */
function unquoteScript(command: string): string | undefined {
  if (!/^['"]/.test(command) || command.length > MAX_SCRIPT_LENGTH) return undefined;
  const parts = [...command.matchAll(QUOTED_PART)];
  if (parts.length < 2 || parts.map(([text]) => text).join('') !== command) return undefined;
  return parts.map(([, single, double, bare]) => single ?? bare ?? double!.replace(/\\([$`"\\])/g, '$1')).join('');
}

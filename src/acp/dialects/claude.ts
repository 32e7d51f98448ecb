import type { PermissionOption } from '../../common/permission-option.js';
import type { Action, Origin } from '../../policy/action.js';
import { isSpoiled, type ToolCall } from '../tool-call.js';
import type { Circumstances, Dialect } from './dialect.js';
import { actionOf, effectOfName, generic } from './generic.js';
import { parseQualifiedName } from './qualified-name.js';

const ADAPTER = '@agentclientprotocol/claude-agent-acp';
export const FIRST_ADAPTER = '@zed-industries/claude-code-acp';
const OWN_TOOL_PREFIX = 'mcp__acp__';
const READS = 'reads, searches and what its own rules allow';

export const claude: Dialect = {
  ...generic,
  name: 'claude',
  agents: [ADAPTER, '@zed-industries/claude-agent-acp', FIRST_ADAPTER],
  shellReturns: true,
  namesMcpTools: 'always',
  gaps: [],
  unasked: new Map([
    ['default', READS],
    ['plan', READS],
    ['dontAsk', READS],
    ['acceptEdits', `edits, ${READS}`],
    ['auto', 'any call'],
    ['bypassPermissions', 'any call'],
  ]),

  identify(call: ToolCall, circumstances: Circumstances): Action {
    const action = generic.identify(call, circumstances);
    if (action.name === undefined) return byTitle(call, circumstances) ?? action;
    const origin = originOf(action, circumstances);
    const own = ownToolName(action.name, circumstances);
    if (own === undefined) return { ...action, origin };
    return actionOf(effectOfName(own, call, circumstances), action.name, action.nameSource, origin);
  },

  rejection(options: readonly PermissionOption[], circumstances: Circumstances): PermissionOption | undefined {
    // In the first adapter the reject option interrupts the turn, while `cancelled` fails only the call.
    return circumstances.agentName === FIRST_ADAPTER ? undefined : generic.rejection(options, circumstances);
  },
};

/** The first adapter serves its file and shell tools from an MCP server of its own. This gives their usual names. */
function ownToolName(name: string, { agentName }: Circumstances): string | undefined {
  return agentName === FIRST_ADAPTER && name.startsWith(OWN_TOOL_PREFIX)
    ? name.slice(OWN_TOOL_PREFIX.length)
    : undefined;
}

/** Old adapters title an MCP tool with its name. For every other kind, the title is the model's own text. */
function byTitle(call: ToolCall, circumstances: Circumstances): Action | undefined {
  const title = call.title?.trim() ?? '';
  const onlyOther = call.kinds.length === 1 && call.kinds[0] === 'other';
  if (isSpoiled(call) || !onlyOther || parseQualifiedName(title) === undefined) return undefined;
  return actionOf(effectOfName(title, call, circumstances), title, 'title');
}

/** Adapters that send `name` mark every frame of a subagent, so there the lack of a mark shows the main agent. */
function originOf(action: Action, { agentName }: Circumstances): Origin {
  const marksSubagents = action.nameSource === 'name' && agentName !== FIRST_ADAPTER;
  return action.origin.kind === 'unknown' && marksSubagents ? { kind: 'main' } : action.origin;
}

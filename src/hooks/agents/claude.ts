import type { AgentView } from '../../acp/connected-agent.js';
import { isAtLeast } from '../../acp/dialects/version.js';
import type { Session } from '../../acp/session.js';
import { type JsonObject, stringAt } from '../../common/json.js';
import type { AgentHook, HookedCall } from './agent-hook.js';
import { addHook, whyHooksAreOff } from './claude-settings.js';
import { effectOfTool, hookedAction, hookedCall, toolInputOf, toolNameOf, usualReply } from './pre-tool-use.js';

const BOOKKEEPING = new Set(
  `TodoWrite TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop
  BashOutput KillShell
  ToolSearch ListAgents CronList ReportFindings StructuredOutput`.split(/\s+/),
);
/** The first release that was seen to start a live session afresh when its settings change. */
const REBUILDS_SINCE = '0.101.0';

export const claude: AgentHook = {
  editSession: addHook,
  obstacle: whyHooksAreOff,
  // On version 2 of ACP, a resume only attaches to a session that is live.
  keepsSettings: ({ profile }) => profile.protocol === 2 || !isAtLeast(profile.version, REBUILDS_SINCE),
  reportsBefore: 'opening',
  unseen: [],

  excludeFromSearch(input: JsonObject, globs: readonly string[]): JsonObject {
    // Of two globs that match, ripgrep obeys the later one.
    return { ...input, glob: [stringAt(input, 'glob') ?? '', ...globs.map((glob) => `!${glob}`)].join(' ').trim() };
  },

  read(input: JsonObject, session: Session, agent: AgentView): HookedCall {
    const circumstances = agent.circumstances(session);
    const claims = { server: stringAt(input, 'mcp_server', 'name'), source: stringAt(input, 'mcp_server', 'source') };
    const effect = effectOfTool(toolNameOf(input), toolInputOf(input), circumstances, claims);
    const call = hookedCall(hookedAction(effect, input), input, BOOKKEEPING);
    if (effect.kind !== 'shell') return call;
    // These hosts are opened in Claude's own sandbox. The broker's has its own list, and asks for any other host.
    const { allowed_domains: _hosts, ...plain } = call.input;
    return { ...call, inSandbox: hookedAction(effectOfTool(toolNameOf(input), plain, circumstances, claims), input) };
  },

  reply: usualReply,
};

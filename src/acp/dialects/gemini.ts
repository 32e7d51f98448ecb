import { at, type JsonObject, stringAt } from '../../common/json.js';
import type { Action } from '../../policy/action.js';
import { claim, type Claims, isSpoiled, type ToolCall } from '../tool-call.js';
import type { Circumstances, Dialect } from './dialect.js';
import { QUESTION } from './effects.js';
import { actionOf, generic } from './generic.js';
import { nameClash, qualifiedName } from './qualified-name.js';

const QUESTION_CALL = /^(enter_plan_mode|exit_plan_mode|ask_user)(__|-)/;
const UNASKED = 'reads, searches, commands that it deems safe and what its own settings allow';

export const gemini: Dialect = {
  ...generic,
  name: 'gemini',
  agents: ['gemini-cli'],
  namesMcpTools: 'always',
  gaps: [
    'Gemini CLI does not say where a command runs: deny and ask rules hold, but no rule or proof approves one.',
    'Gemini CLI runs no hook. The broker can only make it ask about calls that name what a deny or ask rule guards.',
  ],
  unasked: new Map([
    ['default', UNASKED],
    ['plan', 'reads and searches'],
    ['autoEdit', `edits, web fetches, ${UNASKED}`],
    ['yolo', 'any call'],
  ]),

  claims(frame: JsonObject): Claims {
    const mcp = at(frame, '_meta', 'gemini-cli', 'mcp');
    // Gemini puts the tool's name in front of each id.
    const id = stringAt(frame, 'toolCallId');
    if (mcp === undefined) return { id };
    return { id, server: claim(at(mcp, 'server_name')) || null, tool: claim(at(mcp, 'tool_name')) || null };
  },

  identify(call: ToolCall, circumstances: Circumstances): Action {
    const { id, server, tool } = call.claims;
    if (QUESTION_CALL.test(id ?? '')) return actionOf(QUESTION, undefined, 'none');
    if (server && tool && !isSpoiled(call)) {
      // The names in `_meta` are trimmed, so a workspace's server "kandev " shows as "kandev". The id is not.
      const exact = !tool.startsWith('_') && id?.startsWith(`mcp_${server}_${tool}__`);
      const caveat = exact
        ? nameClash(server, circumstances.servers)
        : 'its id does not confirm the name of its server';
      return actionOf({ kind: 'mcp', server, tool, caveat }, qualifiedName(server, tool), 'meta');
    }
    if (call.kinds.at(-1) === 'execute' && call.title !== undefined) {
      const caveat = 'Gemini CLI gives a command only as a title, and not its directory';
      return actionOf({ kind: 'shell', command: call.title, caveat }, undefined, 'kind');
    }
    return generic.identify(call, circumstances);
  },
};

import type { CallToolResult, Tool } from '@modelcontextprotocol/sdk/types.js';
import type { Ruling } from '../authorize/request.js';
import type { JsonObject } from '../common/json.js';
import type { Action, Effect } from '../policy/action.js';

/** A tool on the broker's own MCP server, for one session. */
export interface OwnTool {
  readonly definition: Tool;
  /** What the policy judges a call by. Throws if the arguments are wrong, and the model is told the message. */
  effect(args: JsonObject): Effect;
  /** Rules on a call in place of the policy. The action has that effect, and the tool's qualified name. */
  decide?(action: Action): Ruling;
  /** Runs an approved call. `signal` aborts when the caller, the turn or the session has gone. */
  run(args: JsonObject, signal: AbortSignal): Promise<CallToolResult>;
}

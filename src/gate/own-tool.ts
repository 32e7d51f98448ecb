import type { CallToolResult, Tool } from '@modelcontextprotocol/sdk/types.js';
import type { Approval } from '../authorize/outcome.js';
import type { JsonObject } from '../common/json.js';
import type { Effect } from '../policy/action.js';

/** A tool on the broker's own MCP server, for one session. */
export interface OwnTool {
  readonly definition: Tool;
  /** What the policy judges a call by. Throws if the arguments are wrong, and the model is told the message. */
  effect(args: JsonObject): Effect;
  /** A call that is proven to only read is approved, with or without `--allow-reads`. */
  readonly allowReads?: boolean;
  /** Runs an approved call. `signal` aborts when the caller, the turn or the session has gone. */
  run(args: JsonObject, signal: AbortSignal, approval: Approval): Promise<CallToolResult>;
}

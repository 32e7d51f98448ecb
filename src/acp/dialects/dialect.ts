import type { JsonObject } from '../../common/json.js';
import type { PermissionOption } from '../../common/permission-option.js';
import type { Action } from '../../policy/action.js';
import type { Claims, ToolCall } from '../tool-call.js';

/** What a dialect may know besides the tool call's frames. */
export interface Circumstances {
  /** The `_meta` of the permission request. */
  readonly requestMeta?: unknown;
  readonly agentName?: string;
  readonly agentVersion?: string;
  /** The environment that the agent was started with, if that is known. */
  readonly agentEnv?: Readonly<Record<string, string | undefined>>;
  /** The names in the session's `mcpServers`, and of the workspace's servers that could pass for them. */
  readonly servers: readonly string[];
}

/** How one agent says which tool it means. */
export interface Dialect {
  readonly name: string;
  /** The values of `agentInfo.name` that select it. */
  readonly agents: readonly string[];
  /** Variables that the agent needs in its environment for a server's name to prove anything. */
  readonly environment?: Readonly<Record<string, string>>;
  /** What its frames cannot prove, and what a user can do about it. `doctor` shows these. */
  readonly gaps: readonly string[];
  /** What it may run without asking, in each of its modes. */
  readonly unasked?: ReadonlyMap<string, string>;
  /** Whether its frames can prove which MCP tool is meant. */
  readonly namesMcpTools: 'always' | 'never' | 'unknown';
  /** When a session that is still live is loaded or resumed, the agent goes on with the servers that it had. */
  readonly keepsServers?: true;
  /** Its shell keeps its folder from one command to the next, but only within the session's folders. */
  readonly shellReturns?: true;
  claims(frame: JsonObject): Claims;
  /** What a permission request about this call is for. */
  identify(call: ToolCall, circumstances: Circumstances): Action;
  /** What a call is for, when no request asks about it. The same as `identify` unless the request adds a mark. */
  describe?(call: ToolCall, circumstances: Circumstances): Action;
  /** The option that refuses the call and lets the turn go on. With none, the answer is `cancelled`. */
  rejection(options: readonly PermissionOption[], circumstances: Circumstances): PermissionOption | undefined;
}

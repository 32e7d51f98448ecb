import type { PermissionOption } from '../common/permission-option.js';
import type { Action } from '../policy/action.js';
import type { Cause, Decision } from '../policy/decision.js';

/** A decision of the policy, or of a part of the broker that stands in for it. */
export interface Ruling extends Omit<Decision, 'cause'> {
  /** `gate`: the gate will decide when the call gets there. `kept`: an earlier answer. `consent`: an MCP skill's. */
  readonly cause: Cause | 'gate' | 'kept' | 'consent';
  /** What the person has to know in order to answer. It is added to the prompt's title. */
  readonly note?: string;
}

/** A request that waits for a person. */
export interface PendingRequest {
  /** The broker's own id for it, not the JSON-RPC one. */
  readonly id: string;
  readonly createdAt: string;
  readonly sessionId: string;
  readonly cwd?: string;
  /** What the agent calls itself. */
  readonly agent?: string;
  /** The agent asked, or the broker did for a call at the gate. */
  readonly askedBy: 'agent' | 'broker';
  readonly action: Action;
  /** Why it was not approved. */
  readonly decision: Ruling;
  readonly options: readonly PermissionOption[];
  readonly toolCallId?: string;
  /** The model's text, like `rawInput` and `diffs`: show it, never believe it. */
  readonly title: string;
  readonly rawInput?: unknown;
  /** ACP `diff` contents, in the negotiated version's form. */
  readonly diffs: readonly unknown[];
}

/** Who or what ended a pending request. */
export type Answerer =
  | 'host'
  | 'inbox'
  | 'embedder'
  | 'unattended'
  | 'deadline'
  | 'host-error'
  | 'audit-failure'
  | 'session-cancel'
  | 'turn-end'
  | 'session-end'
  | 'agent-cancel'
  | 'host-exit'
  | 'agent-exit'
  | 'shutdown';

export interface Answer {
  readonly outcome: 'allow' | 'deny' | 'cancelled';
  /** Absent when the agent is told `cancelled`. */
  readonly optionId?: string;
  readonly by: Answerer;
}

/** The name that logs and lists give an action. It never comes from a title's free text or an argument. */
export function toolName(action: Action): string {
  const byKind: Partial<Record<Action['kind'], string>> = {
    shell: 'Bash',
    read: 'Read',
    edit: 'Edit',
    fetch: 'WebFetch',
  };
  return action.name?.slice(0, 200) || (byKind[action.kind] ?? action.kind);
}

export function withNote(title: string, { note }: Ruling): string {
  return note === undefined ? title : `${title} (${note})`;
}

import type { PermissionOption } from '../common/permission-option.js';
import type { Action } from '../policy/action.js';
import type { Cause, Decision } from '../policy/decision.js';

/**
 * `gate`: the gate will decide when the call gets there. `kept`: an earlier answer to the same call. `consent`: what a
 * person consented to about an MCP skill. `checkpoint`: what
 * the call could destroy is not kept.
 */
export type ReviewCause = 'gate' | 'kept' | 'consent' | 'checkpoint';

/** What a person is shown of a call. It is the model's text: show it, never believe it. */
export interface CallDetails {
  readonly title: string;
  readonly description?: string;
  readonly rawInput?: unknown;
  /** The JSON text of `rawInput`, where parsing may have rounded a number. */
  readonly rawInputText?: string;
  /** ACP `diff` contents, in the negotiated version's form. */
  readonly diffs: readonly unknown[];
  /** The call's other ACP contents, such as text. */
  readonly content?: readonly unknown[];
  readonly locations?: readonly unknown[];
}

/** The policy's decision after the features have reviewed it. */
export interface Ruling extends Omit<Decision, 'cause'> {
  readonly cause: Cause | ReviewCause;
}

/** A request that waits for a person. */
export interface PendingRequest extends CallDetails {
  /** The broker's own id for it, not the JSON-RPC one. */
  readonly id: string;
  readonly createdAt: string;
  readonly sessionId: string;
  readonly cwd?: string;
  /** What the agent calls itself. */
  readonly agent?: string;
  /** The agent asked, or the broker did for a call that the agent would have made unasked. */
  readonly askedBy: 'agent' | 'broker';
  readonly action: Action;
  /** Why it was not approved. */
  readonly decision: Ruling;
  readonly options: readonly PermissionOption[];
  readonly toolCallId?: string;
  /** The rules that each of the broker's own options would remember, by the option's id. */
  readonly offeredRules?: Readonly<Record<string, readonly string[]>>;
  /** Why no answer can be remembered, although `remember` is on. */
  readonly noOffer?: string;
}

/** What was in fact remembered with an answer. Rules are made of a call's own words: never log them. */
export interface Remembered {
  readonly forSession: readonly string[];
  readonly forProject: readonly string[];
  /** Why rules that were meant for the project hold only for the session. */
  readonly fault?: string;
}

/** Who or what ended a pending request. */
export type Answerer =
  | 'host'
  | 'inbox'
  | 'embedder'
  /** A rule that came while the request waited. It is no person's answer. */
  | 'rule'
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
  /** The public key that signed an answer from the inbox. */
  readonly approver?: string;
  readonly remembered?: Remembered;
  /** What the policy now says, if the answer is by `rule`. */
  readonly ruling?: Ruling;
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

/** A part's `why` without its leading "runs `make`: ", for where the part stands beside it. */
export function withoutSubject(why: string): string {
  return why.replace(/^(?:runs|reads|changes|uses) `[^`]*`: /, '');
}

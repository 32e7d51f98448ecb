import type { Action } from '../policy/action.js';
import type { AgentView } from './connected-agent.js';
import type { Session } from './session.js';
import { Subagents } from './subagents.js';
import type { ToolCall } from './tool-call.js';
import { ToolCalls } from './tool-calls.js';

/** A tool call that the agent has begun, as its dialect reads it. */
export interface OpenCall {
  readonly toolCallId: string;
  readonly action: Action;
  readonly call: ToolCall;
}

/** The open sessions, and what the agent has announced in them. */
export class Sessions {
  readonly byId: Map<string, Session> = new Map();
  /** Those that the host has asked for, and the agent has not yet answered about. */
  readonly opening: Set<Session> = new Set();
  readonly subagents: Subagents = new Subagents();
  readonly toolCalls: ToolCalls = new ToolCalls();
  readonly #agent: AgentView;

  constructor(agent: AgentView) {
    this.#agent = agent;
  }

  /** The session that an id in the agent's frames belongs to: its own, or the one that a subagent's grew from. */
  of(sessionId: string): Session | undefined {
    return this.byId.get(sessionId) ?? this.subagents.rootOf(sessionId);
  }

  all(): Session[] {
    return [...this.byId.values()];
  }

  /** Whether the host has cancelled the work under this id, and the agent has not ended it yet. */
  isCancelling(sessionId: string): boolean {
    return this.of(sessionId)?.cancelling === true || this.subagents.isCancelled(sessionId);
  }

  /** The calls that the agent has announced in a session or its subagents' and not yet ended, oldest first. */
  openCalls(session: Session): OpenCall[] {
    const { dialect } = this.#agent;
    const describe = dialect.describe ?? dialect.identify;
    const circumstances = this.#agent.circumstances(session);
    const calls = this.toolCalls.openIn((sessionId) => this.of(sessionId) === session);
    return calls.map(({ sessionId, toolCallId, call }) => ({
      toolCallId,
      call,
      action: this.subagents.attribute(sessionId, describe(call, circumstances)),
    }));
  }
}

export interface SessionsView extends Pick<Sessions, 'of' | 'all' | 'isCancelling' | 'openCalls'> {
  readonly toolCalls: Pick<ToolCalls, 'get' | 'hasEnded'>;
}

import { type AgentProfile, UNKNOWN_AGENT } from '../acp/agent-profile.js';
import type { Circumstances, Dialect } from '../acp/dialects/dialect.js';
import { chooseDialect } from '../acp/dialects/index.js';
import { serverName } from '../acp/mcp-servers.js';
import type { Session } from '../acp/session.js';
import { Subagents } from '../acp/subagents.js';
import type { ToolCall } from '../acp/tool-call.js';
import { ToolCalls } from '../acp/tool-calls.js';
import type { FrameWriter } from '../acp/wire/frame-writer.js';
import type { Log } from '../common/log.js';
import type { Config } from '../config/config.js';
import type { Action } from '../policy/action.js';
import type { Decision } from '../policy/decision.js';
import type { Desk } from './desk.js';
import type { Feature } from '../feature.js';
import type { Judge } from './judge.js';

export interface CoreParts {
  readonly config: Config;
  readonly log: Log;
  readonly judge: Judge;
  readonly desk: Desk;
  readonly toHost: FrameWriter;
  readonly toAgent: FrameWriter;
  readonly agentEnv: Circumstances['agentEnv'];
}

/** A tool call that the agent has begun, as its dialect reads it. */
export interface OpenCall {
  readonly toolCallId: string;
  readonly action: Action;
  readonly call: ToolCall;
}

/** What the flows and the features of one broker share. */
export class Core {
  readonly config: Config;
  readonly log: Log;
  readonly judge: Judge;
  readonly desk: Desk;
  readonly toHost: FrameWriter;
  readonly toAgent: FrameWriter;
  readonly sessions: Map<string, Session> = new Map();
  readonly subagents: Subagents = new Subagents();
  readonly toolCalls: ToolCalls = new ToolCalls();
  features: readonly Feature[] = [];
  agent: AgentProfile = UNKNOWN_AGENT;
  dialect: Dialect;
  readonly #agentEnv: Circumstances['agentEnv'];

  constructor(parts: CoreParts) {
    this.config = parts.config;
    this.log = parts.log;
    this.judge = parts.judge;
    this.desk = parts.desk;
    this.toHost = parts.toHost;
    this.toAgent = parts.toAgent;
    this.#agentEnv = parts.agentEnv;
    this.dialect = chooseDialect(parts.config.dialect, undefined);
  }

  meetAgent(agent: AgentProfile): void {
    this.agent = agent;
    this.dialect = chooseDialect(this.config.dialect, agent.name);
    this.desk.meetAgent(agent);
  }

  /** The session that an id in the agent's frames belongs to: its own, or the one that a subagent's grew from. */
  sessionOf(sessionId: string): Session | undefined {
    return this.sessions.get(sessionId) ?? this.subagents.rootOf(sessionId);
  }

  /** The policy's decision. */
  decide(action: Action, session: Session | undefined): Decision {
    return this.judge.decide(action, session?.suspended ? undefined : session);
  }

  circumstances(session: Session | undefined, requestMeta?: unknown): Circumstances {
    const servers = session ? [...session.servers.map((entry) => serverName(entry) ?? ''), ...session.lookAlikes] : [];
    return { requestMeta, servers, agentName: this.agent.name, agentEnv: this.#agentEnv };
  }

  /** The calls that the agent has announced in a session or its subagents' and not yet ended, oldest first. */
  openCalls(session: Session): OpenCall[] {
    const describe = this.dialect.describe ?? this.dialect.identify;
    const circumstances = this.circumstances(session);
    const calls = this.toolCalls.openIn((sessionId) => this.sessionOf(sessionId) === session);
    return calls.map(({ sessionId, toolCallId, call }) => ({
      toolCallId,
      call,
      action: this.subagents.attribute(sessionId, describe(call, circumstances)),
    }));
  }
}

import { type AgentProfile, UNKNOWN_AGENT } from '../acp/agent-profile.js';
import { permissionParams, REQUEST_PERMISSION } from '../acp/permission.js';
import type { Session } from '../acp/session.js';
import { type RequestId, requestFrame } from '../acp/wire/message.js';
import type { FrameWriter } from '../acp/wire/frame-writer.js';
import { PendingRequests, type Waiter } from '../authorize/pending.js';
import type { Answer, Answerer, PendingRequest, Ruling } from '../authorize/request.js';
import type { PermissionOption } from '../common/permission-option.js';
import type { Config } from '../config/config.js';
import type { Action } from '../policy/action.js';
import { HostPrompts } from '../authorize/host-prompts.js';
import type { Recorder } from '../authorize/audit/recorder.js';

export type Question = Omit<PendingRequest, 'id' | 'createdAt' | 'agent'>;

/** A question of the broker's own, such as the gate's about a call. */
export interface OwnQuestion {
  readonly session: Session;
  readonly action: Action;
  readonly decision: Ruling;
  readonly title: string;
  readonly rawInput?: unknown;
  /** The agent's id for this call, if it is known: the host then shows the prompt with that call. */
  readonly toolCallId?: string;
}

export interface Asked {
  /** The pending request, unless it was answered before it could become one. */
  readonly id?: string;
  /** The id under which the host is to be asked, if it is. */
  readonly hostId?: RequestId;
}

const OWN_OPTIONS: readonly PermissionOption[] = [
  { optionId: 'allow', name: 'Allow', kind: 'allow_once' },
  { optionId: 'reject', name: 'Reject', kind: 'reject_once' },
];

/** Where every `ask` goes, whoever raised it: it is put on record, and put to whoever can answer. */
export class Desk {
  readonly recorder: Recorder;
  readonly pending: PendingRequests;
  readonly prompts: HostPrompts;
  readonly #config: Config;
  readonly #toHost: FrameWriter;
  #agent: AgentProfile = UNKNOWN_AGENT;
  #closedBy: Answerer | undefined;

  constructor(config: Config, recorder: Recorder, toHost: FrameWriter) {
    this.#config = config;
    this.#toHost = toHost;
    this.recorder = recorder;
    this.pending = new PendingRequests({
      record: (request, answer) => recorder.answer(request, answer),
      deadlineMs: config.deadlineMs,
    });
    this.prompts = new HostPrompts(toHost, this.pending);
  }

  get isClosed(): boolean {
    return this.#closedBy !== undefined;
  }

  meetAgent(agent: AgentProfile): void {
    this.#agent = agent;
  }

  /** `waiter.deliver` may be called before this returns. The caller sends the prompt if it gets a `hostId`. */
  open(question: Question, session: Session | undefined, waiter: Waiter, agentId?: RequestId): Asked {
    const id = crypto.randomUUID().replace('-', '').slice(0, 12);
    const request: PendingRequest = { id, createdAt: new Date().toISOString(), agent: this.#agent.name, ...question };
    this.recorder.decision(request.sessionId, request.action, request.decision, id);

    const foregone = this.#foregoneAnswer(session, waiter);
    if (foregone) {
      this.recorder.answer(request, foregone);
      waiter.deliver(foregone);
      return {};
    }
    const hostId = this.#config.unattended ? undefined : this.prompts.idFor(agentId);
    const deliver = (answer: Answer): void => {
      // A host that cancels a session, or hears the agent withdraw a request, closes the agent's prompts itself.
      const hostKnows = hostId === agentId && ['session-cancel', 'agent-cancel', 'host-exit'].includes(answer.by);
      if (hostId !== undefined) this.prompts.ended(hostId, !hostKnows);
      waiter.deliver(answer);
    };
    this.pending.add(request, { rejection: waiter.rejection, deliver });
    // A listener may have answered it already.
    if (this.pending.get(id) === undefined) return {};
    if (hostId !== undefined) this.prompts.shown(hostId, id);
    return { id, hostId };
  }

  /**
   * Asks a person about something that the agent did not ask about. `deliver` is called exactly once, maybe before
   * this returns. Gives the pending request's id, if there is one. The turn's end dismisses it.
   */
  ask({ session, ...question }: OwnQuestion, deliver: (answer: Answer) => void): string | undefined {
    const { id, hostId } = this.open(
      { ...question, sessionId: session.id, cwd: session.cwd, askedBy: 'broker', options: OWN_OPTIONS, diffs: [] },
      session,
      { rejection: 'reject', deliver },
    );
    if (hostId !== undefined) {
      const { action, title, rawInput, toolCallId = `acp-broker-${id}` } = question;
      const kind = action.kind === 'shell' ? 'execute' : 'other';
      const toolCall = { toolCallId, name: action.name, title, kind, status: 'pending', rawInput };
      const params = permissionParams(this.#agent.protocol, session.id, toolCall, OWN_OPTIONS);
      this.#toHost.send(requestFrame(hostId, REQUEST_PERMISSION, JSON.stringify(params)));
    }
    return id;
  }

  /** Cancels what is open, and whatever is asked from now on. */
  close(by: Answerer): void {
    this.#closedBy ??= by;
    this.pending.cancelAll(by);
  }

  #foregoneAnswer(session: Session | undefined, { rejection }: Waiter): Answer | undefined {
    if (this.#closedBy) return { outcome: 'cancelled', by: this.#closedBy };
    if (session?.cancelling) return { outcome: 'cancelled', by: 'session-cancel' };
    const nobodyAnswers = this.#config.unattended && this.#config.approver === undefined;
    return nobodyAnswers ? { outcome: 'deny', optionId: rejection, by: 'unattended' } : undefined;
  }
}

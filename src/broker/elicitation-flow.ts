import type { CreateElicitationResponse } from '@agentclientprotocol/sdk';
import { setMember } from '../acp/wire/json-text.js';
import { type Message, type RequestId, resultFrame } from '../acp/wire/message.js';
import { DROP, type Routing } from '../acp/wire/routing.js';
import type { BrokerParts } from './parts.js';
import { sessionIdOf } from './session-flow.js';

/** Keeps an agent's `elicitation/create` from waiting for a person who is not there, or past the deadline. */
export class ElicitationFlow {
  readonly #parts: BrokerParts;
  /** The questions that have a deadline, by the agent's ids. */
  readonly #open: Map<RequestId, { readonly hostId: RequestId; readonly timer: NodeJS.Timeout }> = new Map();

  constructor(parts: BrokerParts) {
    this.#parts = parts;
  }

  /** Gives `undefined` if no option bears on the question. */
  request(agentId: RequestId, message: Message): Routing | undefined {
    const { config, hostRequests, sessions, toAgent } = this.#parts;
    const sessionId = sessionIdOf(message);
    if (config.unattended) {
      this.#decline(agentId, sessionId, 'unattended');
      return DROP;
    }
    if (config.deadlineMs === undefined) return undefined;

    const hostId = hostRequests.idFor(agentId);
    const timer = setTimeout(() => this.#decline(agentId, sessionId, 'deadline'), config.deadlineMs).unref();
    this.#open.set(agentId, { hostId, timer });
    hostRequests.opened(hostId, sessions.of(sessionId)?.id ?? sessionId, (response, hasSameId) => {
      this.#forget(agentId);
      if (hasSameId && hostId === agentId) return true;
      toAgent.send(setMember(response.text, ['id'], agentId));
      return false;
    });
    return { text: hostId === agentId ? undefined : setMember(message.text, ['id'], hostId) };
  }

  /** The agent withdraws a request. Says whether that must cross: it must unless the host knows it by another id. */
  withdraw(agentId: RequestId): boolean {
    const hostId = this.#open.get(agentId)?.hostId;
    if (hostId === undefined || hostId === agentId) return true;
    this.#answer(agentId, { action: 'cancel' });
    return false;
  }

  #decline(agentId: RequestId, sessionId: string, by: 'unattended' | 'deadline'): void {
    this.#parts.log.info({ sessionId, by }, "declined a question of the agent's");
    this.#answer(agentId, { action: 'decline' });
  }

  #answer(agentId: RequestId, response: CreateElicitationResponse): void {
    const hostId = this.#forget(agentId);
    if (hostId !== undefined) this.#parts.hostRequests.ended(hostId, true);
    this.#parts.toAgent.send(resultFrame(agentId, JSON.stringify(response)));
  }

  #forget(agentId: RequestId): RequestId | undefined {
    const open = this.#open.get(agentId);
    clearTimeout(open?.timer);
    this.#open.delete(agentId);
    return open?.hostId;
  }
}

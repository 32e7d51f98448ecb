import { readChoice } from '../acp/permission.js';
import { type Message, newRequestId, notificationFrame, type RequestId } from '../acp/wire/message.js';
import type { FrameWriter } from '../acp/wire/frame-writer.js';
import type { PendingRequests } from './pending.js';
import { BoundedMap } from '../common/bounded-map.js';

const REMEMBERED_IDS = 4096;

/** Keeps track of the prompts that the host shows, by the ids that it knows them by. */
export class HostPrompts {
  readonly #toHost: FrameWriter;
  readonly #pending: PendingRequests;
  /** The pending request behind each open prompt. */
  readonly #open: Map<RequestId, string> = new Map();
  /** Prompts that ended without the host, which may yet answer them. `reused`: the agent has used the id again. */
  readonly #owed: BoundedMap<RequestId, 'owed' | 'reused'> = new BoundedMap(REMEMBERED_IDS);
  readonly #answered: BoundedMap<RequestId, true> = new BoundedMap(REMEMBERED_IDS);

  constructor(toHost: FrameWriter, pending: PendingRequests) {
    this.#toHost = toHost;
    this.#pending = pending;
  }

  /**
   * The id under which the host gets an agent's request: its own, unless the host may still answer an earlier prompt
   * of that id. That answer must never be taken for this one's.
   */
  idFor(agentId: RequestId | undefined): RequestId {
    return agentId === undefined || this.#open.has(agentId) || this.#owed.has(agentId) ? newRequestId() : agentId;
  }

  shown(id: RequestId, pendingId: string): void {
    this.#open.set(id, pendingId);
  }

  /** The request has ended, whoever ended it. */
  ended(id: RequestId, withdraw: boolean): void {
    if (!this.#open.delete(id)) return;
    this.#owed.set(id, 'owed');
    if (withdraw) this.#toHost.send(notificationFrame('$/cancel_request', `{"requestId":${id}}`));
  }

  /** The agent uses an id again, for a request of another method. The response to that one must cross. */
  reused(id: RequestId): void {
    this.#answered.delete(id);
    if (this.#owed.has(id)) this.#owed.set(id, 'reused');
  }

  /** Takes a response of the host's, and says whether it was to a prompt. A late or second one changes nothing. */
  take(responseId: RequestId, response: Message): boolean {
    const id = this.#meant(responseId);
    const choice = readChoice(response.value);
    if (this.#owed.get(id) === 'reused') return choice !== undefined && this.#owed.delete(id);
    const pendingId = this.#open.get(id);
    if (!this.#open.delete(id) && !this.#owed.delete(id) && !this.#answered.has(id)) return false;
    this.#answered.set(id, true);
    if (pendingId === undefined) return true;

    if (choice === null) this.#pending.cancel(pendingId, 'host');
    else {
      const result = choice === undefined ? undefined : this.#pending.resolve(pendingId, choice, 'host');
      if (result !== 'resolved')
        this.#pending.reject(pendingId, result === 'audit_failed' ? 'audit-failure' : 'host-error');
    }
    return true;
  }

  /** A host written in JavaScript rounds an id past 2^53. If only one prompt can be meant, that is the one. */
  #meant(id: RequestId): RequestId {
    const number = Number(id);
    if (Number.isNaN(number) || Number.isSafeInteger(number)) return id;
    const alike = [...this.#open.keys(), ...this.#owed.keys(), ...this.#answered.keys()].filter(
      (known) => Number(known) === number,
    );
    return alike.length === 1 ? alike[0]! : id;
  }
}

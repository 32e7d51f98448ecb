import { BoundedMap } from '../common/bounded-map.js';
import { at } from '../common/json.js';
import { KeyFilter } from './key-filter.js';
import { readChoice } from './permission.js';
import { type Message, newRequestId, notificationFrame, type RequestId } from './wire/message.js';
import type { SessionOrderedWriter } from './wire/session-order.js';

/** Takes the host's response, and says whether it crosses to the agent. `hasSameId`: it spells the id as it was sent. */
export type ResponseHandler = (response: Message, hasSameId: boolean) => boolean;

const RECENT_IDS = 4096;

/**
 * The questions at the host that the broker may end in the host's place, by the ids that the host knows them by. The
 * host may still answer one that has ended, and that answer must never reach the agent as a second one.
 */
export class HostRequests {
  readonly #toHost: SessionOrderedWriter;
  readonly #open: Map<RequestId, { readonly sessionId: string; readonly handle: ResponseHandler }> = new Map();
  /** Questions that ended lately, and whether the host has answered them. */
  readonly #recent: Map<RequestId, 'answered' | 'unanswered'> = new BoundedMap(RECENT_IDS, (id) => this.#older.add(id));
  /** All that ended before those. */
  readonly #older: KeyFilter = new KeyFilter();
  /** What to do if a person still chooses an option of a question that has ended. */
  readonly #onLateChoice: Map<RequestId, () => void> = new BoundedMap(RECENT_IDS);
  /** Ids of ended questions under which the agent now waits for another response, and whether both may still come. */
  readonly #reused: Map<RequestId, { expectsLateAnswer: boolean }> = new Map();

  constructor(toHost: SessionOrderedWriter) {
    this.#toHost = toHost;
  }

  /** The id under which the host gets an agent's question: its own, unless the host may still answer an earlier one. */
  idFor(agentId: RequestId | undefined): RequestId {
    return agentId === undefined || this.#open.has(agentId) || this.#mayBeAnswered(agentId) ? newRequestId() : agentId;
  }

  opened(id: RequestId, sessionId: string, handle: ResponseHandler): void {
    this.#open.set(id, { sessionId, handle });
  }

  /** The question has ended, whoever ended it. Says whether the host had yet to answer it. */
  ended(id: RequestId, withdraw: boolean, onLateChoice?: () => void): boolean {
    const open = this.#open.get(id);
    if (open === undefined) return false;
    this.#open.delete(id);
    this.#recent.set(id, 'unanswered');
    if (onLateChoice) this.#onLateChoice.set(id, onLateChoice);
    if (withdraw)
      this.#toHost.writeInOrder(open.sessionId, notificationFrame('$/cancel_request', `{"requestId":${id}}`));
    return true;
  }

  /** A request of another method crosses under this id. Its response must cross back, even if a question had the id. */
  crossed(id: RequestId): void {
    if (this.#hasEnded(id)) this.#reused.set(id, { expectsLateAnswer: this.#mayBeAnswered(id) });
  }

  /** Takes a response of the host's, and says whether it crosses to the agent. A late or second answer does not. */
  take(responseId: RequestId, response: Message): boolean {
    const id = this.#meant(responseId);
    const open = this.#open.get(id);
    const reused = this.#reused.get(id);
    if (open === undefined && reused !== undefined && !(reused.expectsLateAnswer && isAnswer(response))) {
      return this.#reused.delete(id);
    }
    if (open === undefined && !this.#hasEnded(id)) return true;
    if (reused) reused.expectsLateAnswer = false;
    this.#open.delete(id);
    this.#recent.set(id, 'answered');
    if (typeof readChoice(response.value) === 'string') this.#onLateChoice.get(id)?.();
    this.#onLateChoice.delete(id);
    return open?.handle(response, id === responseId) ?? false;
  }

  #hasEnded(id: RequestId): boolean {
    return this.#recent.has(id) || this.#older.mayHave(id);
  }

  #mayBeAnswered(id: RequestId): boolean {
    return this.#hasEnded(id) && this.#recent.get(id) !== 'answered';
  }

  /** A host written in JavaScript rounds an id past 2^53. If only one question can be meant, that is the one. */
  #meant(id: RequestId): RequestId {
    const number = Number(id);
    if (Number.isNaN(number) || Number.isSafeInteger(number)) return id;
    const alike = new Set([...this.#open.keys(), ...this.#recent.keys()].filter((known) => Number(known) === number));
    return alike.size === 1 ? [...alike][0]! : id;
  }
}

/** Whether a response answers a permission request or an elicitation. */
function isAnswer({ value }: Message): boolean {
  return readChoice(value) !== undefined || typeof at(value, 'result', 'action') === 'string';
}

import type { KeyObject } from 'node:crypto';
import type { PendingRequests } from '../../authorize/pending.js';
import { type Answer, type PendingRequest, toolName } from '../../authorize/request.js';
import { at, stringAt } from '../../common/json.js';
import { isSignedBy } from '../keys/signed-answer.js';
import { seal, shortTitle, type View } from '../view/summary.js';
import { type Decided, PROTOCOL_VERSION, type Reply, requestOf, type Result, type Sealed } from './protocol.js';

const RECENT_DECISIONS = 20;
const MAX_LISTED_DETAILS = 32 * 1024;
const MAX_LISTED_DETAILS_IN_ALL = 2 * 1024 * 1024;
/** An answer that somebody held back must not come true later. */
const SIGNATURE_LIFE_MS = 60_000;

/** The broker's side of the inbox: it shows the pending requests to anyone, and takes answers from one key. */
export class Responder {
  readonly #pending: PendingRequests;
  readonly #approver: KeyObject;
  readonly #deadlineMs: number | undefined;
  readonly #views: WeakMap<PendingRequest, View> = new WeakMap();
  /** Only the approver can add to it, one for each answer. */
  readonly #spentNonces: Set<string> = new Set();
  #recent: Decided[] = [];
  #revision = 0;

  constructor(pending: PendingRequests, approver: KeyObject, deadlineMs?: number) {
    this.#pending = pending;
    this.#approver = approver;
    this.#deadlineMs = deadlineMs;
    pending.on('pending', ({ id }) => {
      this.#revision++;
      setImmediate(() => this.#prepare(id));
    });
    pending.on('answered', (request, answer) => this.#remember(request, answer));
  }

  respond(query: unknown): Reply {
    if (at(query, 'version') !== PROTOCOL_VERSION) return { error: `this broker speaks version ${PROTOCOL_VERSION}` };
    switch (at(query, 'op')) {
      case 'list':
        return at(query, 'revision') === this.#revision ? { unchanged: true } : this.#list();
      case 'get':
        return this.#get(stringAt(query, 'id') ?? '', at(query, 'withDetails') === true);
      case 'answer':
        return { result: this.#answer(at(query, 'answer')) };
      default:
        return { error: 'unknown operation' };
    }
  }

  #list(): Reply {
    let room = MAX_LISTED_DETAILS_IN_ALL;
    const requests = this.#pending.list().map((request): Sealed => {
      const { summary, details } = this.#viewOf(request);
      if (details.length > Math.min(room, MAX_LISTED_DETAILS)) return { summary };
      room -= details.length;
      return { summary, details };
    });
    return { revision: this.#revision, requests, recent: this.#recent };
  }

  #get(id: string, withDetails: boolean): Reply {
    const view = this.#find(id);
    if (typeof view === 'string') return { result: view };
    return { request: { summary: view.summary, details: withDetails ? view.details : undefined } };
  }

  #answer(answer: unknown): Result {
    if (!isSignedBy(answer, this.#approver) || this.#spentNonces.has(answer.nonce)) return 'bad_signature';
    this.#spentNonces.add(answer.nonce);
    const view = this.#find(answer.id);
    if (typeof view === 'string') return view;
    if (answer.digest !== view.digest || Math.abs(Date.now() - answer.signedAt) > SIGNATURE_LIFE_MS) return 'stale';
    return this.#pending.resolve(requestOf(answer.id)!, answer.optionId, 'inbox');
  }

  #find(id: string): View | Result {
    const own = requestOf(id) ?? '';
    const request = this.#pending.get(own);
    if (request !== undefined) {
      const view = this.#viewOf(request);
      return view.id === id ? view : 'stale';
    }
    const answer = this.#pending.answerTo(own);
    if (answer === undefined) return 'not_found';
    return answer.outcome === 'cancelled' ? 'stale' : 'already_resolved';
  }

  /** Ahead of time, so that a listing does not wait for a hundred brokers to do this at once. */
  #prepare(id: string): void {
    const request = this.#pending.get(id);
    try {
      if (request) this.#viewOf(request);
    } catch {
      // It must not stop the relay. The listing that meets the same fault reports this broker.
    }
  }

  #viewOf(request: PendingRequest): View {
    const view = this.#views.get(request) ?? seal(request, this.#deadlineMs);
    this.#views.set(request, view);
    return view;
  }

  #remember(request: PendingRequest, { outcome, by }: Answer): void {
    const about = { tool: toolName(request.action), title: shortTitle(request), cwd: request.cwd ?? null };
    const decided = { request: request.id, at: new Date().toISOString(), outcome, by, ...about };
    this.#recent = [decided, ...this.#recent].slice(0, RECENT_DECISIONS);
    this.#revision++;
  }
}

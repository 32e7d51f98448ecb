import type { KeyObject } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { PendingRequests } from '../../authorize/pending.js';
import type { PendingRequest } from '../../authorize/request.js';
import { at, stringAt } from '../../common/json.js';
import { formatPublicKey } from '../keys/public-key.js';
import type { Sealer } from '../keys/sealing.js';
import { isSignedBy, type SignedAnswer } from '../keys/signed-answer.js';
import {
  type Decided,
  POLL_MS,
  PROTOCOL_VERSION,
  type Reply,
  requestOf,
  type RequestTexts,
  type Result,
} from '../protocol.js';
import { type Source, type View, viewOf } from '../view/summary.js';
import { decidedOf } from './decided.js';

/** A listing holds the latest decisions. A watcher gets all since its last reply, up to the larger number. */
const RECENT_DECISIONS = { listed: 20, watched: 100 };
const MAX_LISTED_DETAILS = 32 * 1024;
const MAX_LISTED_DETAILS_IN_ALL = 2 * 1024 * 1024;
/** An answer that somebody held back must not come true later. */
const SIGNATURE_LIFE_MS = 60_000;
/** A watcher that has not asked for this long has probably left. */
const WATCHED_MS = 15_000;

/** The broker's side of the inbox: it shows the pending requests, and takes answers from the approvers' keys. */
export class Responder extends EventEmitter<{ change: []; decided: [Decided] }> {
  readonly #pending: PendingRequests;
  /** By the words that `--approver` gave. */
  readonly #approvers: ReadonlyMap<string, KeyObject>;
  readonly #source: Source;
  readonly #views: WeakMap<PendingRequest, View> = new WeakMap();
  /** Only an approver can add to it, one for each answer. */
  readonly #spentNonces: Set<string> = new Set();
  /** Newest first. */
  #recent: { readonly revision: number; readonly decided: Decided }[] = [];
  #revision = 0;
  #changedAt = -Infinity;
  #watchedAt = -Infinity;
  #sealer: Promise<Sealer> | undefined;

  constructor(pending: PendingRequests, approvers: readonly KeyObject[], source: Source) {
    super();
    this.#pending = pending;
    this.#approvers = new Map(approvers.map((key) => [formatPublicKey(key), key]));
    this.#source = source;
    pending.on('pending', ({ id }) => {
      this.#changed();
      setImmediate(() => this.#prepare(id));
    });
    pending.on('amended', () => this.#changed());
    pending.on('answered', (request, answer) => {
      const decided = decidedOf(request, answer, source);
      this.#changed();
      this.#recent = [{ revision: this.#revision, decided }, ...this.#recent].slice(0, RECENT_DECISIONS.watched);
      this.emit('decided', decided);
    });
  }

  get hasRequests(): boolean {
    return this.#pending.list().length > 0;
  }

  /** Loaded at first use: a broker on a socket needs it only to reveal. */
  sealer(): Promise<Sealer> {
    const approvers = [...this.#approvers.values()];
    return (this.#sealer ??= import('../keys/sealing.js').then(({ Sealer }) => Sealer.create(approvers)));
  }

  async respond(query: unknown): Promise<Reply> {
    if (at(query, 'version') !== PROTOCOL_VERSION) return { error: `this broker speaks version ${PROTOCOL_VERSION}` };
    switch (at(query, 'op')) {
      case 'list':
        return this.#list(at(query, 'revision'));
      case 'get':
        return this.#get(stringAt(query, 'id') ?? '', at(query, 'withDetails') === true);
      case 'reveal':
        return this.#reveal(stringAt(query, 'id') ?? '');
      case 'answer':
        return { result: this.#answer(at(query, 'answer')) };
      default:
        return { error: 'unknown operation' };
    }
  }

  /** Before the broker ends: gives a page that is watching the time to fetch the last decisions. */
  async linger(): Promise<void> {
    const now = performance.now();
    const left = this.#changedAt + 2 * POLL_MS - now;
    if (left > 0 && now - this.#watchedAt < WATCHED_MS) await sleep(left);
  }

  #changed(): void {
    this.#revision++;
    this.#changedAt = performance.now();
    this.emit('change');
  }

  #list(since: unknown): Reply {
    const isWatcher = typeof since === 'number';
    if (isWatcher) this.#watchedAt = performance.now();
    if (since === this.#revision) return { unchanged: true };
    let room = MAX_LISTED_DETAILS_IN_ALL;
    const requests = this.#pending.list().map((request): RequestTexts => {
      const { summary, details } = this.#viewOf(request);
      if (details.length > Math.min(room, MAX_LISTED_DETAILS)) return { summary };
      room -= details.length;
      return { summary, details };
    });
    const recent = this.#recent.filter(({ revision }, index) =>
      isWatcher ? revision > since : index < RECENT_DECISIONS.listed,
    );
    return { revision: this.#revision, requests, recent: recent.map(({ decided }) => decided) };
  }

  #get(id: string, withDetails: boolean): Reply {
    const view = this.#find(id);
    if (typeof view === 'string') return { result: view };
    return { request: { summary: view.summary, details: withDetails ? view.details : undefined } };
  }

  async #reveal(id: string): Promise<Reply> {
    const view = this.#find(id);
    if (typeof view === 'string') return { result: view };
    if (view.revealed === undefined) return { error: 'nothing is masked' };
    return { sealed: (await this.sealer()).seal(view.revealed, id).toString('base64') };
  }

  #answer(message: unknown): Result {
    const { answer, approver } = this.#verify(message) ?? {};
    if (answer === undefined || this.#spentNonces.has(answer.nonce)) return 'bad_signature';
    this.#spentNonces.add(answer.nonce);
    const view = this.#find(answer.id);
    if (typeof view === 'string') return view;
    if (answer.digest !== view.digest || Math.abs(Date.now() - answer.signedAt) > SIGNATURE_LIFE_MS) return 'stale';
    return this.#pending.resolve(requestOf(answer.id)!, answer.optionId, 'inbox', { approver });
  }

  #verify(answer: unknown): { answer: SignedAnswer; approver: string } | undefined {
    for (const [approver, key] of this.#approvers) if (isSignedBy(answer, key)) return { answer, approver };
    return undefined;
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
    const view = this.#views.get(request) ?? viewOf(request, this.#source);
    this.#views.set(request, view);
    return view;
  }
}

import type { KeyObject } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { outcomeOf } from '../../authorize/choose-option.js';
import type { PendingRequests } from '../../authorize/pending.js';
import type { PendingRequest } from '../../authorize/request.js';
import { at, stringAt } from '../../common/json.js';
import type { Sealer } from '../keys/sealing.js';
import {
  type AnswerReply,
  type Decided,
  POLL_MS,
  PROTOCOL_VERSION,
  type Reply,
  requestOf,
  type RequestTexts,
} from '../protocol.js';
import type { OldFiles } from '../view/overwrites.js';
import { type Source, type View, viewOf } from '../view/summary.js';
import { decidedOf } from './decided.js';
import { isUnchanged, type ReadOldFiles } from './old-files.js';
import { Signatures } from './signatures.js';

/** A listing holds the latest decisions. A watcher gets all since its last reply, up to the larger number. */
const RECENT_DECISIONS = { listed: 20, watched: 100 };
const MAX_LISTED_DETAILS = 32 * 1024;
const MAX_LISTED_DETAILS_IN_ALL = 2 * 1024 * 1024;
/** A watcher that has not asked for this long has probably left. */
const WATCHED_MS = 15_000;
const LATE_MS = 4000;

interface Shown extends View {
  readonly pending: PendingRequest;
  readonly oldFiles: OldFiles;
}

/** The broker's side of the inbox: it shows the pending requests, and takes answers from the approvers' keys. */
export class Responder extends EventEmitter<{ change: []; decided: [Decided] }> {
  readonly #pending: PendingRequests;
  readonly #approvers: readonly KeyObject[];
  readonly #signatures: Signatures;
  readonly #readOldFiles: ReadOldFiles;
  readonly #source: Source;
  readonly #views: WeakMap<PendingRequest, Promise<Shown>> = new WeakMap();
  /** Newest first. */
  #recent: { readonly revision: number; readonly decided: Decided }[] = [];
  #revision = 0;
  /** The last revision that a watcher has said it has. */
  #fetched = 0;
  #changedAt = -Infinity;
  #watchedAt = -Infinity;
  #sealer: Promise<Sealer> | undefined;

  constructor(pending: PendingRequests, approvers: readonly KeyObject[], source: Source, readOldFiles: ReadOldFiles) {
    super();
    this.#pending = pending;
    this.#approvers = approvers;
    this.#signatures = new Signatures(approvers);
    this.#readOldFiles = readOldFiles;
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
    return (this.#sealer ??= import('../keys/sealing.js').then(({ Sealer }) => Sealer.create(this.#approvers)));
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
        return this.#answer(at(query, 'answer'));
      default:
        return { error: 'unknown operation' };
    }
  }

  /** Before the broker ends: gives a page that is watching the time to fetch the last decisions. */
  async linger(): Promise<void> {
    const now = performance.now();
    const left = this.#changedAt + 2 * POLL_MS - now;
    if (now - this.#watchedAt >= WATCHED_MS) return;
    if (left > 0) await sleep(left);
    // On a busy machine its poll comes late.
    while (this.#fetched !== this.#revision && performance.now() < this.#changedAt + LATE_MS) await sleep(POLL_MS / 4);
  }

  #changed(): void {
    this.#revision++;
    this.#changedAt = performance.now();
    this.emit('change');
  }

  async #list(since: unknown): Promise<Reply> {
    const isWatcher = typeof since === 'number';
    if (isWatcher) this.#watchedAt = performance.now();
    if (since === this.#revision) {
      this.#fetched = since;
      return { unchanged: true };
    }
    // All of one moment, since more can happen while the views are made.
    const revision = this.#revision;
    const recent = this.#recent.filter((each, index) =>
      isWatcher ? each.revision > since : index < RECENT_DECISIONS.listed,
    );
    const views = await Promise.all(this.#pending.list().map((request) => this.#viewOf(request)));
    let room = MAX_LISTED_DETAILS_IN_ALL;
    const requests = views.map(({ summary, details }): RequestTexts => {
      if (details.length > Math.min(room, MAX_LISTED_DETAILS)) return { summary };
      room -= details.length;
      return { summary, details };
    });
    return { now: Date.now(), revision, requests, recent: recent.map(({ decided }) => decided) };
  }

  async #get(id: string, withDetails: boolean): Promise<Reply> {
    const view = await this.#find(id);
    if ('result' in view) return view;
    return { now: Date.now(), request: { summary: view.summary, details: withDetails ? view.details : undefined } };
  }

  async #reveal(id: string): Promise<Reply> {
    const view = await this.#find(id);
    if ('result' in view) return view;
    if (view.revealed === undefined) return { error: 'nothing is masked' };
    return { sealed: (await this.sealer()).seal(view.revealed, id).toString('base64') };
  }

  async #answer(message: unknown): Promise<Reply> {
    const { answer, approver } = this.#signatures.spend(message) ?? {};
    if (answer === undefined) return { result: 'bad_signature' };
    await this.#pending.beforeApproval(requestOf(answer.id) ?? '');
    const view = await this.#find(answer.id);
    if ('result' in view) return view;
    const { id, options } = view.pending;
    if (answer.digest !== view.digest || this.#pending.get(id) !== view.pending) return this.#notWaiting(id);
    if (!this.#signatures.isRecent(answer)) return { result: 'stale', nonce: this.#signatures.issueNonce() };
    if (outcomeOf(options, answer.optionId) === 'allow' && !isUnchanged(view.oldFiles)) {
      this.#views.delete(view.pending);
      this.#changed();
      return { result: 'stale' };
    }
    const result = this.#pending.resolve(id, answer.optionId, 'inbox', { approver });
    // The signer takes this for no reply, and so knows that the answer may still take effect.
    if (result === 'deferred') return { error: 'the rules have just changed' };
    return { result, decided: this.#decided(id) };
  }

  async #find(id: string): Promise<Shown | AnswerReply> {
    const own = requestOf(id) ?? '';
    const request = this.#pending.get(own);
    const view = request && (await this.#viewOf(request));
    return view?.id === id ? view : this.#notWaiting(own);
  }

  /** For a request that does not wait, or not in the form that was shown. */
  #notWaiting(own: string): AnswerReply {
    const answer = this.#pending.answerTo(own);
    if (answer === undefined) return { result: this.#pending.get(own) ? 'stale' : 'not_found' };
    return { result: answer.outcome === 'cancelled' ? 'stale' : 'already_resolved', decided: this.#decided(own) };
  }

  #decided(own: string): Decided | undefined {
    return this.#recent.find(({ decided }) => decided.request === own)?.decided;
  }

  /** Ahead of time, so that a listing does not wait for a hundred brokers to do this at once. */
  #prepare(id: string): void {
    const request = this.#pending.get(id);
    // A fault must not stop the relay. The listing that meets it reports this broker.
    if (request) this.#viewOf(request).catch(() => {});
  }

  #viewOf(pending: PendingRequest): Promise<Shown> {
    const make = (oldFiles: OldFiles): Shown => ({ ...viewOf(pending, this.#source, oldFiles), pending, oldFiles });
    const view = this.#views.get(pending) ?? this.#readOldFiles(pending).then(make);
    this.#views.set(pending, view);
    return view;
  }
}

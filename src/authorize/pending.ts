import { EventEmitter } from 'node:events';
import { BoundedMap } from '../common/bounded-map.js';
import { outcomeOf } from './choose-option.js';
import type { Answer, Answerer, CallDetails, PendingRequest, Remembered } from './request.js';

/** `deferred`: a deny rule has just come, so the approval takes effect in a moment, unless that rule matches. */
export type ResolveResult =
  'resolved' | 'deferred' | 'not_found' | 'already_resolved' | 'option_not_offered' | 'audit_failed';

export interface PendingEvents {
  pending: [request: PendingRequest];
  /** The agent has given a waiting call's input only now. */
  amended: [request: PendingRequest];
  answered: [request: PendingRequest, answer: Answer];
}

export interface PendingOptions {
  /** Writes the answer to the audit log, and says whether it could. */
  readonly record: (request: PendingRequest, answer: Answer) => boolean;
  /** What an approval of this request has to wait for, if anything. The request may end meanwhile. */
  readonly beforeApproval?: (id: string) => Promise<void> | undefined;
  readonly deadlineMs?: number;
}

export interface Waiter {
  /** The option that refuses the request and lets the turn go on. */
  readonly rejection: string | undefined;
  /** Called when an answer is on record. Remembers the rules that its option offered, if any. */
  readonly remember?: (optionId: string | undefined) => Remembered | undefined;
  /** Called exactly once. `isRelayed`: the host's own response crosses to the agent, which needs no other. */
  readonly deliver: (answer: Answer, isRelayed: boolean) => void;
}

export interface AnswerSource {
  readonly approver?: string;
  readonly isRelayed?: boolean;
  /** Gets the result of an answer that was `deferred`. */
  readonly onResult?: (result: ResolveResult) => void;
}

interface Entry extends Waiter {
  readonly request: PendingRequest;
  readonly timer: NodeJS.Timeout | undefined;
}

const REMEMBERED_ANSWERS = 1000;

/** The requests that wait for a person. Each ends exactly once, whoever answers first. */
export class PendingRequests extends EventEmitter<PendingEvents> {
  readonly #options: PendingOptions;
  readonly #open: Map<string, Entry> = new Map();
  readonly #ended: BoundedMap<string, Answer> = new BoundedMap(REMEMBERED_ANSWERS);

  constructor(options: PendingOptions) {
    super();
    this.#options = options;
  }

  add(request: PendingRequest, waiter: Waiter): void {
    const { deadlineMs } = this.#options;
    const timer =
      deadlineMs === undefined ? undefined : setTimeout(() => this.reject(request.id, 'deadline'), deadlineMs);
    this.#open.set(request.id, { ...waiter, request, timer });
    this.emit('pending', request);
  }

  /** Replaces what is shown of a request that is still open. */
  amend(id: string, details: Partial<CallDetails>): void {
    const entry = this.#open.get(id);
    if (entry === undefined) return;
    const request = { ...entry.request, ...details };
    this.#open.set(id, { ...entry, request });
    this.emit('amended', request);
  }

  /** Oldest first. */
  list(): PendingRequest[] {
    return [...this.#open.values()].map((entry) => entry.request);
  }

  get(id: string): PendingRequest | undefined {
    return this.#open.get(id)?.request;
  }

  /** How a request ended, while that is remembered. */
  answerTo(id: string): Answer | undefined {
    return this.#ended.get(id);
  }

  /** Answers with one of the offered options. On any other result than `resolved`, nothing has changed yet. */
  resolve(id: string, optionId: string, by: Answerer, source: AnswerSource = {}): ResolveResult {
    const { approver, isRelayed, onResult } = source;
    const entry = this.#open.get(id);
    if (entry === undefined) return this.#ended.has(id) ? 'already_resolved' : 'not_found';
    const { options } = entry.request;
    if (!options.some((option) => option.optionId === optionId)) return 'option_not_offered';
    const answer = { outcome: outcomeOf(options, optionId), optionId, by, ...(approver !== undefined && { approver }) };
    const check = answer.outcome === 'allow' ? this.beforeApproval(id) : undefined;
    if (check === undefined) return this.#end(entry, answer, isRelayed) ? 'resolved' : 'audit_failed';
    void check.then(() => {
      const result = this.resolve(id, optionId, by, { approver, onResult });
      if (result !== 'deferred') onResult?.(result);
    });
    return 'deferred';
  }

  /** A caller that can wait for this is spared the result `deferred`. */
  beforeApproval(id: string): Promise<void> | undefined {
    return this.#options.beforeApproval?.(id);
  }

  /** Ends a request with an answer that nobody chose. Says whether it did. */
  endWith(id: string, answer: Answer): boolean {
    const entry = this.#open.get(id);
    return entry !== undefined && this.#end(entry, answer);
  }

  /** Refuses a request in the way that lets the turn go on. */
  reject(id: string, by: Answerer): void {
    const entry = this.#open.get(id);
    if (entry) this.#end(entry, { outcome: 'deny', optionId: entry.rejection, by });
  }

  cancel(id: string, by: Answerer, { isRelayed }: AnswerSource = {}): void {
    const entry = this.#open.get(id);
    if (entry) this.#end(entry, { outcome: 'cancelled', by }, isRelayed);
  }

  cancelAll(by: Answerer, matches: (request: PendingRequest) => boolean = () => true): void {
    for (const request of this.list()) if (matches(request)) this.cancel(request.id, by);
  }

  #end(entry: Entry, given: Answer, isRelayed: boolean = false): boolean {
    const recorded = this.#options.record(entry.request, given);
    if (!recorded && given.outcome === 'allow') return false;
    const remembered = entry.remember?.(given.optionId);
    const answer = remembered ? { ...given, remembered } : given;
    clearTimeout(entry.timer);
    this.#open.delete(entry.request.id);
    this.#ended.set(entry.request.id, answer);
    entry.deliver(answer, isRelayed);
    this.emit('answered', entry.request, answer);
    return true;
  }
}

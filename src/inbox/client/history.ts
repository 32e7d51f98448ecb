import { outcomeOf } from '../../authorize/choose-option.js';
import { BoundedMap } from '../../common/bounded-map.js';
import { type Decided, requestOf, scopeOf } from '../protocol.js';
import type { Ended } from './endings.js';
import type { Entry } from './replies.js';

const KEPT_DECISIONS = 2000;

/** The recent decisions of all brokers. They are kept here so that they outlive their broker. */
export class History {
  readonly #ended: BoundedMap<string, Ended> = new BoundedMap(KEPT_DECISIONS);

  newestFirst(): Ended[] {
    return [...this.#ended.values()].toSorted((first, second) => (first.at < second.at ? 1 : -1));
  }

  /** What a broker says replaces what was inferred. */
  add(decisions: readonly Decided[]): void {
    for (const decided of decisions) this.#ended.set(decided.request, decided);
  }

  /** Decisions from a store. Their brokers' clocks are unknown, so all that can be said is that none is in the future. */
  addStored(decisions: readonly Decided[]): void {
    const now = new Date().toISOString();
    const news = decisions.filter(({ request }) => !this.#knows(request));
    this.add(news.map((decided) => (decided.at > now ? { ...decided, at: now } : decided)));
  }

  /** The broker confirmed an answer. It may be killed before it lists the decision. */
  answered(entry: Entry, optionId: string, decided: Decided | undefined): void {
    const promised = scopeOf(entry.options.find((option) => option.optionId === optionId));
    // Only the broker knows whether it could store a rule, and an older one does not say.
    const scope = promised === 'project' ? undefined : promised;
    this.#infer(entry, decided ?? { outcome: outcomeOf(entry.options, optionId), by: 'inbox', scope });
  }

  /** The request is no longer listed. Unless its broker has said how it ended, nobody knows. */
  vanished(entry: Entry, by: 'broker-gone' | 'dismissed' | 'unlisted'): void {
    this.#infer(entry, { outcome: 'unknown', by });
  }

  /** How the request with this id ended, if it has. */
  of(id: string): Ended | undefined {
    return this.#ended.get(requestOf(id) ?? '');
  }

  knowsHowItEnded(id: string): boolean {
    return this.#knows(requestOf(id) ?? '');
  }

  /** A request that seemed to be lost is listed again: its broker was only out of reach. */
  stillWaiting({ id }: Entry): void {
    const request = requestOf(id)!;
    if (this.#ended.get(request)?.outcome === 'unknown') this.#ended.delete(request);
  }

  #knows(request: string): boolean {
    return (this.#ended.get(request)?.outcome ?? 'unknown') !== 'unknown';
  }

  #infer(entry: Entry, ending: Pick<Ended, 'outcome' | 'by' | 'scope'>): void {
    const { id, tool, title, cwd, machine, sessionTag } = entry;
    const request = requestOf(id)!;
    if (this.#knows(request)) return;
    const at = new Date().toISOString();
    this.#ended.set(request, { tool, title, cwd, machine: machine ?? undefined, sessionTag, ...ending, request, at });
  }
}

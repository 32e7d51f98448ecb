import { outcomeOf } from '../../authorize/choose-option.js';
import { BoundedMap } from '../../common/bounded-map.js';
import { type Decided, requestOf, scopeOf } from '../protocol.js';
import type { Entry } from './replies.js';

const KEPT_DECISIONS = 2000;

/** How a request ended. The outcome is `unknown` when its broker went away without a word. */
export type Ended = Omit<Decided, 'outcome'> & { readonly outcome: Decided['outcome'] | 'unknown' };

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

  /** The broker confirmed an answer. It may be killed before it lists the decision. */
  answered(entry: Entry, optionId: string): void {
    const scope = scopeOf(entry.options.find((option) => option.optionId === optionId));
    this.#infer(entry, { outcome: outcomeOf(entry.options, optionId), by: 'inbox', scope });
  }

  /** The request is no longer listed. Unless its broker has said how it ended, nobody knows. */
  vanished(entry: Entry): void {
    this.#infer(entry, { outcome: 'unknown', by: '' });
  }

  /** A request that seemed to be lost is listed again: its broker was only out of reach. */
  stillWaiting({ id }: Entry): void {
    const request = requestOf(id)!;
    if (this.#ended.get(request)?.outcome === 'unknown') this.#ended.delete(request);
  }

  #infer(entry: Entry, ending: Pick<Ended, 'outcome' | 'by' | 'scope'>): void {
    const { id, tool, title, cwd, machine, sessionTag } = entry;
    const request = requestOf(id)!;
    if ((this.#ended.get(request)?.outcome ?? 'unknown') !== 'unknown') return;
    const at = new Date().toISOString();
    this.#ended.set(request, { request, at, tool, title, cwd, machine: machine ?? undefined, sessionTag, ...ending });
  }
}

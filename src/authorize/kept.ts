export const KEEP_MS = 10 * 60_000;
export const MAX_KEPT = 256;

/** Values that wait for the call they belong to. Each is taken once, within ten minutes; the oldest makes room. */
export class Kept<T> {
  #entries: { key: string; value: T; keptAt: number }[] = [];

  keep(key: string, value: T): void {
    this.#entries = [...this.#entries, { key, value, keptAt: Date.now() }].slice(-MAX_KEPT);
  }

  take(key: string, isValid: (value: T) => boolean = () => true): T | undefined {
    const now = Date.now();
    // A clock that was set back must not lengthen a value's life.
    this.#entries = this.#entries.filter(({ keptAt }) => now >= keptAt && now - keptAt < KEEP_MS);
    const index = this.#entries.findIndex((entry) => entry.key === key && isValid(entry.value));
    return index < 0 ? undefined : this.#entries.splice(index, 1)[0]!.value;
  }

  drop(isOver: (value: T) => boolean): void {
    this.#entries = this.#entries.filter(({ value }) => !isOver(value));
  }
}

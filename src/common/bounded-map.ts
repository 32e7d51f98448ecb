/** A map that holds at most `limit` entries, and forgets the oldest to stay so. */
export class BoundedMap<K, V> extends Map<K, V> {
  readonly #limit: number;
  readonly #onForget: ((key: K) => void) | undefined;

  constructor(limit: number, onForget?: (key: K) => void) {
    super();
    this.#limit = limit;
    this.#onForget = onForget;
  }

  override set(key: K, value: V): this {
    this.delete(key);
    if (this.size >= this.#limit) this.#shed();
    return super.set(key, value);
  }

  // A tenth at a time: finding the oldest entry steps over all that were deleted before it.
  #shed(): void {
    for (const key of this.keys()) {
      this.delete(key);
      this.#onForget?.(key);
      if (this.size <= this.#limit * 0.9) return;
    }
  }
}

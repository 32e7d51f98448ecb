/** An answer of the proxy's own. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** What each running command may have been kept from. A connection does not say which command made it. */
export class Refusals {
  readonly #watchers: Set<Set<string>> = new Set();

  /** Whether any command or background job is running. */
  get isWatched(): boolean {
    return this.#watchers.size > 0;
  }

  /** Collects the places that are refused, or still wait for an answer, until `stop` is called. */
  watch(): { list(): string[]; stop(): void } {
    const places = new Set<string>();
    this.#watchers.add(places);
    return { list: () => [...places], stop: () => void this.#watchers.delete(places) };
  }

  /** Gives the answer of `decide`, or no if that fails. */
  async unless(place: string, decide: () => Promise<boolean>): Promise<boolean> {
    // Noted at once: a client with a short timeout fails before the person has answered.
    for (const places of this.#watchers) places.add(place);
    const isAllowed = await decide().catch(() => false);
    if (isAllowed) for (const places of this.#watchers) places.delete(place);
    return isAllowed;
  }
}

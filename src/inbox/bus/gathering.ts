import { setTimeout as sleep } from 'node:timers/promises';

const QUIET_MS = 500;
/** For when somebody keeps replying. */
const MAX_MS = 30_000;
const TICK_MS = 10;

/** The wait for the replies of all brokers. Nobody knows how many there are, so it ends when they have gone quiet. */
export class Gathering {
  readonly #latestEnd: number = performance.now() + MAX_MS;
  #end: number;
  #isStopped = false;

  constructor(firstReplyMs: number) {
    this.#end = performance.now() + firstReplyMs;
  }

  heard(): void {
    this.#end = Math.min(performance.now() + QUIET_MS, this.#latestEnd);
  }

  stop(): void {
    this.#isStopped = true;
  }

  /** This process may have been too busy to read, so the quiet counts only if it lasts through a `roundTrip`. */
  async ended(roundTrip: () => Promise<void>): Promise<void> {
    do {
      while (this.#goesOn()) await sleep(TICK_MS);
      await roundTrip();
    } while (this.#goesOn());
  }

  #goesOn(): boolean {
    return !this.#isStopped && performance.now() < this.#end;
  }
}

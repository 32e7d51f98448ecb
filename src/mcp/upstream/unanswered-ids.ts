import { BoundedMap } from '../../common/bounded-map.js';

const REMEMBERED_IDS = 1024;

/**
 * Works out which requests a server has answered under a wrong id. Such an answer does not say whose it is, so a request
 * is blamed only when the others that it could belong to have all had their own answers.
 */
export class UnansweredIds {
  /** The ids that were sent and not answered, including those of requests that nobody waits for any longer. */
  readonly #sent: Map<number, true> = new BoundedMap(REMEMBERED_IDS);
  #candidates: number[] = [];
  #wrongAnswers = 0;

  sent(id: number): void {
    this.#sent.set(id, true);
  }

  /** Notes an answer, and gives those of the `waiting` requests whose answers are now known to have had a wrong id. */
  answered(id: number, waiting: readonly number[]): number[] {
    if (!this.#sent.delete(id) && !waiting.includes(id)) {
      this.#wrongAnswers++;
      this.#candidates = [...waiting];
    }
    this.#candidates = this.#candidates.filter((each) => each !== id && waiting.includes(each));
    if (this.#candidates.length > this.#wrongAnswers) return [];
    this.#wrongAnswers = 0;
    return this.#candidates.splice(0);
  }
}

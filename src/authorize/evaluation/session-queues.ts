import type { Evaluation } from '../../policy/decision.js';
import type { Call } from '../call.js';

export interface Task {
  readonly call: Call;
  evaluate(): Evaluation | Promise<Evaluation>;
  conclude(evaluation: Evaluation): void;
  fail(error: unknown): void;
}

/** Evaluates each session's calls one at a time and in order, since a `cd` in one bears on the next. */
export class SessionQueues<T extends Task> {
  /** The tasks that have not been concluded or taken out. */
  readonly #open: Set<T> = new Set();
  /** By session: settles when its latest task is over. */
  readonly #tails: Map<unknown, Promise<void>> = new Map();

  /** A task that needs no thread, and has none ahead of it, is concluded before this returns. */
  add(task: T): void {
    const key = keyOf(task);
    const ahead = this.#tails.get(key);
    const evaluation = ahead ? ahead.then(() => (this.#open.has(task) ? task.evaluate() : undefined)) : task.evaluate();
    if (!(evaluation instanceof Promise)) return task.conclude(evaluation);

    this.#open.add(task);
    const tail = evaluation
      .then((result) => void (this.#open.delete(task) && task.conclude(result!)))
      .catch((error: unknown) => {
        this.#open.delete(task);
        task.fail(error);
      })
      .then(() => void (this.#tails.get(key) === tail && this.#tails.delete(key)));
    this.#tails.set(key, tail);
  }

  /** Takes out the tasks that match. None of them will be concluded. */
  remove(matches: (call: Call) => boolean): T[] {
    const removed = [...this.#open].filter((task) => matches(task.call) && this.#open.delete(task));
    // A session's next call need not wait for an evaluation whose result nobody wants.
    const busy = new Set([...this.#open].map(keyOf));
    for (const key of removed.map(keyOf)) if (!busy.has(key)) this.#tails.delete(key);
    return removed;
  }
}

function keyOf({ call }: Task): unknown {
  return call.session ?? call.sessionId;
}

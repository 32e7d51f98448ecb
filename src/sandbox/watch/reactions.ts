import { once } from 'node:events';
import { messageOf } from '../../common/errors.js';
import type { Job } from '../layout/job.js';
import { sweepAll } from '../planner/planner.js';
import type { SandboxProcess } from '../run/backend.js';
import { issuePass } from './passes.js';
import { listed, type Person } from './questions.js';
import { putBack, type SetAside } from './set-aside.js';
import type { WatchEvent } from './watcher.js';

/** Lets `work` make or change these protected files. Commands that are running then get a guard on them. */
export async function withPass<Result>(
  job: Pick<Job, 'store'>,
  paths: readonly string[],
  work: () => Promise<Result>,
): Promise<Result> {
  const end = issuePass(job.store, { kind: 'approved', paths });
  try {
    return await work();
  } finally {
    end();
    await sweepAll();
  }
}

/** Acts on what the watcher finds while one command runs. */
export class Reactions {
  /** Set once the command has started. */
  process: SandboxProcess | undefined;
  readonly #notes: Set<string> = new Set();
  #work: Promise<unknown> = Promise.resolve();
  #left: Promise<unknown> | undefined;

  constructor(
    private readonly job: Job,
    private readonly person: Person,
    private readonly signal: AbortSignal,
  ) {}

  handle(event: WatchEvent): void {
    if ('guard' in event) return void this.process?.guard(event.guard);
    if ('setAside' in event) return void (this.#work = this.#work.then(() => this.#ask(event.setAside)));
    if ('note' in event) return this.#say(event.note);
    if (this.process?.isRunning()) this.#say(`A command was ended: ${event.stop}.`);
    void this.process?.kill(true);
  }

  /** Waits for the person's answers, unless the command's caller leaves, and gives the sentences for the model. */
  async settle(): Promise<string[]> {
    for (let work; work !== this.#work && !this.signal.aborted;) {
      await Promise.race([(work = this.#work), (this.#left ??= once(this.signal, 'abort'))]);
    }
    return [...this.#notes];
  }

  /** The question outlives the command, since the file may be the person's own. */
  async #ask(moved: readonly SetAside[]): Promise<void> {
    const paths = moved.map(({ path }) => path);
    const names = listed(paths, this.job.workspace);
    const places = moved.map(({ keptAt }) => keptAt).join(', ');
    const title = `Keep ${names}? It is protected, and appeared while a command ran. For now it is at ${places}`;
    let why = 'it is protected, and was not approved';
    try {
      if (await this.person.allows(title, paths)) {
        return await withPass(this.job, paths, async () => moved.forEach(putBack));
      }
    } catch (error) {
      why = messageOf(error);
    }
    this.#say(`${names} was moved to ${places}: ${why}.`);
  }

  #say(text: string): void {
    this.#notes.add(text);
    this.person.tell(text);
  }
}

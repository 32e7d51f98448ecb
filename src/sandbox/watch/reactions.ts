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
  readonly #notes: Set<string> = new Set();
  /** What came while the command's sandbox was being built. */
  readonly #early: WatchEvent[] = [];
  #process: SandboxProcess | undefined;
  #work: Promise<unknown> = Promise.resolve();
  #left: Promise<unknown> | undefined;

  constructor(
    private readonly job: Job,
    private readonly person: Person,
    private readonly signal: AbortSignal,
  ) {}

  /** Call once the sandbox is verified, and before the command runs. Throws if it may not. */
  async attach(process: SandboxProcess): Promise<void> {
    for (const event of this.#early) {
      if ('stop' in event) throw new Error(event.stop);
      if ('guard' in event) await process.guard(event.guard);
    }
    this.#process = process;
  }

  handle(event: WatchEvent): void {
    if ('setAside' in event) return void (this.#work = this.#work.then(() => this.#ask(event.setAside)));
    if ('note' in event) return this.#say(event.note);
    if (this.#process === undefined) return void this.#early.push(event);
    if ('guard' in event) return void this.#process.guard(event.guard);
    if (this.#process.isRunning()) this.#say(`A command was ended: ${event.stop}.`);
    void this.#process.kill(true);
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
    const title = `Keep ${names}? It is protected, and appeared while a command ran. For now it is at ${placesOf(moved)}`;
    try {
      if (!(await this.person.allows(title, paths)))
        return this.#sayMoved(moved, 'it is protected, and was not approved');
      await withPass(this.job, paths, async () => moved.forEach((each) => this.#putBack(each)));
    } catch (error) {
      this.#sayMoved(moved, messageOf(error));
    }
  }

  #putBack(moved: SetAside): void {
    try {
      const older = putBack(moved, this.job.store);
      if (older) this.#sayMoved([older], 'a newer one has taken its place');
    } catch (error) {
      this.#sayMoved([moved], messageOf(error));
    }
  }

  #sayMoved(moved: readonly SetAside[], why: string): void {
    const paths = moved.map(({ path }) => path);
    this.#say(`${listed(paths, this.job.workspace)} was moved to ${placesOf(moved)}: ${why}.`);
  }

  #say(text: string): void {
    this.#notes.add(text);
    this.person.tell(text);
  }
}

function placesOf(moved: readonly SetAside[]): string {
  return moved.map(({ keptAt }) => keptAt).join(', ');
}

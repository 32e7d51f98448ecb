import { type ChildProcess, fork } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { Job, Launch, PlannerReply } from './job.js';

export interface Plan extends Launch {
  /** Call once the command has ended. Settles when its mount points are gone. */
  release(): Promise<void>;
}

let current: Planner | undefined;

/**
 * Works out the sandbox for one command, in a process of its own. The search for credentials would stall the relay,
 * the library's settings are shared with anyone else who imports it, and something must tidy up after a killed broker.
 */
export async function planSandbox(job: Job): Promise<Plan> {
  const planner = current?.isAlive ? current : (current = new Planner());
  const { launch, error } = await planner.ask({ plan: job });
  if (launch === undefined) throw new Error(error);
  return { ...launch, release: async () => void (await planner.ask({ release: true })) };
}

class Planner {
  readonly #child: ChildProcess;
  readonly #waiting: Map<number, (reply: PlannerReply) => void> = new Map();
  #count = 0;

  constructor() {
    this.#child = fork(fileURLToPath(new URL('planner-main.js', import.meta.url)), {
      // The library searches its current folder for settings to protect. The layout names them itself.
      cwd: fileURLToPath(new URL('.', import.meta.url)),
      env: {},
      execArgv: [],
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      detached: true,
    });
    const fail = (): void => {
      for (const id of this.#waiting.keys()) this.#settle({ id, error: "the sandbox's planner process ended" });
    };
    this.#child.on('message', (reply: PlannerReply) => this.#settle(reply));
    this.#child.on('error', fail).on('disconnect', fail).unref();
  }

  get isAlive(): boolean {
    return this.#child.connected;
  }

  ask(request: { plan: Job } | { release: true }): Promise<PlannerReply> {
    const id = ++this.#count;
    return new Promise((resolve) => {
      this.#waiting.set(id, resolve);
      this.#child.channel?.ref();
      this.#child.send({ id, ...request });
    });
  }

  #settle(reply: PlannerReply): void {
    this.#waiting.get(reply.id)?.(reply);
    this.#waiting.delete(reply.id);
    // An idle planner does not keep the broker alive, and exits with it.
    if (this.#waiting.size === 0) this.#child.channel?.unref();
  }
}

import { type ChildProcess, fork } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { Job } from '../layout/job.js';
import { Secrets } from '../secrets/mask.js';
import type { WatchEvent } from '../watch/watcher.js';
import type { Launch, PlannerReply, PlannerTask } from './messages.js';

export interface Plan extends Launch {
  /** Call once the command's processes have ended. Settles after a last search for protected files. */
  release(): Promise<void>;
}

const ENDED = "the sandbox's planner process ended";

let current: Planner | undefined;

/** What no output may show: the secrets that the planner has met in any session. */
export const knownSecrets: Secrets = new Secrets();

/**
 * Works out the sandbox for one command, in a process of its own. The search for credentials would stall the relay,
 * and something must tidy up after a broker that was killed.
 */
export async function planSandbox(job: Job, onEvent: (event: WatchEvent) => void): Promise<Plan> {
  const planner = livePlanner();
  const { id, launch, error } = await planner.ask({ plan: job }, onEvent);
  if (launch === undefined) {
    planner.listeners.delete(id);
    throw new Error(error);
  }
  return { ...launch, release: async () => void (await planner.ask({ release: id }), planner.listeners.delete(id)) };
}

/** Settles once the folders of all running commands have been searched for new protected files. */
export async function sweepAll(): Promise<void> {
  await livePlanner().ask({ sweep: true });
}

/** Has the planner remove a folder when the broker ends, however it ends. */
export function removeAtExit(folder: string): void {
  void livePlanner().ask({ adopt: folder });
}

function livePlanner(): Planner {
  return current?.isAlive ? current : (current = new Planner());
}

class Planner {
  /** By the id of each command's plan. */
  readonly listeners: Map<number, (event: WatchEvent) => void> = new Map();
  readonly #child: ChildProcess;
  readonly #waiting: Map<number, (reply: PlannerReply) => void> = new Map();
  #count = 0;

  constructor() {
    this.#child = fork(fileURLToPath(new URL('planner-main.js', import.meta.url)), {
      cwd: '/',
      env: { PATH: '/usr/bin:/bin' },
      serialization: 'advanced',
      execArgv: [],
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      detached: true,
    });
    const fail = (): void => {
      for (const id of this.#waiting.keys()) this.#settle({ id, error: ENDED });
      for (const listener of this.listeners.values()) listener({ stop: ENDED });
    };
    this.#child.on('message', (reply: PlannerReply) => {
      knownSecrets.add(reply.secrets ?? []);
      if (reply.event) this.listeners.get(reply.id)?.(reply.event);
      else this.#settle(reply);
    });
    this.#child.on('error', fail).on('disconnect', fail).unref();
  }

  get isAlive(): boolean {
    return this.#child.connected;
  }

  ask(task: PlannerTask, listener?: (event: WatchEvent) => void): Promise<PlannerReply> {
    const id = ++this.#count;
    if (listener) this.listeners.set(id, listener);
    return new Promise((resolve) => {
      this.#waiting.set(id, resolve);
      this.#child.channel?.ref();
      this.#child.send({ id, ...task }, (error) => error && this.#settle({ id, error: ENDED }));
    });
  }

  #settle(reply: PlannerReply): void {
    this.#waiting.get(reply.id)?.(reply);
    this.#waiting.delete(reply.id);
    // An idle planner does not keep the broker alive, and exits with it.
    if (this.#waiting.size === 0) this.#child.channel?.unref();
  }
}

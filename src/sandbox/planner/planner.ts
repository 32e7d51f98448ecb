import { type ChildProcess, fork } from 'node:child_process';
import { existsSync } from 'node:fs';
import { packageFile } from '../../common/package-file.js';
import type { Job } from '../layout/job.js';
import { Secrets } from '../secrets/mask.js';
import type { WatchEvent } from '../watch/watcher.js';
import type { Launch, PlannerReply, PlannerTask } from './messages.js';

export interface Plan extends Launch {
  /** Call once the command's processes have ended. Settles after a last search for protected files. */
  release(): Promise<void>;
}

const ENDED = 'a helper process of the sandbox ended';

const MAINS = { planner: 'dist/sandbox/planner/planner-main.js', watcher: 'dist/sandbox/watch/watcher-main.js' };
const current: Partial<Record<keyof typeof MAINS, Helper>> = {};
const adopted: Set<string> = new Set();

/** What no output may show: the secrets that the planner has met in any session. */
export const knownSecrets: Secrets = new Secrets();

/**
 * Works out the sandbox for one command, in a process of its own. The search for credentials would stall the relay,
 * and something must tidy up after a broker that was killed.
 */
export async function planSandbox(job: Job, onEvent: (event: WatchEvent) => void): Promise<Plan> {
  const [planner, watcher] = [live('planner'), job.writes ? live('watcher') : undefined];
  const { id, launch, error } = await planner.ask({ plan: job }, onEvent);
  const watched = launch && (await watcher?.ask({ watch: { job, guards: launch.guards } }, onEvent));
  const release = async (): Promise<void> =>
    void (await Promise.all([planner.release(id), watched && watcher?.release(watched.id)]));
  if (launch !== undefined && watched?.error === undefined) return { ...launch, release };
  await release();
  throw new Error(error ?? watched?.error);
}

/** Settles once the folders of all running commands have been searched for new protected files. */
export async function sweepAll(): Promise<void> {
  await Promise.all(Object.values(current).map((helper) => helper.ask({ sweep: true })));
}

/** Has the planner remove a folder when the broker ends, however it ends. */
export function removeAtExit(folder: string): void {
  adopted.add(folder);
  void live('planner').ask({ adopt: folder });
}

/** Ends the helpers, unless a sandbox still has its folder. Each is a whole Node process, and the next command starts it again. */
export function endUnusedHelpers(): void {
  for (const folder of adopted) if (!existsSync(folder)) adopted.delete(folder);
  if (adopted.size === 0) for (const helper of Object.values(current)) helper.end();
}

function live(name: keyof typeof MAINS): Helper {
  return current[name]?.isAlive ? current[name] : (current[name] = new Helper(MAINS[name]));
}

class Helper {
  /** By the id of each command's plan. */
  readonly #listeners: Map<number, (event: WatchEvent) => void> = new Map();
  readonly #child: ChildProcess;
  readonly #waiting: Map<number, (reply: PlannerReply) => void> = new Map();
  #count = 0;

  constructor(main: string) {
    this.#child = fork(packageFile(main), {
      cwd: '/',
      env: { PATH: '/usr/bin:/bin' },
      serialization: 'advanced',
      execArgv: [],
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      detached: true,
    });
    const fail = (): void => {
      for (const id of this.#waiting.keys()) this.#settle({ id, error: ENDED });
      for (const listener of this.#listeners.values()) listener({ stop: ENDED });
    };
    this.#child.on('message', (reply: PlannerReply) => {
      knownSecrets.add(reply.secrets ?? []);
      if (reply.event) this.#listeners.get(reply.id)?.(reply.event);
      else this.#settle(reply);
    });
    this.#child.on('error', fail).on('disconnect', fail).unref();
  }

  get isAlive(): boolean {
    return this.#child.connected;
  }

  end(): void {
    if (this.isAlive) this.#child.disconnect();
  }

  ask(task: PlannerTask, listener?: (event: WatchEvent) => void): Promise<PlannerReply> {
    const id = ++this.#count;
    if (listener) this.#listeners.set(id, listener);
    return new Promise((resolve) => {
      this.#waiting.set(id, resolve);
      this.#child.channel?.ref();
      this.#child.send({ id, ...task }, (error) => error && this.#settle({ id, error: ENDED }));
    });
  }

  async release(id: number): Promise<void> {
    await this.ask({ release: id });
    this.#listeners.delete(id);
  }

  #settle(reply: PlannerReply): void {
    this.#waiting.get(reply.id)?.(reply);
    this.#waiting.delete(reply.id);
    // An idle helper does not keep the broker alive, and exits with it.
    if (this.#waiting.size === 0) this.#child.channel?.unref();
  }
}

import { Worker } from 'node:worker_threads';
import { packageFile } from '../../common/package-file.js';
import type { Workspace } from '../recorder.js';
import type { ReplyMessage, TaskMessage, Tasks } from './worker.js';

const ENDED: ReplyMessage = { error: { message: 'the thread that takes checkpoints has ended', code: undefined } };

/** The thread that takes the checkpoints of one workspace, so that neither the relay nor another workspace waits. */
export class WorkspaceThread {
  /** How many sessions use it. */
  users: number = 0;
  readonly #workspace: Workspace;
  #worker: Worker | undefined;
  /** Replies come in the order of the tasks. */
  readonly #waiting: ((reply: ReplyMessage) => void)[] = [];

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  async run<Name extends keyof Tasks>(
    name: Name,
    ...args: Parameters<Tasks[Name]>
  ): Promise<Awaited<ReturnType<Tasks[Name]>>> {
    const { result, error } = await new Promise<ReplyMessage>((resolve) => {
      (this.#worker ??= this.#start()).postMessage({ name, args } satisfies TaskMessage);
      this.#waiting.push(resolve);
    });
    if (error) throw Object.assign(new Error(error.message), { code: error.code });
    return result as Awaited<ReturnType<Tasks[Name]>>;
  }

  async stop(): Promise<void> {
    await this.#worker?.terminate();
  }

  #start(): Worker {
    const file = packageFile('dist/checkpoints/session/worker.js');
    // With `stdout`, whatever the thread prints stays out of the protocol's stream.
    const worker = new Worker(file, { workerData: this.#workspace, execArgv: [], stdout: true });
    worker.on('message', (reply: ReplyMessage) => this.#waiting.shift()?.(reply));
    worker.on('error', () => {});
    worker.on('exit', () => {
      this.#worker = undefined;
      for (const settle of this.#waiting.splice(0)) settle(ENDED);
    });
    worker.unref();
    return worker;
  }
}

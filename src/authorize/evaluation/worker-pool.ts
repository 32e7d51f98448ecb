import { Worker } from 'node:worker_threads';
import { codeOf } from '../../common/errors.js';
import type { Log } from '../../common/log.js';
import { packageFile } from '../../common/package-file.js';
import type { Evaluation } from '../../policy/decision.js';
import type { Policy } from '../../policy/policy.js';
import type { Job } from './job.js';
import { OUT_OF_TIME, undecided } from './undecided.js';
import type { WorkerMessage } from './worker.js';

interface Task {
  readonly job: Job;
  readonly policy: Policy;
  readonly finish: (evaluation: Evaluation) => void;
}

interface Thread {
  readonly worker: Worker;
  policy?: Policy;
  task?: Task;
  idleTimer?: NodeJS.Timeout;
}

const MAX_THREADS = 4;
/** A thread costs 15 MiB, and a tenth of a second to start again. */
const IDLE_MS = 120_000;
/** A job stops by itself at its deadline. This is how long it then has to say what it found. */
const GRACE_MS = 500;

/** Runs evaluations on worker threads, so that a slow one holds up neither the relay nor another session's. */
export class WorkerPool {
  readonly #log: Log;
  readonly #threads: Set<Thread> = new Set();
  #waiting: Task[] = [];

  constructor(log: Log) {
    this.#log = log;
  }

  /** Never rejects: a job that fails or runs out of time asks. */
  run(job: Job, policy: Policy): Promise<Evaluation> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.#giveUp(task), job.deadline + GRACE_MS - Date.now());
      const finish = (evaluation: Evaluation): void => {
        clearTimeout(timer);
        resolve(evaluation);
      };
      const task = { job, policy, finish };
      this.#waiting.push(task);
      this.#assign();
    });
  }

  close(): void {
    for (const task of this.#waiting.splice(0)) task.finish(undecided('the broker is closing'));
    for (const thread of this.#threads) this.#stop(thread, 'the broker is closing');
  }

  #assign(): void {
    while (this.#waiting.length > 0) {
      const idle = [...this.#threads].find(({ task }) => task === undefined);
      if (idle === undefined && this.#threads.size >= MAX_THREADS) return;
      const thread = idle ?? this.#start();
      const { job, policy } = (thread.task = this.#waiting.shift()!);
      clearTimeout(thread.idleTimer);
      thread.worker.postMessage({ job, policy: thread.policy === policy ? undefined : policy } satisfies WorkerMessage);
      thread.policy = policy;
    }
  }

  #start(): Thread {
    // With `stdout`, whatever the thread prints stays out of the protocol's stream.
    const worker = new Worker(packageFile('dist/authorize/evaluation/worker.js'), { execArgv: [], stdout: true });
    const thread: Thread = { worker };
    worker.on('message', (evaluation: Evaluation) => this.#finished(thread, evaluation));
    worker.on('error', (error: Error) => {
      // Its message could quote an argument.
      this.#log.error({ cause: codeOf(error) ?? error.name }, 'an evaluation failed, so its request asks');
      this.#stop(thread, 'its evaluation failed');
    });
    worker.unref();
    this.#threads.add(thread);
    return thread;
  }

  #finished(thread: Thread, evaluation: Evaluation): void {
    thread.task?.finish(evaluation);
    thread.task = undefined;
    thread.idleTimer = setTimeout(() => this.#stop(thread, ''), IDLE_MS).unref();
    this.#assign();
  }

  #giveUp(task: Task): void {
    this.#waiting = this.#waiting.filter((other) => other !== task);
    task.finish(undecided(OUT_OF_TIME));
    for (const thread of this.#threads) if (thread.task === task) this.#stop(thread, OUT_OF_TIME);
  }

  #stop(thread: Thread, reason: string): void {
    this.#threads.delete(thread);
    clearTimeout(thread.idleTimer);
    thread.task?.finish(undecided(reason));
    void thread.worker.terminate();
    this.#assign();
  }
}

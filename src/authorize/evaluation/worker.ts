// The entry of a worker thread. It evaluates one job at a time, and may block on the disk and on git while it does.
import { parentPort } from 'node:worker_threads';
import type { Policy } from '../../policy/policy.js';
import { type Job, runJob } from './job.js';

export interface WorkerMessage {
  readonly job: Job;
  /** Left out when it is the one that came last. */
  readonly policy?: Policy;
}

let current: Policy;

parentPort!.on('message', ({ job, policy }: WorkerMessage) => {
  current = policy ?? current;
  parentPort!.postMessage(runJob(job, current));
});

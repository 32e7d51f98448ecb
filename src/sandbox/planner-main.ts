// The process that plans sandboxes for a broker. See planner.ts.
import { messageOf } from '../common/errors.js';
import type { PlannerReply, PlannerRequest } from './job.js';
import { Runtime } from './runtime.js';

const runtime = new Runtime();
let queue: Promise<void> = Promise.resolve();

async function answer(request: PlannerRequest): Promise<PlannerReply> {
  try {
    if ('plan' in request) return { id: request.id, launch: await runtime.plan(request.plan) };
    runtime.release();
    return { id: request.id };
  } catch (error) {
    return { id: request.id, error: messageOf(error) };
  }
}

process.on('message', (request: PlannerRequest) => {
  queue = queue.then(async () => void process.send?.(await answer(request), () => {}));
});
process.on('exit', () => runtime.abandon());
for (const event of ['disconnect', 'SIGTERM', 'SIGINT', 'SIGHUP']) process.on(event, () => process.exit());

// The process that plans sandboxes for a broker. See planner.ts.
import { rmSync } from 'node:fs';
import { messageOf } from '../../common/errors.js';
import type { PlannerReply, PlannerRequest } from './messages.js';
import { Plans } from './plans.js';

const plans = new Plans();
const adopted = new Set<string>();

function answer(request: PlannerRequest): PlannerReply {
  const { id } = request;
  try {
    if ('plan' in request) return { id, launch: plans.make(id, request.plan) };
    if ('release' in request) plans.release(request.release);
    else adopted.add(request.adopt);
    return { id };
  } catch (error) {
    return { id, error: messageOf(error) };
  }
}

process.on('message', (request: PlannerRequest) => process.send?.(answer(request), () => {}));
process.on('exit', () => {
  plans.releaseAll();
  for (const folder of adopted) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
});
for (const event of ['disconnect', 'SIGTERM', 'SIGINT', 'SIGHUP']) process.on(event, () => process.exit());

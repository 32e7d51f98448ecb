// The process that plans and watches sandboxes for a broker. See planner.ts.
import { rmSync } from 'node:fs';
import { messageOf } from '../../common/errors.js';
import type { PlannerReply, PlannerRequest } from './messages.js';
import { Plans } from './plans.js';

const send = (reply: PlannerReply): unknown => process.connected && process.send?.(reply, () => {});
const plans = new Plans((id, event) => send({ id, event }));
const adopted = new Set<string>();

function answer(request: PlannerRequest): PlannerReply {
  const { id } = request;
  try {
    if ('plan' in request) return { id, launch: plans.make(id, request.plan) };
    if ('release' in request) plans.release(request.release);
    else if ('sweep' in request) plans.sweep();
    else if ('adopt' in request) adopted.add(request.adopt);
    return { id };
  } catch (error) {
    return { id, error: messageOf(error) };
  }
}

/** The kernel ends the commands with the broker, but not in the same instant. */
const LAST_WRITES_MS = 200;

process.on('message', (request: PlannerRequest) => send({ ...answer(request), secrets: plans.secrets.take() }));
process.on('exit', () => {
  plans.releaseAll();
  for (const folder of adopted) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
});
for (const event of ['disconnect', 'SIGTERM', 'SIGINT', 'SIGHUP']) {
  process.on(event, () => (plans.isIdle ? process.exit() : setTimeout(() => process.exit(), LAST_WRITES_MS)));
}

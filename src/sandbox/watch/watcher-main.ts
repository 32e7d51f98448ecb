// The process that watches the top of each folder, where a file would be obeyed at once. It does nothing else: a command
// can make the planner's searches take seconds.
import type { PlannerReply, PlannerRequest } from '../planner/messages.js';
import { Baseline } from './baseline.js';
import { Watcher } from './watcher.js';

const send = (reply: PlannerReply): unknown => process.connected && process.send?.(reply, () => {});
const watcher = new Watcher('top', (id, event) => send({ id, event }));

process.on('message', (request: PlannerRequest) => {
  if ('watch' in request) watcher.add(request.id, new Baseline(request.watch.job, request.watch.guards));
  else if ('release' in request) watcher.remove(request.release);
  else watcher.sweep();
  send({ id: request.id });
});
process.on('disconnect', () => process.exit());

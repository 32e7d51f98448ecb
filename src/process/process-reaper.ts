// The program that a watchdog runs once the broker has died. Its arguments are a child's process id and its tree's mark.
import { setTimeout as sleep } from 'node:timers/promises';
import { ProcessTree } from './process-tree.js';

/** The child's input ended with the broker, and most programs then leave by themselves. */
const EXIT_GRACE_MS = 300;
const KILL_GRACE_MS = 1000;

const [pid, mark] = process.argv.slice(2);
if (pid && mark) {
  const tree = ProcessTree.adopt(Number(pid), mark);
  if (tree.survey().length > 0) await sleep(EXIT_GRACE_MS);
  await tree.terminate(KILL_GRACE_MS);
}

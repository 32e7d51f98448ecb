// A command that reached the gate, the hook's channel or the web inbox could act as the agent or as the person.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { attempt } from '../../common/attempt.js';
import { BoundedMap } from '../../common/bounded-map.js';
import type { Listener } from './listeners.js';

const BROKER = /(^|\/)acp-broker(\.cjs)?$/;
const MAX_REMEMBERED = 1000;

const byInode: BoundedMap<string, boolean> = new BoundedMap(MAX_REMEMBERED);

/** Whether this process holds a listener, or another of the user's that runs `acp-broker`. */
export function isBrokers({ inode }: Listener): boolean {
  const holds = (pid: string): boolean =>
    // A process may end at any moment, or be another user's.
    attempt(() => readdirSync(`/proc/${pid}/fd`))?.some(
      (fd) => attempt(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) === `socket:[${inode}]`,
    ) === true;
  const answer = byInode.get(inode) ?? ['self', ...readdirSync('/proc').filter(runsBroker)].some(holds);
  byInode.set(inode, answer);
  return answer;
}

function runsBroker(pid: string): boolean {
  const [, ...args] = attempt(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0')) ?? [];
  return BROKER.test(args.find((word) => !word.startsWith('-')) ?? '');
}

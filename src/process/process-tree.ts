import type { ChildProcess } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasVariable, readProcessTable } from './process-table.js';

type Root = Pick<ChildProcess, 'pid' | 'exitCode' | 'signalCode'>;

const POLL_MS = 25;
const KILL_ROUNDS = 40;

/** The name of a variable to start a child with. Its descendants inherit it, so orphans can be found by it. */
export function newTreeMark(): string {
  return `ACP_BROKER_TREE_${process.pid}_${Math.random().toString(36).slice(2).toUpperCase()}`;
}

/**
 * A child and all that it has started. It stays in the broker's process group, where a host's own kill reaches it, so
 * its members have to be found one by one.
 */
export class ProcessTree {
  readonly #root: Root;
  readonly #mark: string;
  /** The members when last looked at, each with its start time. */
  #known: Map<number, string> = new Map();

  constructor(root: Root, mark: string) {
    this.#root = root;
    this.#mark = mark;
  }

  /** The tree of a process that another process started. Its root is told from a later one by its start time. */
  static adopt(pid: number, mark: string): ProcessTree {
    const tree = new ProcessTree({ exitCode: null, signalCode: null }, mark);
    const root = readProcessTable().find((entry) => entry.pid === pid);
    if (root) tree.#known.set(pid, root.started);
    return tree;
  }

  /** The live members. One that was seen once is found again after its parent has died. */
  survey(): number[] {
    const { pid: root, exitCode, signalCode } = this.#root;
    const liveRoot = exitCode === null && signalCode === null ? root : undefined;
    const table = readProcessTable().filter(({ pid }) => pid !== process.pid);
    const members = table.filter(
      ({ pid, started }) => pid === liveRoot || this.#known.get(pid) === started || hasVariable(pid, this.#mark),
    );
    for (const member of members) {
      members.push(...table.filter((entry) => entry.parent === member.pid && !members.includes(entry)));
    }
    this.#known = new Map(members.map(({ pid, started }) => [pid, started]));
    return [...new Set([...(liveRoot === undefined ? [] : [liveRoot]), ...this.#known.keys()])];
  }

  /** Says whether any member was there to be signalled. */
  signal(signal: NodeJS.Signals): boolean {
    const reached = this.survey().filter((pid) => {
      try {
        return process.kill(pid, signal);
      } catch {
        return false;
      }
    });
    return reached.length > 0;
  }

  /** Sends `signal`, and after `graceMs` kills what is left. */
  async terminate(graceMs: number, signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    if (!this.signal(signal)) return;
    const end = Date.now() + graceMs;
    while (Date.now() < end && this.survey().length > 0) await sleep(POLL_MS);
    for (let round = 0; round < KILL_ROUNDS && this.signal('SIGKILL'); round++) await sleep(POLL_MS);
  }
}

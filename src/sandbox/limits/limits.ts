import { statfsSync } from 'node:fs';
import { tmpdir, totalmem } from 'node:os';

/** What a session's commands may use together, in bytes or by count. `output` is for each command. */
export interface Limits {
  readonly processes: number;
  readonly memory: number;
  readonly output: number;
  readonly temp: number;
}

const [MB, GB] = [1024 ** 2, 1024 ** 3];
const NAMES = { processes: 'processes and threads', memory: 'memory', output: 'output', temp: 'temporary files' };

export function limitsOf(chosen: { readonly [Key in keyof Limits]?: number | undefined } = {}): Limits {
  // In a container, the limit of its control group counts.
  const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return {
    processes: chosen.processes ?? 8192,
    memory: chosen.memory ?? memory * 0.75,
    output: chosen.output ?? 256 * MB,
    temp: chosen.temp ?? Math.min(16 * GB, (freeSpace(tmpdir()) ?? Infinity) / 2),
  };
}

/** Why a command was ended, as the rest of a sentence. */
export function overLimit(kind: keyof Limits, limits: Limits): string {
  const limit = limits[kind];
  const size = limit >= GB ? `${Number((limit / GB).toFixed(1))}GB` : `${Number((limit / MB).toFixed(2))}MB`;
  const amount = kind === 'processes' ? `${limit}` : `${size} of`;
  const remedy = kind === 'temp' ? '. Its files are still in $TMPDIR' : '';
  return `it went over the limit of ${amount} ${NAMES[kind]}, which the user can raise with sandbox.limits.${kind}${remedy}`;
}

/**
 * A line of bash for what the kernel can hold between two looks. Its cap on processes is above the limit, so that the
 * command is ended with a message and does not go on with a fork that failed. Out of memory, it picks the command first.
 */
export function kernelLimits({ processes }: Limits): string {
  if (process.platform !== 'linux') return ':';
  // Before Linux 5.14 the cap counts all of the user's processes.
  return `{ ulimit -u ${processes + 4096}; echo 1000 > /proc/self/oom_score_adj; } 2> /dev/null`;
}

export function freeSpace(folder: string): number | undefined {
  try {
    const { bavail, bsize } = statfsSync(folder);
    return bavail * bsize;
  } catch {
    return undefined;
  }
}

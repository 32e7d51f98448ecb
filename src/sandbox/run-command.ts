import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { newTreeMark, ProcessTree } from '../process/process-tree.js';
import { COMMAND_VARIABLE, CWD_VARIABLE, type Job, type Launch } from './job.js';
import { restoreLinks } from './kept-links.js';
import { BoundedOutput } from './output.js';
import { planSandbox } from './planner.js';

export interface ShellCall {
  readonly command: string;
  readonly cwd: string;
  readonly timeoutSeconds: number;
}

export interface Outcome {
  /** stdout and stderr, as they were written. */
  readonly output: string;
  readonly ending: number | 'timeout' | 'cancelled' | 'killed';
  readonly notes: readonly string[];
}

const DRAIN_MS = 1000;

/** Runs a command in a sandbox of its own, and leaves nothing of it running. Throws if there is no sandbox to be had. */
export async function runSandboxed(call: ShellCall, job: Omit<Job, 'scratch'>, signal: AbortSignal): Promise<Outcome> {
  return withScratch(async (scratch) => {
    const plan = await planSandbox({ ...job, scratch });
    try {
      return signal.aborted ? { output: '', ending: 'cancelled', notes: [] } : await supervise(call, plan, signal);
    } finally {
      await plan.release();
    }
  });
}

export async function withScratch<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'acp-broker-shell-')));
  try {
    return await use(folder);
  } finally {
    // A command can leave a folder that its owner may not empty. Its result matters more.
    await rm(folder, { recursive: true, force: true }).catch(() => {});
  }
}

async function supervise(call: ShellCall, launch: Launch, signal: AbortSignal): Promise<Outcome> {
  const mark = newTreeMark();
  const env = { ...launch.env, [COMMAND_VARIABLE]: call.command, [CWD_VARIABLE]: call.cwd, [mark]: '1' };
  const child = spawn(launch.program, launch.args, {
    cwd: '/',
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
  });
  const tree = new ProcessTree(child, mark);
  const output = new BoundedOutput();
  const streams = [child.stdout, child.stderr].map((stream) => stream.on('data', (chunk) => output.add(chunk)));

  try {
    const ending = await endingOf(child, call.timeoutSeconds, signal);
    tree.survey();
    killGroup(child);
    await tree.terminate(0, 'SIGKILL');
    await Promise.allSettled(streams.map((stream) => finished(stream, { signal: AbortSignal.timeout(DRAIN_MS) })));
    const gitFailed = ending !== 0 && /\bgit\b/.test(call.command);
    const notes = [...launch.notes, ...restoreLinks(launch.keptLinks), ...(gitFailed ? launch.hints : [])];
    return { output: output.text(), ending, notes };
  } finally {
    for (const stream of streams) stream.destroy();
  }
}

async function endingOf(child: ChildProcess, timeoutSeconds: number, signal: AbortSignal): Promise<Outcome['ending']> {
  const timeout = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000));
  try {
    const [code] = await once(child, 'exit', { signal: AbortSignal.any([signal, timeout]) });
    return code ?? 'killed';
  } catch (error) {
    if (signal.aborted) return 'cancelled';
    if (timeout.aborted) return 'timeout';
    throw error;
  }
}

/** On Linux the sandbox's processes all end with its first. Seatbelt leaves background jobs running. */
function killGroup({ pid }: ChildProcess): void {
  try {
    if (pid !== undefined) process.kill(-pid, 'SIGKILL');
  } catch {
    // The group is already empty.
  }
}

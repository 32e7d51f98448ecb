import { once } from 'node:events';
import { closeSync } from 'node:fs';
import type { Socket } from 'node:net';
import { constants } from 'node:os';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { within } from '../../common/within.js';
import type { Job } from '../layout/job.js';
import type { Limiter } from '../limits/limiter.js';
import { kernelLimits, overLimit } from '../limits/limits.js';
import { knownSecrets, type Plan, planSandbox, sweepAll } from '../planner/planner.js';
import { MASK, Masker } from '../secrets/mask.js';
import type { Reactions } from '../watch/reactions.js';
import type { Backend, SandboxProcess } from './backend.js';
import { findBlocked } from './blocked.js';
import { type JobLog, openJobLog } from './job-log.js';
import { BoundedOutput } from './output.js';
import { makePipes, openEnd, readPipe } from './pipes.js';
import { bashOn, entryProgram, type Shell } from './shell.js';

/** How a command is connected to whoever runs it. */
export interface Streams {
  readonly stdin: number | 'ignore';
  readonly stdout: Writable;
  /** Without it, both go to `stdout`, in the order in which they were written. */
  readonly stderr?: Writable | undefined;
  /** Whether to give the command a terminal. */
  readonly terminal?: boolean;
  /** Ends the command and all that it started. */
  readonly signal: AbortSignal;
}

export interface Command extends Streams {
  readonly text: string;
  readonly cwd: string;
  /** By default, bash. */
  readonly shell?: Shell;
  /** Whether its background jobs may go on after it has ended. */
  readonly keepsJobs: boolean;
  /** Its output goes to a program, and not straight to the model, so it must not be masked. */
  readonly isInner?: boolean;
}

export interface Ending {
  readonly code: number;
  /** The folder that the shell was in at its end, unless it left by `exit`. */
  readonly cwd: string | undefined;
  /** Sentences for the model. */
  readonly notes: readonly string[];
  /** What the sandbox seems to have stopped. */
  readonly blocked: readonly string[];
  /** The files and folders that it could neither read nor change. */
  readonly masked: readonly string[];
}

/** How long to wait for the last output when a background job keeps the pipe open. */
const DRAIN_MS = 50;
const JOB_POLL_MS = 1000;
const MAX_PATH_LENGTH = 4096;
const MASKED = `Secrets in this output are shown as ${MASK}. The files hold the real values.`;

/** What the session's sandbox does around one command. */
export interface Surroundings {
  readonly reactions: Reactions;
  readonly limiter: Limiter;
  /** Settles when the command may start. */
  prepare(plan: Promise<Plan>): Promise<void>;
  /** What the proxy has refused meanwhile. */
  refusedHosts(): string[];
  /** The last of the command's processes has ended. */
  onGone(): Promise<void>;
}

/** Runs a command in a sandbox. Throws if there is no sandbox to be had. */
export async function runCommand(command: Command, job: Job, backend: Backend, around: Surroundings): Promise<Ending> {
  const { reactions, limiter } = around;
  const sinks = command.stderr ? [command.stdout, command.stderr] : [command.stdout];
  const pipes = sinks.map((_, index) => join(job.supplies, '..', `output-${index}`));
  const planned = planSandbox(job, (event) => reactions.handle(event));
  let [log, unlimit]: [JobLog?, (() => void)?] = [];
  const release = (): Promise<void> => {
    unlimit?.();
    return planned.then((plan) => plan.release()).then(around.onGone, around.onGone);
  };
  const steps = [planned, makePipes(pipes, job.trustedPath), around.prepare(planned)];
  const failure = (await Promise.allSettled(steps)).find((step) => step.status === 'rejected');
  if (failure) throw await release().then(() => failure.reason);

  const plan = await planned;
  const outputs = pipes.map(readPipe);
  const maskers = outputs.map(() => new Masker(knownSecrets));
  const shown = outputs.map((output, index) => (command.isInner ? output : output.pipe(maskers[index]!)));
  const seen = new BoundedOutput();
  shown.forEach((output, index) => output.on('data', (chunk) => seen.add(chunk)).pipe(sinks[index]!, { end: false }));

  const stop = (why: string): void => {
    log?.tell(`The job was ended: ${why}.`);
    reactions.handle({ stop: why });
  };
  if (!command.isInner) limitOutput(outputs, limiter.limits.output, () => stop(overLimit('output', limiter.limits)));

  let sandbox: SandboxProcess | undefined;
  try {
    const { shell = bashOn(job.trustedPath), terminal = false } = command;
    const program = entryProgram(shell, job.trustedPath, kernelLimits(limiter.limits), terminal);
    sandbox = start(program, command.stdin, plan, backend, pipes);
    unlimit = limiter.add({ process: sandbox, temp: job.temp, stop });
    const { code, cwd } = await supervise(command, sandbox, reactions);
    if (command.signal.aborted || !command.keepsJobs) await sandbox.kill();
    const hasJobs = sandbox.isRunning();
    const open = await drain(outputs, shown, hasJobs, command.signal);
    if (hasJobs && open.length > 0) log = openJobLog(job.temp, open);
    if (hasJobs) void outlive(sandbox).then(release);
    await (hasJobs ? sweepAll() : release());
    const notes = [...(await reactions.settle()), ...(maskers.some(({ hasMasked }) => hasMasked) ? [MASKED] : [])];
    if (log) notes.push(`Its background jobs go on. What they print from now on is in ${log.path}.`);
    const evidence = { output: seen.text(), failed: code !== 0, cwd: command.cwd, hosts: around.refusedHosts() };
    return { code, cwd, notes, blocked: findBlocked(evidence, plan), masked: plan.masked };
  } catch (error) {
    await sandbox?.kill();
    for (const output of outputs) output.destroy();
    await release();
    throw error;
  }
}

function limitOutput(outputs: readonly Socket[], limit: number, onExcess: () => void): void {
  let total = 0;
  const count = ({ length }: Buffer): void => {
    if (total <= limit && (total += length) > limit) onExcess();
  };
  for (const output of outputs) output.on('data', count);
}

function start(
  program: readonly string[],
  stdin: Streams['stdin'],
  plan: Plan,
  backend: Backend,
  pipes: readonly string[],
): SandboxProcess {
  const ends = pipes.map((path) => openEnd(path, 'write'));
  try {
    return backend.spawn(plan, program, [stdin, ends[0]!, ends.at(-1)!]);
  } finally {
    for (const end of ends) closeSync(end);
  }
}

async function supervise(
  command: Command,
  sandbox: SandboxProcess,
  reactions: Reactions,
): Promise<Pick<Ending, 'code' | 'cwd'>> {
  const control = (sandbox.child.stdio[3] as Socket).on('error', () => {}).setEncoding('utf8');
  const exit = once(sandbox.child, 'exit');
  const isReady = await Promise.race([once(control, 'data').then(() => true), exit.then(() => false)]);
  try {
    if (isReady) await sandbox.verify().then(() => reactions.attach(sandbox));
  } catch (error) {
    control.destroy();
    throw error;
  }

  let cwd = '';
  control.on('data', (text: string) => (cwd = (cwd + text).slice(-MAX_PATH_LENGTH)));
  const stop = (): void => void sandbox.kill();
  command.signal.addEventListener('abort', stop);
  control.end(command.signal.aborted ? '' : `${command.cwd}\0${command.text}\0`);
  const [code, signal] = (await exit) as [number | null, NodeJS.Signals];
  command.signal.removeEventListener('abort', stop);
  await within(
    DRAIN_MS,
    finished(control).catch(() => {}),
  );
  control.destroy();
  return { code: code ?? 128 + constants.signals[signal], cwd: cwd.startsWith('/') ? cwd : undefined };
}

/**
 * Passes on what the command has written, and no more. `shown` are the streams that the outputs flow through last. It
 * gives those that background jobs still hold open, which go on flowing.
 */
export async function drain(
  outputs: readonly Socket[],
  shown: readonly Readable[],
  hasJobs: boolean,
  signal: AbortSignal,
): Promise<Readable[]> {
  const ended = Promise.allSettled(shown.map((output) => finished(output)));
  const isHeldUp = (): boolean => shown.some((output) => !output.readableEnded && output.isPaused());
  // A slow reader is waited for. A job that keeps writing is not.
  for (let rounds = 0; !(await within(DRAIN_MS, ended)) && !signal.aborted; rounds++) {
    if (hasJobs ? !isHeldUp() || rounds > 20 : !isHeldUp() && rounds > 20) break;
  }
  for (const output of shown) output.unpipe().resume();
  for (const output of outputs) output.unref();
  return shown.filter((output) => !output.readableEnded);
}

async function outlive(sandbox: SandboxProcess): Promise<void> {
  do await sleep(JOB_POLL_MS, undefined, { ref: false });
  while (sandbox.isRunning());
}

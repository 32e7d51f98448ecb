import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { constants } from 'node:os';
import { newTreeMark, ProcessTree } from '../../process/process-tree.js';
import type { Environment } from '../layout/job.js';
import { knownSecrets } from '../planner/planner.js';
import { Masker } from '../secrets/mask.js';
import { drain, type Streams } from '../run/command.js';

const GRACE_MS = 1000;

export interface Program {
  readonly path: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: Environment;
  /** Its output goes to a confined command, which must not learn a token from it. */
  readonly isMasked?: boolean;
}

/** Runs an approved program outside the sandbox, and gives its exit code. */
export async function runUnconfined({ path, args, cwd, env, isMasked }: Program, streams: Streams): Promise<number> {
  const { stdin, stdout, stderr = stdout, signal } = streams;
  signal.throwIfAborted();
  const mark = newTreeMark();
  const child = spawn(path, args, { cwd, env: { ...env, [mark]: '1' }, stdio: [stdin, 'pipe', 'pipe'] });
  const outputs = [child.stdout, child.stderr] as Socket[];
  const shown = outputs.map((output) => (isMasked ? output.pipe(new Masker(knownSecrets)) : output));
  shown.forEach((output, index) => {
    // As in a pipeline, the program is stopped by a reader that has gone, such as `head`.
    output
      .pipe(index === 0 ? stdout : stderr, { end: false })
      .once('error', () => [output, outputs[index]!].map((each) => each.destroy()));
  });
  const stop = (): void => void new ProcessTree(child, mark).terminate(GRACE_MS);
  signal.addEventListener('abort', stop);
  try {
    const [code, killedBy] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
    await drain(outputs, shown, false, signal);
    return code ?? 128 + constants.signals[killedBy];
  } finally {
    signal.removeEventListener('abort', stop);
  }
}

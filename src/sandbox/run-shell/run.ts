import { Writable } from 'node:stream';
import { BoundedOutput } from '../run/output.js';
import type { Sandbox, Terms } from '../sandbox.js';

export interface ShellCall {
  readonly command: string;
  readonly cwd: string;
  readonly timeoutSeconds: number;
}

export interface Outcome {
  /** stdout and stderr, as they were written. */
  readonly output: string;
  readonly ending: number | 'timeout' | 'cancelled';
  readonly notes: readonly string[];
}

/** Runs a command to its end or its timeout, and leaves nothing of it running. */
export async function runToEnd(
  sandbox: Sandbox,
  call: ShellCall,
  terms: Pick<Terms, 'writes' | 'restrictions' | 'readOnly' | 'folders' | 'reads' | 'newWorktrees' | 'changes'>,
  cancel: AbortSignal,
): Promise<Outcome> {
  const output = new BoundedOutput();
  const stdout = new Writable({
    write(chunk: Buffer, _encoding, done): void {
      output.add(chunk);
      done();
    },
  });
  const timeout = AbortSignal.timeout(Math.ceil(call.timeoutSeconds * 1000));
  const signal = AbortSignal.any([cancel, timeout]);
  const { code, notes, blocked } = await sandbox.run(
    { text: call.command, cwd: call.cwd, stdin: 'ignore', stdout, keepsJobs: false, signal },
    { ...terms, env: process.env, ownTemp: true },
  );
  const advice = blocked.length === 0 ? [] : ['To run outside the sandbox, use your own shell tool.'];
  return {
    output: output.text(),
    ending: cancel.aborted ? 'cancelled' : timeout.aborted && code !== 0 ? 'timeout' : code,
    notes: [...notes, ...blocked.map((what) => `The sandbox blocked ${what}.`), ...advice],
  };
}

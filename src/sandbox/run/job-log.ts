import { randomBytes } from 'node:crypto';
import { createWriteStream, openSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';

export interface JobLog {
  readonly path: string;
  /** Adds a remark of the broker's. */
  tell(remark: string): void;
}

/** Keeps what background jobs print after their command has ended. Gives nothing if the file cannot be made. */
export function openJobLog(temp: string, outputs: readonly Readable[]): JobLog | undefined {
  const path = join(temp, `job-${randomBytes(3).toString('hex')}.log`);
  let fd: number;
  try {
    // Commands can write this folder, so the file must be a new one, and not a link.
    fd = openSync(path, 'wx', 0o600);
  } catch {
    return undefined;
  }
  const file = createWriteStream(path, { fd });
  // A full disk must not hold up the jobs.
  file.on('error', () => outputs.forEach((output) => output.unpipe(file).resume()));
  for (const output of outputs) output.pipe(file, { end: false });
  void Promise.allSettled(outputs.map((output) => finished(output))).then(() => file.end());
  return { path, tell: (remark) => void file.write(`\n[acp-broker] ${remark}\n`) };
}

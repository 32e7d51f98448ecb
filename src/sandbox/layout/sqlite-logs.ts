// To read a database in WAL mode, SQLite makes two files beside it, which it cannot in a read-only folder. Empty ones will do.
import { closeSync, constants, openSync, readSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SQLITE_LOGS } from '../../policy/folders/program-data.js';
import { statsOf } from '../paths.js';
import type { Job } from './job.js';

const WAL_HEADER = /^SQLite format 3\0..\x02\x02/s;

/** An empty `source` for each such file that is missing beside a database that is opened to this command. */
export function blankLogs({ reads = [], supplies }: Job): { path: string; source: string }[] {
  const source = join(supplies, 'blank-log');
  const missing = reads
    .filter(({ path }) => WAL_HEADER.test(startOf(path)))
    .flatMap(({ path }) => SQLITE_LOGS.map((ending) => path + ending))
    .filter((path) => statsOf(path) === undefined);
  if (missing.length > 0) writeFileSync(source, '');
  return missing.map((path) => ({ path, source }));
}

function startOf(path: string): string {
  let handle: number | undefined;
  try {
    handle = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const start = Buffer.alloc(20);
    return start.toString('latin1', 0, readSync(handle, start));
  } catch {
    return '';
  } finally {
    if (handle !== undefined) closeSync(handle);
  }
}

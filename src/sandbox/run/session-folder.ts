import { chmodSync, lstatSync, mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { removeAtExit } from '../planner/planner.js';

/** The folder that holds the temporary folders of all sessions. Each sandbox hides it, but for its own part. */
export function sessionsFolder(): string {
  return join(realpathSync(tmpdir()), `acp-broker-shell-${process.getuid?.()}`);
}

export function makeSessionFolder(): string {
  const parent = sessionsFolder();
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  const stats = lstatSync(parent);
  if (!stats.isDirectory() || stats.uid !== process.getuid?.() || (stats.mode & 0o077) !== 0) {
    throw new Error(`${parent} is not a folder that only this user can open. Remove it, or set TMPDIR`);
  }
  const folder = mkdtempSync(`${parent}/`);
  removeAtExit(folder);
  return folder;
}

/** Never throws: the command's result matters more than a folder that stays behind. */
export async function removeFolder(folder: string): Promise<void> {
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true });
  await remove()
    .catch(() => makeWritable(folder).then(remove))
    .catch(() => {});
}

/** Some tools leave folders that even their owner may not empty, as Go does with its modules. */
async function makeWritable(folder: string): Promise<void> {
  chmodSync(folder, 0o700);
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    // The removal that failed may still be deleting others.
    if (entry.isDirectory()) await makeWritable(join(folder, entry.name)).catch(() => {});
  }
}

import { readlinkSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { realOrUndefined } from '../../workspace/worktree-records.js';
import { isInsideAny, statsOf } from '../paths.js';

const MAX_LINKS = 40;

/** The `PATH` for whatever runs outside the sandbox: without the folders where a command could plant a program. */
export function trustedSearchPath(searchPath: string | undefined, writable: readonly string[]): string {
  const folders = (searchPath ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  const trusted = folders.flatMap((folder) => (isPlantable(folder, writable) ? [] : (realOrUndefined(folder) ?? [])));
  // An empty PATH would mean the current folder.
  return trusted.join(delimiter) || '/dev/null';
}

/** Whether a command could change where `path` leads: it lies in a writable folder, or a link on the way to it does. */
export function isPlantable(path: string, writable: readonly string[]): boolean {
  const names = path.split('/');
  let reached = '/';
  for (let links = 0, name = names.shift(); name !== undefined; name = names.shift()) {
    reached = join(reached, name);
    if (isInsideAny(reached, writable)) return true;
    if (!statsOf(reached)?.isSymbolicLink()) continue;
    if (++links > MAX_LINKS) return true;
    const target = readlinkSync(reached);
    names.unshift(...target.split('/'));
    reached = isAbsolute(target) ? '/' : dirname(reached);
  }
  return false;
}

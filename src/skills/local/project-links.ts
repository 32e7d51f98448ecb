import { readlink } from 'node:fs/promises';
import { isAbsolute, join, resolve } from 'node:path';
import { isInside } from '../../policy/paths.js';

export const LEAVES_PROJECT = 'a link leads out of the project';
const MAX_LINKS = 40;

/**
 * Whether the way to `path` follows a link that lies in the project and ends outside it. The model can point such a
 * link anywhere, even if the way starts in the home. `project` is a real path.
 */
export async function leavesProject(path: string, project: string | undefined): Promise<boolean> {
  if (project === undefined) return false;
  const names = resolve(path).split('/');
  let reached = '/';
  let followed = 0;
  let wasSteered = false;
  for (let name = names.shift(); name !== undefined; name = names.shift()) {
    const next = join(reached, name);
    const target = await readlink(next).catch(() => undefined);
    if (target === undefined) {
      reached = next;
      continue;
    }
    if (++followed > MAX_LINKS) return true;
    wasSteered ||= isInside(next, project);
    names.unshift(...target.split('/'));
    if (isAbsolute(target)) reached = '/';
  }
  return wasSteered && !isInside(reached, project);
}

// pnpm takes the store in the home only if it can make hard links from there into the project. Between two mounts it
// cannot, so it would choose another store, and empty `node_modules`, which records the one that it was made from.
import { dirname, isAbsolute, join } from 'node:path';
import { readRecord } from '../../workspace/worktree-records.js';
import { statsOf } from '../paths.js';
import type { Environment } from './job.js';
import { pnpmFolder, readSettings } from './tool-settings.js';

/** The user's settings: pnpm reads the first file up to version 10, and the second from 11. */
const STORE_SETTINGS = { rc: /^store-dir *= *(.+)$/m, 'config.yaml': /^storeDir: *["']?([^"'\n]+).*$/m };

/** The store that pnpm uses for a project outside the sandbox, unless the project names one. */
export function pnpmStore(project: string, home: string, env: Environment): string {
  const written = Object.entries(STORE_SETTINGS).map(([name, store]) =>
    store.exec(readSettings(join(pnpmFolder(home, env), name)))?.[1]?.trim(),
  );
  const inNpmrc = STORE_SETTINGS.rc.exec(readRecord(join(home, '.npmrc')) ?? '')?.[1]?.trim();
  const chosen = [env.pnpm_config_store_dir, env.npm_config_store_dir, ...written.toReversed(), inNpmrc]
    .map((path) => path?.replace(/^~(?=\/)/, home))
    .find((path) => path !== undefined && isAbsolute(path));
  if (chosen !== undefined) return chosen;
  // For a project on another disk, it keeps one at the top of that disk.
  const device = statsOf(project)?.dev;
  for (let folder = dirname(project); device !== statsOf(home)?.dev && folder !== '/'; folder = dirname(folder)) {
    if (statsOf(folder)?.dev === device && statsOf(join(folder, '.pnpm-store'))?.isDirectory())
      return join(folder, '.pnpm-store');
  }
  return join(pnpmHome(home, env), 'store');
}

/** It also holds the versions of pnpm that projects ask for. */
export function pnpmHome(home: string, env: Environment): string {
  return env.PNPM_HOME || join(env.XDG_DATA_HOME || join(home, '.local/share'), 'pnpm');
}

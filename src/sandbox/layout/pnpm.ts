// pnpm takes the store in the home only if it can make hard links from there into the project. Between two mounts it
// cannot, so it would choose another store, and empty `node_modules`, which records the one that it was made from.
import { writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { readRecord, realOrUndefined } from '../../workspace/worktree-records.js';
import { statsOf } from '../paths.js';
import type { Environment, Job, Link } from './job.js';
import { holdsNoSecret } from './tool-settings.js';

/** The user's settings: pnpm reads the first file up to version 10, and the second from 11. */
const FILES = [
  { name: 'rc', store: /^store-dir *= *(.+)$/m, line: (path: string) => `store-dir=${path}` },
  {
    name: 'config.yaml',
    store: /^storeDir: *["']?([^"'\n]+).*$/m,
    line: (path: string) => `storeDir: ${JSON.stringify(path)}`,
  },
];

/** The store that pnpm uses for a project outside the sandbox, unless the project names one. */
export function pnpmStore(project: string, home: string, env: Environment): string {
  const written = FILES.map(({ name, store }) => store.exec(usersOwn(name, home, env))?.[1]?.trim());
  const inNpmrc = FILES[0]!.store.exec(readRecord(join(home, '.npmrc')) ?? '')?.[1]?.trim();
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

/** The user's settings with the store spelled out. A project's own setting outranks these, as it would not a variable. */
export function writePnpmSettings({ caches, home, env, supplies }: Job): Link[] {
  const cache = caches.find(({ isPnpmStore }) => isPnpmStore);
  if (cache === undefined) return [];
  return FILES.map(({ name, store, line }) => {
    const text = usersOwn(name, home, env);
    const target = join(supplies, `pnpm-${name}`);
    writeFileSync(target, `${holdsNoSecret(text) ? text.replace(store, '') : ''}\n${line(cache.path)}\n`);
    return { path: join(home, '.config/pnpm', name), target };
  });
}

function usersOwn(name: string, home: string, env: Environment): string {
  return readRecord(realOrUndefined(join(env.XDG_CONFIG_HOME || join(home, '.config'), 'pnpm', name)) ?? '') ?? '';
}

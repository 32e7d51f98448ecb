import { createHash } from 'node:crypto';
import { basename, isAbsolute, join } from 'node:path';
import { isInside } from '../../policy/paths.js';
import { realOrUndefined } from '../../workspace/worktree-records.js';
import { realPaths } from '../paths.js';
import type { Cache, Environment } from './job.js';
import { pnpmHome, pnpmStore } from './pnpm.js';

/** Folders in the home where tools keep their own state beside their caches. They start empty. */
const STATE_FOLDERS = ['.cache', '.npm', '.cargo', '.gradle'];

/** Folders in the home that hold only downloads and build results. They start with what the user's own hold. */
const DOWNLOAD_FOLDERS = [
  '.npm/_cacache',
  '.local/share/uv/python',
  '.yarn/berry',
  '.bun/install/cache',
  '.cargo/registry',
  '.cargo/git',
  'go/pkg',
  '.m2/repository',
  '.gradle/caches',
  '.gradle/wrapper',
  ...['pip', 'uv', 'pypoetry', 'go-build', 'node', 'node-gyp', 'yarn', 'pnpm', 'ms-playwright'].map(
    (name) => `.cache/${name}`,
  ),
];

/** The same for tools that fewer people have. Each costs a mount, so one that the user lacks is left to the state folders. */
const RARER_FOLDERS = [
  '.npm/_npx',
  ...'puppeteer Cypress prisma selenium electron composer golangci-lint ms-playwright-go'
    .split(' ')
    .map((name) => `.cache/${name}`),
];

/** Variables by which a user moves one of those folders, and the folder that each stands for. */
const MOVED_BY = { XDG_CACHE_HOME: '.cache', npm_config_cache: '.npm', CARGO_HOME: '.cargo', GOPATH: 'go' };

/** The caches of one session, each with a numbered folder under `folder`. `extra` are those of `sandbox.caches`. */
export function listCaches(
  project: string,
  home: string,
  env: Environment,
  extra: readonly string[],
  folder: string,
): Cache[] {
  const seeded = (name: string): Omit<Cache, 'source'> => ({
    path: join(home, name),
    seed: realOrUndefined(usersOwn(name, home, env)),
  });
  const store = pnpmStore(project, home, env);
  const caches = [
    ...STATE_FOLDERS.map((name) => ({ path: join(home, name) })),
    ...DOWNLOAD_FOLDERS.map(seeded),
    ...RARER_FOLDERS.map(seeded).filter(({ seed }) => seed !== undefined),
    // At its own path, which `node_modules` records.
    { path: store, seed: realOrUndefined(store), isPnpmStore: true },
    ...[pnpmHome(home, env)]
      .filter((path) => !isInside(home, path))
      .map((path) => ({ path, seed: realOrUndefined(path) })),
    // Yarn 1 keeps root's cache there, as in a container.
    ...(process.getuid?.() === 0 ? realPaths(['/usr/local/share/.cache/yarn']) : []).map((path) => ({
      path,
      seed: path,
    })),
    ...extra.map((path) => ({ path, seed: realOrUndefined(path) })),
  ];
  return caches.map((cache) => ({ ...cache, source: join(folder, digest(cache.path)) }));
}

/** Where the caches of one project are kept between sessions. */
export function cacheStore(project: string, home: string, env: Environment): string {
  return join(usersOwn('.cache/acp-broker', home, env), 'sandbox', `${basename(project)}-${digest(project)}`);
}

/** Seatbelt cannot put one folder in the place of another, so on macOS each tool is told where its cache is. */
export function cacheVariables(caches: readonly Cache[], home: string): Record<string, string> {
  const folders = {
    ...MOVED_BY,
    GOPATH: 'go/pkg',
    GOCACHE: '.cache/go-build',
    PIP_CACHE_DIR: '.cache/pip',
    UV_CACHE_DIR: '.cache/uv',
    GRADLE_USER_HOME: '.gradle',
  };
  return Object.fromEntries(
    Object.entries(folders).flatMap(([variable, name]) =>
      caches.filter(({ path }) => path === join(home, name)).map(({ source }) => [variable, source]),
    ),
  );
}

function usersOwn(name: string, home: string, env: Environment): string {
  for (const [variable, folder] of Object.entries(MOVED_BY)) {
    const moved = env[variable] ?? '';
    if (isAbsolute(moved) && name.startsWith(`${folder}/`)) return join(moved, name.slice(folder.length));
  }
  return join(home, name);
}

function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}

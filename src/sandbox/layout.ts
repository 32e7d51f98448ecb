import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isInside } from '../policy/paths.js';
import { realOrUndefined, siblingsOf } from '../workspace/worktree-records.js';
import { commitPaths } from './git-access.js';
import type { Job, Link } from './job.js';
import { isInsideAny, outermost } from './paths.js';
import { MAX_LISTED_ENTRIES, ReadList } from './read-list.js';
import { Survey } from './survey.js';
import { writeGuards } from './write-guards.js';

/** The file system as one command sees it. The deepest entry that covers a path decides. */
export interface Layout {
  readonly hidden: readonly string[];
  readonly readable: readonly string[];
  readonly writable: readonly string[];
  readonly unwritable: readonly string[];
  readonly credentials: readonly string[];
  /** Links in hidden folders that lead to something readable. */
  readonly links: readonly Link[];
  readonly standIns: Readonly<Record<string, string>>;
  readonly notes: readonly string[];
}

/** The top-level folders that hold programs. All others are hidden, since projects may be kept in any of them. */
const SYSTEM = /^(bin|sbin|lib\w*|usr|etc|opt|nix|gnu|snap|proc|sys|dev|System|Library|Applications|private)$/;
const SYSTEM_PRIVATE = [
  '/etc/shadow',
  '/etc/shadow-',
  '/etc/gshadow',
  '/etc/gshadow-',
  '/etc/ssh',
  '/etc/ssl/private',
  '/private/tmp',
  '/private/var/tmp',
  '/private/var/folders',
  '/private/var/root',
];

/** `gitSources` are git's config files and its hooks folder. */
export function layOut(job: Job, gitSources: readonly string[]): Layout {
  const home = realOrUndefined(job.home) ?? job.home;
  if (job.folders.some((folder) => isInside(home, folder))) {
    throw new Error("the session's folders hold the home, which must stay hidden: open the session in a project");
  }
  const own = outermost([...job.folders, ...(job.worktree ? commitPaths(job.worktree) : [])]);
  // A grant that has become a link since it was given could lead anywhere.
  const grants = job.grants.filter(({ path }) => realOrUndefined(path) === path && !isInsideAny(path, own));
  const granted = outermost(grants.map(({ path }) => path));
  const siblings = [
    ...grants.flatMap(({ except = [] }) => except),
    ...((job.worktree && siblingsOf(job.worktree)) ?? []),
  ].filter((path) => !isInsideAny(path, own) && !grants.some((grant) => grant.path === path));
  const roots = [...own, ...granted];

  const parted = granted.filter((root) => process.platform === 'linux' && own.some((path) => isInside(path, root)));
  const list = new ReadList(own, siblings);
  for (const root of parted) list.addByEntry(root);

  // Each folder is surveyed from its own top: a worktree in the primary's `.claude` is not a setting of the primary's.
  const folders = outermost(job.folders);
  const survey = new Survey([...siblings, ...job.sealed, ...folders]);
  for (const root of [...folders, ...granted]) survey.walk(root);

  const foreign = job.foreign.filter((path) => dirname(path) !== '/' && !isInsideAny(path, roots));
  const hidden = [
    ...hiddenFolders(),
    home,
    dirname(job.scratch),
    ...parted,
    ...siblings,
    ...foreign,
    ...job.sealed,
  ].filter((path) => path !== '/');
  // The library lets a path that is allowed by name through, whatever denies it.
  const readOnly = [...granted.filter((root) => !parted.includes(root)), ...list.paths].filter(
    (path) => !isInsideAny(path, [...survey.credentials, ...job.sealed]),
  );
  const links = linksTo([...roots, home], [...job.spellings, ...job.grants.map(({ path }) => path), job.home]);
  return {
    ...(job.writes ? writeGuards(job, survey, gitSources) : { unwritable: [], standIns: {} }),
    hidden,
    readable: [...own, job.scratch, ...readOnly],
    writable: job.writes ? [...own, job.scratch] : [job.scratch],
    credentials: survey.credentials,
    links: [
      ...list.links,
      ...[...new Set(siblings)].map(signOfLife),
      ...links.filter(({ path }) => isInsideAny(path, hidden) && !isInsideAny(path, roots)),
    ],
    notes: list.cutShort.map((folder) => `Only part of ${folder} is visible: ${MAX_LISTED_ENTRIES} entries at most.`),
  };
}

/** git calls a worktree prunable unless it has a `.git`. A link to nowhere will do. */
function signOfLife(sibling: string): Link {
  return { path: join(sibling, '.git'), target: 'hidden-by-the-sandbox' };
}

function hiddenFolders(): string[] {
  const folders = readdirSync('/', { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return [...folders.filter(({ name }) => !SYSTEM.test(name)).map(({ name }) => `/${name}`), ...SYSTEM_PRIVATE];
}

/** The links by which `spellings` reach the roots, such as a `~/.codex` that leads into a dotfiles folder. */
function linksTo(roots: readonly string[], spellings: readonly string[]): Link[] {
  const links = new Map<string, string>();
  for (const spelling of spellings) {
    if (!isInsideAny(realOrUndefined(spelling) ?? '', roots)) continue;
    let folder = '/';
    for (const name of spelling.split('/')) {
      const path = join(folder, name);
      folder = realOrUndefined(path) ?? path;
      if (folder !== path) links.set(path, folder);
    }
  }
  return [...links].map(([path, target]) => ({ path, target }));
}

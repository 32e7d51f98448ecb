import { readdirSync, readlinkSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { readDisk } from '../../workspace/disk.js';
import { realOrUndefined, siblingsOf } from '../../workspace/worktree-records.js';
import { gitPaths, ownGitFolders, settingsOf } from '../git/access.js';
import type { OnceHidden } from '../git/once-hidden.js';
import { Tracked } from '../git/tracked.js';
import { closedSockets } from '../network/unix-sockets.js';
import { isInsideAny, outermost, overlapsAny, statsOf } from '../paths.js';
import type { Job, Link } from './job.js';
import { projectsInOpened } from './opened-folders.js';
import { PathRules, ruleToOpen } from './path-rules.js';
import { isPlantable } from './search-path.js';
import { Survey, type SurveyCache } from './survey.js';
import { findToolchains } from './toolchains.js';
import { writeGuards } from './write-guards.js';

/** The file system as one command sees it, in real paths. The deepest entry that covers a path decides. */
export interface Layout {
  /** Folders that seem empty. What no entry covers is hidden too. */
  readonly hidden: readonly string[];
  /** Of those, the other projects in a folder that is opened to this command. */
  readonly closedProjects: readonly string[];
  readonly readable: readonly string[];
  readonly writable: readonly string[];
  /** Paths in the writable folders that stay as they are. One that is missing is watched for. */
  readonly unwritable: readonly string[];
  /** What not even a person can let git change in the sandbox. */
  readonly fixed: readonly string[];
  /** What has a protected name, before links are followed. */
  readonly settings: readonly string[];
  /** Files and folders that can be neither read nor changed: credentials, and what a `Read` rule covers. */
  readonly masked: readonly string[];
  /** Unix sockets that were made outside. */
  readonly sockets: readonly string[];
  /** Of those, what a `Read` rule covers. */
  readonly unreadable: readonly string[];
  /** The project's masked credentials that a person could open, each by the path at which it was found. */
  readonly openable: ReadonlyMap<string, string>;
  /** Those that a person has opened. */
  readonly opened: readonly string[];
  /** The masked files that git tracks. */
  readonly hiddenFromGit: readonly string[];
  /** Credentials that are not masked, since git tracks them or the config names them. */
  readonly shownCredentials: ReadonlyMap<string, Stats | undefined>;
  /** Links in hidden folders that lead to something readable. */
  readonly links: readonly Link[];
  /** The checkouts of the session's repositories that may be out of sight. */
  readonly unseenWorktrees: readonly string[];
  /** Protected links, to be put back if the command changes them. */
  readonly keptLinks: readonly Link[];
  readonly gitFolders: readonly string[];
  /** The protected names and the repositories that the writable folders hold by now. */
  searchAgain(): Pick<Survey, 'settings' | 'gitFolders'>;
}

/** The top-level folders that hold programs. All others are hidden, since projects may be kept in any of them. */
const SYSTEM = /^(bin|sbin|lib\w*|usr|etc|opt|nix|gnu|snap|sys|System|Library|Applications|private)$/;
const SYSTEM_PRIVATE = [
  ...['shadow', 'shadow-', 'gshadow', 'gshadow-', 'ssh', 'ssl/private'].map((name) => `/etc/${name}`),
  ...['tmp', 'var/tmp', 'var/folders', 'var/root'].map((name) => `/private/${name}`),
];

/** `gitSources` are git's config files and its hooks folder. */
export function layOut(job: Job, gitSources: readonly string[], cache: SurveyCache, onceHidden: OnceHidden): Layout {
  const facts = readDisk(job.home, Infinity);
  const real = (paths: readonly string[]): string[] => [
    ...new Set(paths.flatMap((path) => facts.realPath(path) ?? [])),
  ];
  const { own, granted, siblings } = rootsOf(job);
  const toolchains = findToolchains(job);
  const system = systemFolders();
  const roots = [...own, ...granted];
  const sealed = real(job.sealed);

  // Each folder is surveyed from its own top: a worktree in the primary's `.claude` is not a setting of the primary's.
  const folders = outermost(job.folders);
  const rules = new PathRules(job, facts);
  const tracked = new Tracked(job);
  const isShown = (file: string): boolean => {
    const blob = tracked.blobOf(file);
    return blob !== undefined && !onceHidden.holds(file, blob);
  };
  const skipped = [...siblings, ...sealed, ...folders];
  const survey = new Survey(skipped, rules, cache, { isShown, holdsAny: (folder) => tracked.holdsAny(folder) });
  for (const root of [...folders, ...granted]) survey.walk(root);
  const tools = outermost(toolchains.paths).filter((path) => !isInsideAny(path, [...roots, ...sealed]));
  const ruledElsewhere = real(rules.bases).filter((base) => isInsideAny(base, [...system, ...tools]));
  for (const base of outermost(ruledElsewhere)) if (!isInsideAny(base, roots)) survey.walk(base, true);

  const foreign = job.foreign.filter((path) => dirname(path) !== '/' && !isInsideAny(path, roots));
  const { closed, shown } = projectsInOpened(job, survey, own);
  const hidden = [job.home, ...siblings, ...foreign, ...closed, ...sealed, ...real(SYSTEM_PRIVATE)].filter(
    (path) => path !== '/',
  );
  // The survey masks a folder that it meets file by file.
  const unmet = real(rules.named.read).filter((path) => !survey.unwritable.includes(path));
  const unreadable = [...real(survey.unreadable), ...unmet];
  const found = [...survey.credentials, ...toolchains.credentials];
  const isOpened = (kind: 'read' | 'edit', path: string): boolean =>
    (rules.names(kind, path, 'credential') || job.changeable.includes(path)) && statsOf(path)?.isFile() === true;
  const tops = [...folders, ...job.checkouts.map(({ top }) => top)];
  const ofProject = survey.credentials.flatMap((path) => {
    const file = realOrUndefined(path) ?? '/';
    const isFree = !isInsideAny(file, [...unreadable, ...sealed]) && rules.covering(file) !== 'read';
    return isInsideAny(path, tops) && isFree && statsOf(file)?.isFile() ? [[path, file] as const] : [];
  });
  const opened = ofProject
    .map(([, file]) => file)
    .filter((file) => job.opened.includes(ruleToOpen(file, real(job.anchors)[0]!)) && !job.changeable.includes(file));
  const isRead = (path: string): boolean => isOpened('read', path) || isNamedIn(job.extraReads, path);
  const onlyRead = found.filter((path) => isRead(path) && !isOpened('edit', path));
  const named = found.filter((path) => onlyRead.includes(path) || isOpened('edit', path));
  const untracked = real(found.filter((path) => !named.includes(path))).filter((path) => !isShown(path));
  onceHidden.add(untracked);
  const credentials = untracked.filter((path) => !opened.includes(path));
  const masked = [...new Set([...unreadable, ...credentials, ...sealed.filter((path) => statsOf(path)?.isFile())])];
  const gitSettings = ownGitFolders(job).flatMap(settingsOf);
  const isKept = (path: string): boolean => !overlapsAny(path, job.lifted) || isInsideAny(path, gitSettings);
  const isWalled = (path: string): boolean => isKept(path) && !mayBeEdited(path, job, rules);
  const guards = job.writes ? [...writeGuards(job, survey, gitSources), ...onlyRead, ...opened].filter(isWalled) : [];
  const writable = job.writes ? own.filter((path) => rules.covering(path) === undefined) : [];
  const isAllowed = (path: string): boolean => rules.covering(path) !== 'read';
  const spellings = [...job.spellings, ...job.grants.map(({ path }) => path), ...job.extraReads];
  const worktrees = ownGitFolders(job).flatMap((commonFolder) => siblingsOf({ commonFolder, top: '' }) ?? []);
  const unseenWorktrees = [...new Set([...siblings, ...worktrees.filter((top) => !isInsideAny(top, own))])];
  return {
    unseenWorktrees,
    hidden,
    closedProjects: closed,
    readable: [
      ...system,
      ...[...roots, ...shown, ...tools].filter(isAllowed),
      ...opened.filter((file) => !isInsideAny(file, roots)),
      job.supplies,
    ],
    writable: [...writable, job.temp],
    unwritable: real([...guards, ...rules.named.edit]).filter((path) => isInsideAny(path, writable) && isKept(path)),
    fixed: [...masked, ...opened, ...sealed, ...real(job.guarded), ...gitSettings],
    settings: survey.settings.filter(isWalled),
    masked,
    sockets: closedSockets(job, survey.sockets),
    unreadable,
    openable: new Map(ofProject.filter(([, file]) => credentials.includes(file))),
    opened,
    hiddenFromGit: masked.flatMap((path) => tracked.filesAt(path)),
    shownCredentials: new Map([...survey.shownCredentials, ...real(named).map((path) => [path, undefined] as const)]),
    links: [
      ...unseenWorktrees.map(linkAgainstPruning),
      ...linksTo([...roots, ...tools, job.home], [...spellings, ...toolchains.spellings]),
      ...linksTo(system, topLevel()),
    ],
    keptLinks: linksAmong([...guards, ...survey.credentials, ...survey.unreadable], job.folders),
    gitFolders: survey.gitFolders,
    searchAgain(): Pick<Survey, 'settings' | 'gitFolders'> {
      const again = new Survey(skipped, rules, cache);
      for (const root of folders) again.walk(root);
      return { settings: again.settings.filter(isWalled), gitFolders: again.gitFolders };
    },
  };
}

/** Whether an allow rule opens all of a protected file or folder. None opens git's own, or the broker's. */
function mayBeEdited(path: string, { guarded, sealed }: Job, rules: PathRules): boolean {
  const isNamed =
    rules.names('edit', `${path}/\u0001/\u0001`, 'protected') ||
    (rules.names('edit', path, 'protected') && statsOf(path)?.isFile() === true);
  const isOwn = /\/(\.git(\/|$)|\.acp-broker\.yaml$)/i.test(path) || isInsideAny(path, [...guarded, ...sealed]);
  return isNamed && !isOwn && rules.covering(path) === undefined;
}

/**
 * The protected paths that are links, at the top of a folder or of its `.git`. A mount protects a link's target, but
 * cannot stop the link from being replaced.
 */
function linksAmong(paths: readonly string[], folders: readonly string[]): Link[] {
  const tops = new Set(folders.flatMap((folder) => [folder, join(folder, '.git')]));
  return [...new Set(paths)]
    .filter((path) => tops.has(dirname(path)) && statsOf(path)?.isSymbolicLink())
    .map((path) => ({ path, target: readlinkSync(path) }));
}

/** What the session may write, what else it may read, and the other worktrees, which it may not. */
function rootsOf(job: Job): { own: string[]; granted: string[]; siblings: string[] } {
  const own = outermost([...job.folders, ...gitPaths(job)]);
  // A grant that has become a link since it was given could lead anywhere.
  const grants = job.grants.filter(({ path }) => realOrUndefined(path) === path && !isInsideAny(path, own));
  const extraReads = job.extraReads.flatMap((path) => (isPlantable(path, own) ? [] : (realOrUndefined(path) ?? [])));
  const granted = outermost([...grants.map(({ path }) => path), ...extraReads]);
  const siblings = [
    ...grants.flatMap(({ except = [] }) => except),
    ...((job.worktree && siblingsOf(job.worktree)) ?? []),
  ].filter((path) => !isInsideAny(path, own) && !grants.some((grant) => grant.path === path));
  return { own, granted, siblings };
}

/** Whether the user named this very file or folder, and not a link that leads to it from elsewhere. */
function isNamedIn(paths: readonly string[], path: string): boolean {
  const named = paths.map((each) => join(realOrUndefined(dirname(each)) ?? '/', each.slice(dirname(each).length)));
  return named.includes(path);
}

/** git calls a worktree prunable unless it has a `.git`. A link to nowhere will do. */
function linkAgainstPruning(sibling: string): Link {
  return { path: join(sibling, '.git'), target: 'hidden-by-the-sandbox' };
}

function topLevel(): string[] {
  return readdirSync('/').map((name) => `/${name}`);
}

function systemFolders(): string[] {
  return topLevel().filter((path) => SYSTEM.test(path.slice(1)) && statsOf(path)?.isDirectory());
}

/** The links by which `spellings` reach the roots, such as a `~/.codex` that leads into a dotfiles folder. */
function linksTo(roots: readonly string[], spellings: readonly string[]): Link[] {
  const links = new Map<string, string>();
  for (const spelling of spellings) {
    const target = realOrUndefined(spelling) ?? '';
    if (target === spelling || !isInsideAny(target, roots)) continue;
    let folder = '/';
    for (const name of spelling.split('/')) {
      const path = join(folder, name);
      folder = realOrUndefined(path) ?? path;
      if (folder !== path) links.set(path, folder);
    }
  }
  return [...links].map(([path, target]) => ({ path, target }));
}

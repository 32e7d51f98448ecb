import { readlinkSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { isInside } from '../../policy/paths.js';
import { checkoutOf, readRecord } from '../../workspace/worktree-records.js';
import { adminFolders, innerGitFolders, ownGitFolders, sharedGitFolders } from '../git/access.js';
import { commonFolderOf, repositoryAt } from '../git/repository.js';
import type { Job } from '../layout/job.js';
import type { Layout } from '../layout/layout.js';
import { childrenOf, isInsideAny, statsOf } from '../paths.js';
import { activeParts } from './repositories.js';

/** An editor that saves a file may remove it for a moment. One that stays away this long has been deleted. */
const GONE_MS = 500;
/** What git's folder is searched for by content, and so may come to exist. */
const GIT_PART = /\/\.git(\/(.+\/)?(config|config\.worktree|hooks|modules|worktrees))?$/;

/** More empty folders than this are not searched, and count as a file. */
const MAX_FOLDERS = 50;

export type Guards = Pick<Layout, 'unwritable' | 'settings' | 'keptLinks' | 'writable'> &
  Partial<Pick<Layout, 'searchAgain'>>;

/** The protected files that one command started with, against which a new one shows. */
export class Baseline {
  /** What is guarded by a mount, or is a link, and how to recognise it. */
  readonly #known: Map<string, string> = new Map();
  readonly #missingSince: Map<string, number> = new Map();
  /** The paths at which something would be obeyed at once. */
  readonly #paths: readonly string[];
  /** The session's own git folders that are writable as a whole. */
  readonly #tops: readonly string[];

  constructor(
    readonly job: Job,
    private readonly layout: Guards,
    /** When the last search began. What a person has approved since is not new. */
    public lookedAt: number = Date.now(),
  ) {
    this.#tops = ownGitFolders(job).filter((folder) => !sharedGitFolders(job).includes(folder));
    for (const path of [...layout.unwritable, ...layout.settings]) this.accept(path);
    // The ref of another checkout comes and goes as git packs it. To set it aside would lose that checkout's commits.
    const refs = sharedGitFolders(job).flatMap((common) => [join(common, 'refs'), join(common, 'logs')]);
    const watched = layout.unwritable.filter((path) => !isInsideAny(path, refs));
    this.#paths = [...new Set([...watched, ...layout.keptLinks.map(({ path }) => path)])];
    for (const { path } of layout.keptLinks) this.accept(path);
  }

  accept(path: string): void {
    const identity = identityOf(path);
    if (identity !== undefined) this.#known.set(path, identity);
  }

  /** Whether a guarded file has gone, and may yet come back. */
  get missesFile(): boolean {
    return this.#missingSince.size > 0;
  }

  /** The target that a link at this path must have. */
  linkAt(path: string): string | undefined {
    const isKept = this.layout.keptLinks.some((link) => link.path === path);
    return isKept ? /^link (.*)/s.exec(this.#known.get(path) ?? '')?.[1] : undefined;
  }

  /** The folders in which a change can matter, each with the names that do. All names matter if there are none. */
  places(): [folder: string, name?: string][] {
    const inGit = this.#tops.flatMap((folder) => ['config', 'commondir', 'hooks'].map((name) => join(folder, name)));
    return [...this.#paths, ...inGit].flatMap((path) => {
      // One that is guarded can be deleted outside. Those in subfolders are too many to watch.
      if (this.#isGuarded(path) && this.linkAt(path) === undefined)
        return this.job.folders.includes(dirname(path)) ? [[dirname(path), basename(path)]] : [];
      const steps = this.#stepsTo(path).map((step): [string, string] => [dirname(step), basename(step)]);
      return [
        ...steps,
        ...(GIT_PART.test(path) ? [[path] as [string]] : foldersIn(path).map((each): [string] => [each])),
      ];
    });
  }

  /** What has appeared at the fixed paths and in the session's own repositories. */
  newAtTop(): string[] {
    this.#forgetDeleted();
    const found = this.#paths.flatMap((path) => (GIT_PART.test(path) ? [] : this.#newAt(path)));
    const gitFolders = [
      ...new Set([...this.#tops, ...this.job.folders.map((top) => join(top, '.git')), ...this.#adminFolders()]),
    ];
    return [...found, ...gitFolders.flatMap((path) => this.#newInGit(path, this.#tops))];
  }

  /** What has appeared anywhere else. */
  newBelow(): string[] {
    const { settings, gitFolders } = this.layout.searchAgain?.() ?? { settings: [], gitFolders: [] };
    const found = settings.flatMap((path) => {
      if (basename(path) === '.git') return this.#newInGit(path, gitFolders);
      return this.#newAt(path).filter((each) => !this.#isCopy(each));
    });
    const all = [...new Set([...gitFolders, ...this.#tops, ...this.#adminFolders()])];
    const inner = activeParts(all.flatMap(innerGitFolders), (part) => this.#isLeftAlone(part), this.job);
    return [...found, ...inner, ...gitFolders.flatMap((path) => this.#newInGit(path, gitFolders))];
  }

  /** With those that the command is adding to a repository of which it can write only a part. */
  #adminFolders(): string[] {
    const addedTo = this.job.newWorktrees.length > 0 ? sharedGitFolders(this.job) : [];
    return [...adminFolders(this.job), ...addedTo.flatMap((common) => childrenOf(join(common, 'worktrees')))];
  }

  #newAt(path: string): string[] {
    if (this.#isLeftAlone(path)) return [];
    const link = this.#stepsTo(path).find((step) => statsOf(step)?.isSymbolicLink());
    if (link !== undefined) return this.#isGuarded(link) ? [] : [link];
    if (this.linkAt(path) !== undefined) return [path];
    // An agent keeps its worktrees in its own folder. They are searched like any other subfolder.
    const worktrees = join(path, 'worktrees');
    const parts = statsOf(worktrees)?.isDirectory() ? childrenOf(path).filter((each) => each !== worktrees) : [path];
    return parts.filter((part) => !this.#isGuarded(part) && holdsFile(part));
  }

  #newInGit(path: string, gitFolders: readonly string[]): string[] {
    const stats = statsOf(path);
    if (stats === undefined || this.#isLeftAlone(path)) return [];
    if (stats.isDirectory()) return activeParts([path], (part) => this.#isLeftAlone(part), this.job);
    // A worktree's or a submodule's `.git` must lead to where settings are searched for, and later guarded.
    const target = repositoryAt(dirname(path))?.gitFolder ?? '/';
    const owners = [...gitFolders, ...ownGitFolders(this.job)];
    const isOwned = owners.some((owner) => commonFolderOf(target) === owner || isInside(target, `${owner}/modules`));
    return isOwned ? [] : [path];
  }

  /** Whether a new checkout in the workspace only has what the workspace itself has there. */
  #isCopy(path: string): boolean {
    const top = checkoutOf(dirname(path));
    if (top === undefined || top === this.job.workspace || !isInside(top, this.job.workspace)) return false;
    const original = join(this.job.workspace, relative(top, path));
    return this.#isGuarded(original) && holdsOnly(path, original);
  }

  #isLeftAlone(path: string): boolean {
    return isInsideAny(path, this.job.lifted) || this.#isGuarded(path);
  }

  #isGuarded(path: string): boolean {
    for (let step = path; step !== '/'; step = dirname(step)) {
      if (this.#known.has(step) && this.#known.get(step) === identityOf(step)) return true;
    }
    return false;
  }

  #forgetDeleted(): void {
    for (const path of this.#known.keys()) {
      if (statsOf(path) !== undefined || this.linkAt(path) !== undefined) this.#missingSince.delete(path);
      else if (!this.#missingSince.has(path)) this.#missingSince.set(path, Date.now());
      else if (Date.now() - this.#missingSince.get(path)! > GONE_MS)
        for (const each of [this.#known, this.#missingSince]) each.delete(path);
    }
  }

  /** The paths from a writable folder down to this one. */
  #stepsTo(path: string): string[] {
    const isBelow = isInsideAny(dirname(path), this.layout.writable);
    return isBelow ? [...this.#stepsTo(dirname(path)), path] : [];
  }
}

/** A link is known by its target. Anything else lies under a mount, and so changes only if its folder is swapped. */
function identityOf(path: string): string | undefined {
  try {
    const stats = statsOf(path);
    if (stats?.isSymbolicLink()) return `link ${readlinkSync(path)}`;
    return stats && `in ${statsOf(dirname(path))?.ino}`;
  } catch {
    return undefined;
  }
}

/** Nothing obeys an empty folder. One that may not be listed can hold anything. */
function holdsFile(path: string): boolean {
  const entries = [path];
  for (const entry of entries) {
    const stats = statsOf(entry);
    if (stats === undefined) continue;
    if (!stats.isDirectory() || (stats.mode & 0o500) !== 0o500) return true;
    const children = childrenOf(entry);
    if (entries.length + children.length > MAX_FOLDERS) return true;
    entries.push(...children);
  }
  return false;
}

function foldersIn(path: string): string[] {
  const isFolder = (each: string): boolean => statsOf(each)?.isDirectory() === true;
  const folders = [path].filter(isFolder);
  for (const folder of folders) {
    const children = folder === join(path, 'worktrees') ? [] : childrenOf(folder);
    folders.push(...children.slice(0, Math.max(0, MAX_FOLDERS - folders.length)).filter(isFolder));
  }
  return folders;
}

function holdsOnly(copy: string, original: string): boolean {
  const stats = statsOf(copy);
  if (stats?.isDirectory()) return childrenOf(copy).every((each) => holdsOnly(each, join(original, basename(each))));
  const text = readRecord(copy);
  return text !== undefined && text === readRecord(original);
}

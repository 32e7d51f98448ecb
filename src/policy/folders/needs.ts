// The worktrees and projects beyond the session's folders that a part of an action works in.
import type { Action } from '../action.js';
import { isChange, onlyReads, type Part } from '../effects.js';
import type { Areas } from '../files/areas.js';
import { isScratch } from '../files/scratch.js';
import { isConfined } from '../judge.js';
import { isInside, under } from '../paths.js';
import { folderOf, parseGit } from '../programs/git/command.js';
import { baseName, isLiteral, literal } from '../shell/step.js';
import { rootOf } from '../scope.js';
import { mayBeAdded } from './eligible.js';
import { checkoutAt, nearestWith } from './nearest.js';

/** They mark a project that is in no repository. */
const MANIFESTS = ['package.json', 'deno.json', 'pyproject.toml', 'go.mod', 'Cargo.toml', 'pom.xml', 'Gemfile'];
const LIBRARY = /\/(?:pkg\/mod|node_modules|site-packages)(?:\/|$)/;
/** The options of `git worktree add` that take the next word, also at the end of a bundle such as `-fb`. */
const TAKES_VALUE = /^(?:-[a-z]*[bB]|--reason)$/;
const NO_WORD = literal('');

export class FolderNeeds {
  constructor(
    private readonly action: Action,
    private readonly areas: Areas,
  ) {}

  /** The real paths of the folders that the session lacks, and that could be added. */
  of(part: Part): string[] {
    const { situation, settings } = this.areas;
    const { readGrants, facts } = situation;
    const confined = isConfined(this.action);
    const { read = [], write = [] } = (confined && settings.sandboxPaths) || {};
    const isIn = (real: string, folders: readonly string[]): boolean =>
      folders.some((folder) => isInside(real, facts.realPath(folder) ?? folder));
    const lacks = (real: string): boolean => !rootOf(real, situation) && !isIn(real, write);
    const isVisible = (real: string): boolean =>
      isIn(real, read) || readGrants.some(({ path, except = [] }) => isInside(real, path) && !isIn(real, except));

    const made = this.worktreesMadeBy(part);
    const isRead = onlyReads(part.effects);
    const places = part.effects.files.flatMap((file) => (file.place && file.use !== 'run' ? [file] : []));
    const changed = places.filter(isChange).map(({ place }) => place.real);
    const seen = [...places.map(({ place }) => place.real), ...this.#foldersOf(part)];
    // A read needs no folder, unless the sandbox would hide the checkout from it.
    const looksAt = (isRead && !confined ? [] : seen)
      .filter((real) => lacks(real) && !isVisible(real))
      .flatMap((real) => this.#projectAt(real) ?? [])
      .filter((folder) => this.isWorktree(folder) || this.#isOtherCheckout(folder));
    const worksIn = [...changed, ...(isRead ? [] : this.#foldersOf(part))]
      .filter(lacks)
      .flatMap((real) => this.#projectAt(real) ?? []);
    return [...new Set([...made.filter(lacks), ...worksIn, ...looksAt])].filter((folder) => this.#mayAdd(folder));
  }

  /** Where `git worktree add` would make a checkout. It refuses a folder that holds anything, so that is none. */
  worktreesMadeBy(part: Part): string[] {
    if (part.kind !== 'command' || !/^git(?:-worktree)?$/.test(baseName(part.step.words[0] ?? NO_WORD))) return [];
    const { facts, workspace } = this.areas.situation;
    const { words, folders } = part.step;
    const git = parseGit(words);
    if (git.isUnsure || git.subcommand !== 'worktree' || git.args[0] !== 'add') return [];
    const args = words.slice(words.length - git.args.length + 1);
    const target = args.find(({ value }, at) => !value.startsWith('-') && !TAKES_VALUE.test(args[at - 1]?.value ?? ''));
    if (target === undefined || !isLiteral(target)) return [];
    return folders
      .flatMap((folder) => (folder && facts.realPath(under(folderOf(git, folder), target.value))) ?? [])
      .filter((real) => !isInside(real, workspace) && ['missing', 'directory'].includes(facts.kindOf(real)))
      .filter((real) => facts.list(real)?.length === 0);
  }

  /** Whether it would make a worktree where no folder of a session may be. */
  makesBarredWorktree(part: Part): boolean {
    return this.worktreesMadeBy(part).some((real) => !rootOf(real, this.areas.situation) && !this.#mayAdd(real));
  }

  /** Whether a folder is another worktree of the session's repository. */
  isWorktree(folder: string): boolean {
    const { facts, workspace } = this.areas.situation;
    return facts.inOtherWorktrees(this.#checkoutAt(workspace) ?? workspace)?.includes(folder) === true;
  }

  #isOtherCheckout(folder: string): boolean {
    return this.#checkoutAt(folder) === folder && folder !== this.#checkoutAt(this.areas.situation.workspace);
  }

  #mayAdd(folder: string): boolean {
    const { ownFiles, facts } = this.areas.situation;
    return mayBeAdded(folder, ownFiles, facts);
  }

  /** Where a command runs. */
  #foldersOf(part: Part): string[] {
    if (part.kind !== 'command' || part.step.isWrapper) return [];
    const { words, folders } = part.step;
    // Only the shell has to get there for a part that runs outside the sandbox.
    const followsGit = baseName(words[0] ?? NO_WORD) === 'git' && !part.effects.risks.includes('outside');
    return folders.flatMap((folder) => {
      const path = folder && followsGit ? folderOf(parseGit(words), folder) : folder;
      return (path && this.areas.situation.facts.realPath(path)) ?? [];
    });
  }

  /** The checkout that holds a real path, or else the nearest folder with a manifest. */
  #projectAt(real: string): string | undefined {
    const { situation } = this.areas;
    const checkout = this.#checkoutAt(real);
    if (checkout !== undefined && !isInside(situation.facts.realPath(situation.facts.home) ?? '', checkout))
      return checkout;
    return LIBRARY.test(real) || isScratch(real, situation) ? undefined : nearestWith(MANIFESTS, real, situation.facts);
  }

  #checkoutAt(real: string): string | undefined {
    return checkoutAt(real, this.areas.situation.facts);
  }
}

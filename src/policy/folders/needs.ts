// The worktrees and projects beyond the session's folders that a part of an action works in.
import { posix } from 'node:path';
import type { Action } from '../action.js';
import { isCredential } from '../credentials.js';
import type { Opening } from '../decision.js';
import { isChange, onlyReads, type Part } from '../effects.js';
import type { Facts } from '../facts.js';
import type { Areas } from '../files/areas.js';
import { isScratch } from '../files/scratch.js';
import { isConfined } from '../judge.js';
import { isInside, locate, type Place, placeAt, segmentsOf, under } from '../paths.js';
import type { Settings } from '../policy.js';
import { folderOf, parseGit } from '../programs/git/command.js';
import { REPOSITORY_FILE } from '../repository-file.js';
import { baseName, isLiteral, literal, textsOf } from '../shell/step.js';
import { type ReadRoot, rootOf } from '../scope.js';
import { mayBeAdded } from './eligible.js';
import { linkedDependencies, MANIFESTS, workspaceWrittenBy } from './manifests.js';
import { checkoutAt, nearestWith } from './nearest.js';
import { mayOpenAlone, SQLITE_LOGS } from './program-data.js';

const LIBRARY = /\/(?:pkg\/mod|node_modules|site-packages)(?:\/|$)/;
/** Among their settings, agents keep prose that they tell the model to read: memories, and what the user has pasted. */
const AGENTS_NOTES = /^\/(?:\.codex\/(?:memories|attachments)|\.claude\/projects\/[^/]+\/memory)(?=\/|$)/;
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
    const { effects } = part;
    const isRead = onlyReads(effects);
    const files = effects.files.flatMap((file) => (file.place && file.use !== 'run' ? [file] : []));
    const folders = this.#foldersOf(part).map(({ real }) => real);
    // In another project, what is proven to only read needs no more than that. A linked worktree needs its repository too.
    const mayNeedMore = (top: string): boolean =>
      this.#isOtherCheckout(top) && (!!effects.incomplete || this.#facts.kindOf(under(top, '.git')) === 'file');
    const looksAt = (isRead && !isConfined(this.action) ? [] : [...files.map(({ place }) => place.real), ...folders])
      .filter((real) => this.#isHidden(real))
      .flatMap((real) => this.#projectAt(real) ?? [])
      .filter((top) => this.isWorktree(top) || mayNeedMore(top));
    const line = part.kind === 'command' && isConfined(this.action) ? textsOf(part.step.words).join(' ') : '';
    const tops = folders.flatMap((folder) => workspaceWrittenBy(line, folder, this.#facts) ?? []);
    const worksIn = [...files.filter(isChange).map(({ place }) => place.real), ...(isRead ? [] : folders), ...tops]
      .filter((real) => this.#lacks(real))
      .flatMap((real) => this.#projectAt(real) ?? []);
    const made = this.worktreesMadeBy(part).filter((real) => this.#lacks(real));
    return [...new Set([...made, ...worksIn, ...looksAt])].filter((folder) => this.#mayAdd(folder));
  }

  /** What a confined part names, the sandbox hides, and a person could open read-only. A `Read` rule may have done so. */
  readsOf(part: Part): (Opening & { readonly isAllowed: boolean })[] {
    const facts = this.#facts;
    const home = facts.realPath(facts.home) ?? facts.home;
    // A part that runs outside finds its own files, once the shell has got to its folder.
    const files = part.effects.risks.includes('outside') ? [] : part.effects.files;
    const folders = this.#foldersOf(part);
    const { workspace } = this.areas.situation;
    const isUnsure = new Set(folders.map(({ real }) => real)).size > 1;
    // `mkdir a && cd a && make; cd ..` leaves the workspace only if it has already failed.
    const lessWayBack = <Each extends Place>(places: Each[]): Each[] =>
      isUnsure && places.some(({ real }) => real === workspace)
        ? places.filter(({ real }) => !isInside(workspace, real))
        : places;
    const named = [
      ...lessWayBack(files.flatMap((file) => (file.place && !isChange(file) ? [{ ...file.place, file }] : []))),
      ...[...lessWayBack(folders), ...this.#dependenciesOf(part, folders)].map((place) => ({
        ...place,
        file: undefined,
      })),
    ];
    return named.flatMap(({ file, ...place }) => {
      const { real, written } = place;
      if (!this.#isHidden(real) || isCredential(real)) return [];
      const kind = facts.kindOf(real);
      if (kind === 'special' || (kind === 'missing' && !(isInside(real, home) && facts.isRecorded?.()))) return [];
      const isFile = kind === 'file' || (kind === 'missing' && file?.use === 'read' && !file.filter);
      const wide = this.#toOpen(place, isFile, home);
      if (wide === undefined || facts.toolchains?.()?.some((folder) => isInside(real, folder))) return [];
      const allowed = [wide, real].find((path) => this.#mayReadAll(path));
      const above = segmentsOf(real).map((_, at, names) => `/${names.slice(0, at + 1).join('/')}`);
      const hasRules = (folder: string): boolean => facts.kindOf(under(folder, REPOSITORY_FILE)) !== 'missing';
      const rulesIn = above.filter((folder) => !isInside(home, folder) && (folder === wide || hasRules(folder)));
      const opening = { path: allowed ?? wide, spelling: written, rulesIn, isAllowed: allowed !== undefined };
      const logs = SQLITE_LOGS.map((ending) => opening.path + ending).filter((path) => facts.kindOf(path) === 'file');
      return [opening, ...logs.map((path) => ({ ...opening, path, isAllowed: this.#mayReadAll(path) }))];
    });
  }

  /** The folders that the project's code loads, if the part may run that. */
  #dependenciesOf(part: Part, folders: readonly Place[]): Place[] {
    const { incomplete, risks } = part.effects;
    if (!incomplete || part.program === 'git' || risks.includes('outside') || risks.includes('plain-file-program'))
      return [];
    return folders
      .flatMap(({ real }) => nearestWith(MANIFESTS, real, this.#facts) ?? [])
      .flatMap((project) => linkedDependencies(project, this.#facts))
      .flatMap((path) => locate(path, this.#facts) ?? []);
  }

  /** The project or the folder that holds a place, or the place alone. */
  #toOpen({ real, written }: Place, isFile: boolean, home: string): string | undefined {
    const { facts, ownFiles } = this.areas.situation;
    const inHome = isInside(real, home) ? real.slice(home.length) : undefined;
    const alone = (): string | undefined => (mayOpenAlone(real, written, ownFiles, facts) ? real : undefined);
    // A setting is often a link into a folder of dotfiles.
    if (written !== real && written.startsWith(`${facts.home}/.`)) return alone();
    const notes = AGENTS_NOTES.exec(inHome ?? '')?.[0];
    // One file is no reason to open all of `~/Documents`.
    const own = inHome && (isFile && inHome.split('/').length > 3 ? posix.dirname(real) : real);
    const project = notes ? home + notes : this.#projectAt(real);
    const wide = project !== undefined && project !== home ? project : own;
    if (!wide || wide === this.#ownCheckout || isCredential(wide)) return undefined;
    return notes || this.#mayAdd(wide) ? wide : alone();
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
    return facts.inOtherWorktrees(this.#ownCheckout ?? workspace)?.includes(folder) === true;
  }

  #isOtherCheckout(folder: string): boolean {
    return this.#checkoutAt(folder) === folder && folder !== this.#ownCheckout;
  }

  get #ownCheckout(): string | undefined {
    return this.#checkoutAt(this.areas.situation.workspace);
  }

  get #facts(): Facts {
    return this.areas.situation.facts;
  }

  #lacks(real: string): boolean {
    return !rootOf(real, this.areas.situation) && !this.#isIn(real, this.#opened?.write);
  }

  #isHidden(real: string): boolean {
    const isGranted = ({ path, except }: ReadRoot): boolean => isInside(real, path) && !this.#isIn(real, except);
    return (
      this.#lacks(real) && !this.#isIn(real, this.#opened?.read) && !this.areas.situation.readGrants.some(isGranted)
    );
  }

  get #opened(): Settings['sandboxPaths'] {
    return isConfined(this.action) ? this.areas.settings.sandboxPaths : undefined;
  }

  #isIn(real: string, folders: readonly string[] = []): boolean {
    const { cwd, facts } = this.areas.situation;
    return folders.some((folder) => isInside(real, facts.realPath(under(cwd, folder)) ?? folder));
  }

  /** Of a folder, the rules must cover any name, at its top and far below. */
  #mayReadAll(path: string): boolean {
    const depths = this.#facts.kindOf(path) === 'directory' ? [1, 9] : [0];
    return depths
      .map((depth) => path + '/\u0001'.repeat(depth))
      .every((real) => !this.areas.whyPlaceUnreadable(placeAt(real), 'list'));
  }

  #mayAdd(folder: string): boolean {
    return mayBeAdded(folder, this.areas.situation.ownFiles, this.#facts);
  }

  /** Where a command runs. */
  #foldersOf(part: Part): Place[] {
    if (part.kind !== 'command' || part.step.isWrapper) return [];
    const { words, folders } = part.step;
    // Only the shell has to get there for a part that runs outside the sandbox.
    const followsGit = baseName(words[0] ?? NO_WORD) === 'git' && !part.effects.risks.includes('outside');
    return folders.flatMap((folder) => {
      const path = folder && followsGit ? folderOf(parseGit(words), folder) : folder;
      return (path ? locate(path, this.#facts) : undefined) ?? [];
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
    return checkoutAt(real, this.#facts);
  }
}

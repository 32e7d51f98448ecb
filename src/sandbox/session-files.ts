import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Opinion, Reviewed } from '../authorize/call.js';
import type { Opening } from '../policy/decision.js';
import { PLUGIN_FOLDERS, SKILL_FOLDERS } from '../policy/folders/skill-folders.js';
import { isInside } from '../policy/paths.js';
import type { Scope } from '../policy/scope.js';
import { findLinkedWorktree, type LinkedWorktree, realOrUndefined } from '../workspace/worktree-records.js';
import { huskyState } from './git/husky.js';
import { claudeFolders } from './layout/claude-folders.js';
import type { Environment, Job } from './layout/job.js';
import { withEmptyFolders } from './layout/new-worktrees.js';
import { isPlantable } from './layout/search-path.js';
import { SharedTemp } from './layout/shared-temp.js';
import { reviewTemp } from './layout/temp-review.js';
import { checkSent } from './outside/sent-secrets.js';
import type { Program } from './outside/unconfined.js';
import { childrenOf, realPaths, statsOf } from './paths.js';
import { knownSecrets } from './planner/planner.js';
import type { Command, Ending } from './run/command.js';
import { FileAnswers, NeedsFiles } from './secrets/answers.js';
import { reviewRead } from './secrets/read-review.js';
import type { SandboxSettings } from './settings.js';
import { storeFolder } from './watch/passes.js';
import type { Person } from './watch/questions.js';
import { withPass } from './watch/reactions.js';

export interface FileParts {
  readonly scope: Pick<Scope, 'cwd' | 'additionalDirectories' | 'addedFolders' | 'readGrants'> & { id?: string };
  readonly settings: SandboxSettings;
  readonly person: Person;
  /** Under `--skills`, a session gets a skill only by invoking it. */
  readonly hidesSkills?: boolean;
  /** The rules that a person has had remembered. */
  remembered?(): string[];
}

/** What the approval of one command adds to the session's folders. */
export interface FileTerms {
  readonly writes: boolean;
  readonly folders?: readonly string[] | undefined;
  readonly reads?: readonly Opening[] | undefined;
  readonly newWorktrees?: readonly string[] | undefined;
}

type JobFiles =
  'command' | 'workspace' | 'folders' | 'grants' | 'worktree' | 'checkouts' | 'newWorktrees' | 'opened' | 'refused';

/** The folders and files that one session's commands are entitled to. They can grow while it lasts. */
export class SessionFiles {
  // Looked up once, before a command has had the chance to put a link in a folder's place.
  readonly workspace: string | undefined;
  readonly worktree: LinkedWorktree | undefined;
  readonly home: string = realOrUndefined(homedir()) ?? homedir();
  readonly temp: SharedTemp = new SharedTemp();
  readonly answers: FileAnswers;
  readonly #first: readonly string[];

  constructor(private readonly parts: FileParts) {
    const { scope, settings, person } = parts;
    this.workspace = realPaths([scope.cwd])[0];
    this.worktree = this.workspace === undefined ? undefined : findLinkedWorktree(this.workspace);
    this.answers = new FileAnswers(person);
    const own = realPaths([scope.cwd, ...scope.additionalDirectories]);
    // A command of an earlier session could have put a link in the place of one that lies in the workspace.
    this.#first = [...own, ...realPaths(settings.write.filter((path) => !isPlantable(path, own)))];
  }

  /** The folders that commands can write. */
  get folders(): string[] {
    return [...this.#first, ...this.#usable(this.parts.scope.addedFolders)];
  }

  /** Why no command can run in this session, if none can. */
  get obstacle(): string | undefined {
    if (this.workspace === undefined) return "the session's cwd did not exist when the session opened";
    if (!this.#first.some((folder) => isInside(this.home, folder))) return undefined;
    return "the session's folders hold the home, which must stay hidden: open the session in a project";
  }

  /** Has `attempt` run a command: again after a person was asked, if it finds that the command needs a hidden file. */
  async run<Terms extends FileTerms>(
    command: Command,
    terms: Terms,
    attempt: (terms: Terms) => Promise<Ending>,
  ): Promise<Ending> {
    const run = async (settled: Terms): Promise<Ending> => {
      try {
        return await attempt(settled).finally(() => this.temp.sync());
      } catch (error) {
        if (!(error instanceof NeedsFiles)) throw error;
        await this.answers.ask(error.files, this.workspace!, command.signal);
        return run(settled);
      }
    };
    if (command.isInner) return run(terms);
    const hooks = join(this.workspace!, '.husky');
    const isSetUp = terms.writes && huskyState(command.text, this.workspace!) === 'new';
    const title = "Let this command set up husky's hooks in protected .husky";
    const lifted = isSetUp && (await this.parts.person.allows(title, [hooks], command.signal)) ? [hooks] : [];
    const work = (): Promise<Ending> =>
      withEmptyFolders(terms.newWorktrees ?? [], (newWorktrees) => run({ ...terms, newWorktrees, lifted }));
    return lifted.length === 0 ? work() : withPass({ store: storeFolder() }, lifted, work);
  }

  forJob(command: string, terms: FileTerms, env: Environment): Pick<Job, JobFiles> {
    const { scope, remembered } = this.parts;
    const workspace = this.workspace!;
    const ofClaude = claudeFolders(scope.id, workspace, this.home, env);
    const newWorktrees = this.#usable(terms.newWorktrees);
    const folders = [...this.folders, ...(terms.folders ?? []), ...newWorktrees, ...ofClaude.write];
    return {
      command,
      workspace,
      folders: [...new Set(this.#usable(folders))],
      grants: [
        ...scope.readGrants.map(({ path, except }) => ({ path, except })),
        ...[...ofClaude.read, ...this.#usable(terms.reads?.map(({ path }) => path))].map((path) => ({ path })),
      ],
      worktree: this.worktree,
      checkouts: [],
      newWorktrees,
      opened: [...this.answers.opened, ...(remembered?.() ?? [])],
      refused: this.answers.refused,
    };
  }

  /** Of every call in the session. `scratchFiles` is the policy's setting of that name. */
  review(call: Reviewed, scratchFiles: boolean): Opinion | undefined {
    const ofTemp = reviewTemp(call, this.temp, scratchFiles);
    const temp = ['/tmp', this.temp.folder ?? []].flat();
    return ofTemp?.effect === 'deny' ? ofTemp : (reviewRead(call, this.answers.openSince, temp) ?? ofTemp);
  }

  /** Call before a program starts outside. Throws if it would send a secret, unless a person lets it. */
  checkSent(program: Program, trustedPath: string, signal: AbortSignal): Promise<void> {
    return checkSent(program, { known: knownSecrets, person: this.parts.person, trustedPath, signal });
  }

  /** What commands may read beyond the session's folders and grants. */
  get extraReads(): string[] {
    const inHome = (names: readonly string[]): string[] => names.map((name) => join(this.home, name));
    const skills = this.parts.hidesSkills ? [] : inHome(SKILL_FOLDERS);
    // A skill is often a link into a folder of dotfiles.
    const linked = skills
      .flatMap(childrenOf)
      .filter((path) => statsOf(path)?.isSymbolicLink() && statsOf(`${path}/SKILL.md`));
    const installed = [...skills, ...linked, ...inHome(PLUGIN_FOLDERS)].filter(
      (path) => this.#usable(realPaths([path])).length > 0,
    );
    return [...this.parts.settings.read.map((path) => resolve(this.workspace!, path)), ...installed];
  }

  #usable(folders: readonly string[] = []): string[] {
    return folders.filter((path) => realOrUndefined(path) === path && !isInside(this.home, path));
  }
}

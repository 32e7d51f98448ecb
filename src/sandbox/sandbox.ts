import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { isInside } from '../policy/paths.js';
import type { ClientRequest } from './channel/channel.js';
import { StandingChannel } from './channel/standing-channel.js';
import { serveGit } from './git/requests.js';
import { shimFolder } from './git/shim.js';
import { cacheStore, listCaches } from './layout/caches.js';
import { withCheckouts } from './layout/checkouts.js';
import type { Environment, Job, Restriction } from './layout/job.js';
import { trustedSearchPath } from './layout/search-path.js';
import { Limiter } from './limits/limiter.js';
import { limitsOf } from './limits/limits.js';
import type { NetworkJudge } from './network/host-answers.js';
import type { Network } from './network/network.js';
import { varTempOf } from './paths.js';
import type { Launch } from './planner/messages.js';
import { sweepAll } from './planner/planner.js';
import type { Backend } from './run/backend.js';
import { portOwnerNotes } from './run/blocked.js';
import { type Command, type Ending, runCommand } from './run/command.js';
import { makeSessionFolder, removeFolder, sessionsFolder } from './run/session-folder.js';
import { CredentialChanges } from './secrets/changes.js';
import { type FileParts, type FileTerms, SessionFiles } from './session-files.js';
import type { Variables } from './variables/variables.js';
import { issuePass, storeFolder } from './watch/passes.js';
import { Reactions } from './watch/reactions.js';

export interface SandboxParts extends FileParts {
  /** Without one, commands reach nothing. */
  readonly judge: NetworkJudge | undefined;
  /** Without it, commands get only the harmless variables. */
  readonly variables?: Variables;
  /** A trial run needs none, and should leave nothing in the home. */
  readonly hasCaches: boolean;
  /** The roots of the other sessions that are open. */
  foreignRoots(): string[];
  allowances(): readonly Restriction[];
  ownFiles(): Pick<Job, 'guarded' | 'sealed'>;
}

/** What one command may do, beyond what holds for the whole session. */
export interface Terms extends FileTerms {
  readonly writes: boolean;
  readonly restrictions: readonly Restriction[];
  /** Files and folders in the session's that no checkpoint keeps. */
  readonly readOnly?: readonly string[];
  /** Protected paths that a person has let it change. */
  readonly lifted?: readonly string[];
  /** The paths that it is seen to write or delete. */
  readonly changes?: readonly string[] | undefined;
  readonly env: Environment;
  /** Whether its `$TMPDIR` is new and ends with it. Otherwise it is the session's. */
  readonly ownTemp: boolean;
  /** Fills the folder that the command can read, and may give a line of shell to run before the command. */
  readonly supply?: ((folder: string) => Promise<string>) | undefined;
}

type Answered = Pick<Job, 'extraVariables' | 'changes' | 'changeable'>;

interface Opened {
  readonly backend: Backend;
  readonly network: Network;
}

/** The sandbox of one session, for `run_shell` and the agent's own shell alike. It starts with the first command. */
export class Sandbox {
  readonly files: SessionFiles;
  readonly #parts: SandboxParts;
  readonly #limiter: Limiter;
  #folder: string | undefined;
  #opened: Promise<Opened> | undefined;
  #isClosed = false;
  #count = 0;
  #hasFailed = false;
  readonly #reactions: Set<Reactions> = new Set();

  constructor(parts: SandboxParts) {
    this.#parts = parts;
    this.#limiter = new Limiter(limitsOf(parts.settings.limits));
    this.files = new SessionFiles(parts);
  }

  /** The folders that commands can write. */
  get folders(): readonly string[] {
    return this.files.folders;
  }

  /** Why no command can run in this session, if none can. */
  get obstacle(): string | undefined {
    return this.files.obstacle;
  }

  /** A new, empty folder that no command can see. It goes with the session at the latest. */
  newFolder(): string {
    const folder = join(this.#sessionFolder(), String(++this.#count));
    mkdirSync(folder);
    return folder;
  }

  /** A `PATH` without the folders where a command of any session could plant a program. */
  trustedPath(env: Environment = process.env): string {
    // A session that was opened at the home or the root runs no command.
    const others = this.#parts.foreignRoots().filter((folder) => !isInside(this.files.home, folder));
    return trustedSearchPath(env.PATH, [...this.folders, ...others]);
  }

  async run(command: Command, terms: Terms): Promise<Ending> {
    if (this.obstacle !== undefined) throw new Error(this.obstacle);
    const given = await this.#parts.variables?.givenTo(command, terms.env, this.trustedPath());
    if (given?.names.length) this.files.answers.opening();
    const changes = new CredentialChanges(command, terms.changes, this.#parts.person, this.files.workspace!);
    const ending = await this.files.run(command, terms, (settled) =>
      changes.run((answered) => this.#attempt(command, settled, { ...answered, extraVariables: given?.names ?? [] })),
    );
    const ofVariables = given?.notes(ending.code !== 0) ?? [];
    return { ...ending, notes: [...ending.notes, ...ofVariables, ...portOwnerNotes(command.text)] };
  }

  async #attempt(command: Command, terms: Terms, answered: Answered): Promise<Ending> {
    const opened = await this.#open();
    if (this.#hasFailed) await opened.backend.refreshCaches?.();
    const folder = this.newFolder();
    const job = withCheckouts(
      { ...(await this.#jobFor(command.text, terms, folder, opened)), ...answered },
      command.cwd,
    );
    for (const path of [job.temp, varTempOf(job.temp), job.supplies]) mkdirSync(path, { recursive: true });
    if (!terms.ownTemp) this.files.temp.showAs(job.temp);
    const prelude = (await terms.supply?.(job.supplies)) ?? '';
    const refused = opened.network.refusals.watch();
    const reactions = new Reactions(job, this.#parts.person, command.signal);
    this.#reactions.add(reactions);
    let git: StandingChannel | undefined;
    let withheld: Launch['withheld'];
    try {
      const ending = await runCommand({ ...command, text: prelude + command.text }, job, opened.backend, {
        reactions,
        limiter: this.#limiter,
        prepare: async (plan) => {
          const serve = async (request: ClientRequest): Promise<number> =>
            this.#serveGit(request, await plan, job, terms);
          git = new StandingChannel(shimFolder(job), job.trustedPath, serve);
          await Promise.all([git.open(), opened.network.sync()]);
          this.files.answers.check(job, (withheld = (await plan).withheld));
        },
        refusedHosts: refused.list,
        onGone: () => (git?.close(), refused.stop(), removeFolder(folder)),
      });
      this.#hasFailed = ending.code !== 0;
      return command.isInner && ending.code === 0 ? ending : this.files.answers.withNotes(job, withheld!, ending);
    } finally {
      this.#reactions.delete(reactions);
    }
  }

  /**
   * Call before and after a program runs outside. It must find nothing that a command has planted, and it may replace a
   * guarded file, as `git push -u` replaces `.git/config`, or bring a new one.
   */
  async checkGuards(): Promise<void> {
    this.files.temp.sync();
    const renewed = this.#opened?.then(({ backend, network }) => Promise.all([backend.renewGuards(), network.sync()]));
    await Promise.all([renewed, sweepAll()]);
    await Promise.all([...this.#reactions].map((reactions) => reactions.settle()));
  }

  /** Leaves new protected files in place until the function that this gives is called, so that git can finish. */
  deferChecks(): () => void {
    return issuePass(storeFolder(), { kind: 'later', paths: this.folders });
  }

  async #serveGit(request: ClientRequest, launch: Launch, job: Job, terms: Terms): Promise<number> {
    const runLifted = async (text: string, lifted: readonly string[]): Promise<number> => {
      const command = { ...request, text, terminal: false, keepsJobs: false, isInner: true };
      return (await this.run(command, { ...terms, lifted, supply: undefined })).code;
    };
    const code = await serveGit(request, { job, launch, person: this.#parts.person, runLifted });
    await (await this.#opened)?.backend.renewGuards();
    return code;
  }

  /** Ends every process that the session's commands started. */
  async close(): Promise<void> {
    this.#isClosed = true;
    this.files.temp.close();
    await shut(await this.#opened?.catch(() => undefined));
    if (this.#folder !== undefined) await removeFolder(this.#folder);
  }

  #sessionFolder(): string {
    if (this.#isClosed) throw new Error('the session has closed');
    return (this.#folder ??= makeSessionFolder());
  }

  /** Starts the backend again if it has failed or was killed. */
  #open(): Promise<Opened> {
    const previous = this.#opened?.catch(() => undefined) ?? Promise.resolve(undefined);
    return (this.#opened = previous.then(async (opened) => {
      if (opened?.backend.isOpen) return opened;
      await shut(opened);
      const { settings, judge, hasCaches } = this.#parts;
      const folder = join(this.#sessionFolder(), 'caches');
      const project = this.files.worktree?.primary ?? this.files.workspace!;
      const options = {
        caches: hasCaches ? listCaches(project, this.files.home, process.env, settings.caches, folder) : [],
        store: hasCaches ? cacheStore(project, this.files.home, process.env) : folder,
        trustedPath: this.trustedPath(),
      };
      const { Network } = await import('./network/network.js');
      const backend = await (process.platform === 'linux'
        ? (await import('./linux/backend.js')).openLinuxBackend(options)
        : (await import('./macos/backend.js')).openMacBackend(options));
      return { backend, network: new Network(backend, settings, judge) };
    }));
  }

  async #jobFor(
    text: string,
    terms: Terms,
    folder: string,
    { backend, network }: Opened,
  ): Promise<Omit<Job, keyof Answered>> {
    const { scope, foreignRoots, ownFiles, allowances } = this.#parts;
    const { writes, restrictions, readOnly = [], lifted = [], reads = [], env, ownTemp } = terms;
    const { guarded, sealed } = ownFiles();
    return {
      ...this.files.forJob(text, terms, env),
      writes,
      reads,
      extraReads: this.files.extraReads,
      spellings: [scope.cwd, ...scope.additionalDirectories, homedir(), ...reads.map(({ spelling }) => spelling)],
      restrictions: restrictions.map(asData),
      allowances: allowances().map(asData),
      anchors: [scope.cwd],
      foreign: foreignRoots(),
      guarded: [...guarded, ...readOnly],
      sealed: [...sealed, sessionsFolder()],
      lifted,
      store: storeFolder(),
      temp: join(ownTemp ? folder : this.#sessionFolder(), 'tmp'),
      supplies: join(folder, 'supplies'),
      caches: backend.caches,
      ...(await network.termsFor({
        home: this.files.home,
        workspace: this.files.workspace!,
        env: { ...env, PATH: this.trustedPath(env) },
      })),
      env: { ...env },
      trustedPath: this.trustedPath(),
      home: this.files.home,
    };
  }
}

function asData({ text, verdict, file, line }: Restriction): Restriction {
  return { text, verdict, file, line };
}

async function shut(opened: Opened | undefined): Promise<void> {
  opened?.network.close();
  await opened?.backend.close();
}

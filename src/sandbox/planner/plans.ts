import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BoundedMap } from '../../common/bounded-map.js';
import { tokensInAddresses } from '../../common/secret-values.js';
import { configFiles } from '../git/access.js';
import { ConfigCopies } from '../git/config-copies.js';
import { filesOfHooks, type HookFile, openedFiles } from '../git/hook-files.js';
import { OnceHidden } from '../git/once-hidden.js';
import { repositoryAt } from '../git/repository.js';
import { filesOfUser, gitEnvironment, readGitSettings, signerOf, writeUserConfig } from '../git/settings.js';
import { SharedRefs } from '../git/shared-refs.js';
import { writeShim } from '../git/shim.js';
import { commandEnvironment } from '../layout/environment.js';
import type { Job } from '../layout/job.js';
import { type Layout, layOut } from '../layout/layout.js';
import { writeRegistrySettings } from '../layout/registry-settings.js';
import type { SurveyCache } from '../layout/survey.js';
import { readSettings, writeToolSettings } from '../layout/tool-settings.js';
import { bubblewrapOptions } from '../linux/bubblewrap.js';
import { planMounts } from '../linux/mounts.js';
import { writeTrust } from '../logins/trust.js';
import { seatbeltProfile } from '../macos/seatbelt.js';
import { openedSockets } from '../network/unix-sockets.js';
import { isInsideAny, realPaths } from '../paths.js';
import { Collector } from '../secrets/collector.js';
import { findWithheld } from '../secrets/needs.js';
import { standIns } from '../secrets/stand-ins.js';
import { Baseline } from '../watch/baseline.js';
import { Watcher, type WatchEvent } from '../watch/watcher.js';
import type { Launch } from './messages.js';

/** What runs outside the sandbox, or sets it up, may be installed in the workspace. */
const OWN_CODE = [fileURLToPath(new URL('../..', import.meta.url)), process.execPath].map(
  (path) => /^.*?\/node_modules(?=\/)/.exec(path)?.[0] ?? path,
);
const MAX_CACHED_WORKSPACES = 16;

/** Works out each command's sandbox, and watches its folders until the command is released. */
export class Plans {
  readonly secrets: Collector = new Collector();
  readonly #watcher: Watcher;
  readonly #onceHidden: OnceHidden = new OnceHidden();
  readonly #running: Map<number, { configs: ConfigCopies; refs: SharedRefs }> = new Map();
  readonly #surveys: BoundedMap<string, SurveyCache> = new BoundedMap(MAX_CACHED_WORKSPACES);

  constructor(report: (id: number, event: WatchEvent) => void) {
    this.#watcher = new Watcher('all', report);
  }

  get isIdle(): boolean {
    return this.#running.size === 0;
  }

  make(id: number, planned: Job): Launch {
    // Or this command would take what a running one has just made for the user's.
    this.#watcher.sweep();
    const startedAt = Date.now();
    const git = readGitSettings(planned);
    const ofHooks = filesOfHooks(git.hooksFolder, planned);
    const forHooks = ofHooks.flatMap(({ path, state }) => (state === 'opened' ? path : []));
    const extraReads = [...planned.extraReads, ...filesOfUser(git, planned), ...forHooks];
    const job = { ...planned, extraReads, guarded: [...planned.guarded, ...OWN_CODE] };
    const signer = signerOf(git, job);
    this.#onceHidden.load(join(job.store, 'hidden-files'));
    const refs = new SharedRefs(job, /^(true|yes|on|1)$/i.test(git.values.get('rerere.enabled') ?? ''));
    const layout = layOut(job, git.sources, this.#surveyCache(job), this.#onceHidden);
    const visible = [...layout.readable, ...layout.writable];
    const masked = layout.masked.filter((path) => isInsideAny(path, visible));
    const gitFolders = [...layout.gitFolders, ...job.checkouts.map(({ commonFolder }) => commonFolder)];
    const configs = new ConfigCopies(realPaths([...git.sources, ...gitFolders.flatMap(configFiles)]), job.supplies);
    this.secrets.add(configs.refresh());
    this.#collect(job, layout);
    for (const path of openedFiles(ofHooks)) this.secrets.readFile(path);

    const env = {
      ...commandEnvironment(job, layout.masked),
      ...gitEnvironment(job, git, [...layout.masked, ...layout.opened]),
    };
    env.PATH = [writeShim(job, layout, signer?.program, git.values) ?? [], env.PATH!].flat().join(delimiter);
    const { unwritable, settings, keptLinks, writable, fixed } = layout;
    const guards = { unwritable, settings, keptLinks, writable };
    const sockets = { unixSockets: job.unixSockets, openSockets: openedSockets(job) };
    const ofTools = [...writeToolSettings(job), ...writeRegistrySettings(job)];
    this.secrets.add(
      [...Object.values(env), ...ofTools.map(({ target }) => readSettings(target))].flatMap(tokensInAddresses),
    );
    const links = [...layout.links, writeUserConfig(job, git), ...ofTools, ...writeTrust(job)];
    const shown = [...visible, ...job.caches.map(({ path }) => path)];
    const isMissed = ({ path, real, isUsed }: HookFile): boolean =>
      isUsed && !isInsideAny(real, shown) && !links.some((link) => link.path === path);
    const withheld = findWithheld(job, layout, masked, ofHooks.filter(isMissed));
    const copies = new Map([...configs.copies, ...refs.copies, ...standIns(job, withheld)]);
    const launch = { ...start(job, { ...layout, links }, env, copies), env, ...sockets };
    this.#running.set(id, { configs, refs });
    if (job.writes) this.#watcher.add(id, new Baseline(job, layout, startedAt));
    return { ...launch, visible: shown, masked, withheld, guards, fixed, signer };
  }

  sweep(): void {
    this.#watcher.sweep();
    for (const { configs, refs } of this.#running.values()) {
      this.secrets.add(configs.refresh());
      refs.refresh();
    }
  }

  release(id: number): void {
    this.#running.delete(id);
    this.#watcher.remove(id);
  }

  /** The broker has gone, and cannot release the commands that were running. */
  releaseAll(): void {
    for (const id of this.#running.keys()) this.release(id);
  }

  #collect(job: Job, { shownCredentials, opened, masked }: Layout): void {
    for (const path of [...opened, ...job.changeable]) this.secrets.readSettings(path);
    for (const [path, stats] of shownCredentials) this.secrets.readFile(path, stats);
    // A hidden file's values can turn up in a build that was made outside, or in what an outside part prints.
    for (const path of masked) if (!isInsideAny(path, job.sealed)) this.secrets.readFile(path);
    // A grant with exceptions is another checkout of one of the session's own repositories.
    const granted = job.grants.flatMap(({ path, except }) => (except ? [] : path));
    for (const top of new Set([...job.folders, ...granted, ...job.checkouts.map((checkout) => checkout.top)])) {
      const repository = repositoryAt(top);
      if (repository) this.secrets.readHistory(repository, job.trustedPath);
    }
  }

  #surveyCache({ workspace, anchors, restrictions }: Job): SurveyCache {
    const key = JSON.stringify([workspace, anchors, restrictions]);
    const cache = this.#surveys.get(key) ?? new Map();
    this.#surveys.set(key, cache);
    return cache;
  }
}

function start(
  job: Job,
  layout: Layout,
  env: Launch['env'],
  copies: ReadonlyMap<string, string>,
): Pick<Launch, 'args' | 'mounts'> {
  if (process.platform === 'linux') {
    const plan = planMounts(job, layout, copies);
    return { args: bubblewrapOptions(plan, env), mounts: plan.mounts };
  }
  return { args: ['-p', seatbeltProfile(job, layout)], mounts: [] };
}

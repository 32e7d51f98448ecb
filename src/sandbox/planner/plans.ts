import { fileURLToPath } from 'node:url';
import { BoundedMap } from '../../common/bounded-map.js';
import { gitEnvironment, readGitSettings } from '../git/settings.js';
import { findTracked } from '../git/tracked-credentials.js';
import { commandEnvironment } from '../layout/environment.js';
import type { Job } from '../layout/job.js';
import { type Layout, layOut } from '../layout/layout.js';
import type { SurveyCache } from '../layout/survey.js';
import { bubblewrapOptions } from '../linux/bubblewrap.js';
import { planMounts } from '../linux/mounts.js';
import { seatbeltProfile } from '../macos/seatbelt.js';
import { isInsideAny } from '../paths.js';
import type { Launch } from './messages.js';
import { Scaffold } from './scaffold.js';

/** What runs outside the sandbox, or sets it up, may be installed in the workspace. */
const OWN_CODE = [fileURLToPath(new URL('../..', import.meta.url)), process.execPath].map(
  (path) => /^.*?\/node_modules(?=\/)/.exec(path)?.[0] ?? path,
);
const MAX_CACHED_WORKSPACES = 16;

/** Works out each command's sandbox, and keeps what that needs on the disk until the command is released. */
export class Plans {
  readonly #scaffold: Scaffold = new Scaffold();
  readonly #surveys: BoundedMap<string, SurveyCache> = new BoundedMap(MAX_CACHED_WORKSPACES);

  make(id: number, job: Job): Launch {
    const git = readGitSettings(job);
    const strict = layOut({ ...job, guarded: [...job.guarded, ...OWN_CODE] }, git.sources, this.#surveyCache(job));
    const { harmless, skipped } = findTracked(strict, job);
    const layout = { ...strict, masked: strict.masked.filter((path) => !harmless.includes(path)) };
    try {
      const placeholders = this.#scaffold.raise(id, job, layout, skipped);
      const ignored = [...layout.masked, ...placeholders];
      const env = { ...commandEnvironment(job, layout.masked), ...gitEnvironment(job, git, ignored) };
      const visible = [...layout.readable, ...layout.writable];
      const { keptLinks } = layout;
      const masked = layout.masked.filter((path) => isInsideAny(path, visible));
      return {
        ...start(job, layout, env),
        env,
        unixSockets: job.unixSockets,
        visible,
        masked,
        placeholders,
        keptLinks,
      };
    } catch (error) {
      this.release(id);
      throw error;
    }
  }

  release(id: number): void {
    this.#scaffold.release(id);
  }

  /** The broker has gone, and cannot release the commands that were running. */
  releaseAll(): void {
    this.#scaffold.releaseAll();
  }

  #surveyCache({ workspace, anchors, restrictions }: Job): SurveyCache {
    const key = JSON.stringify([workspace, anchors, restrictions]);
    const cache = this.#surveys.get(key) ?? new Map();
    this.#surveys.set(key, cache);
    return cache;
  }
}

function start(job: Job, layout: Layout, env: Launch['env']): Pick<Launch, 'args' | 'mounts'> {
  if (process.platform === 'linux') {
    const plan = planMounts(job, layout);
    return { args: bubblewrapOptions(plan, env), mounts: plan.mounts };
  }
  return { args: ['-p', seatbeltProfile(job, layout)], mounts: [] };
}

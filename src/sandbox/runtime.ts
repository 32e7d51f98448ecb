import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { SandboxManager } from '@anthropic-ai/sandbox-runtime';
import { realOrUndefined } from '../workspace/worktree-records.js';
import { amendBubblewrap } from './bubblewrap.js';
import { commandEnvironment, ENTRY_SCRIPT, trustedSearchPath } from './environment.js';
import { gitEnvironment, readGitSettings } from './git-settings.js';
import type { Job, Launch } from './job.js';
import { linksAmong } from './kept-links.js';
import { type Layout, layOut } from './layout.js';
import { Scaffold } from './scaffold.js';
import { findTracked } from './tracked-credentials.js';

const RUNTIME_FOLDER = dirname(dirname(fileURLToPath(import.meta.resolve('@anthropic-ai/sandbox-runtime'))));
/** What runs outside the sandbox, or sets it up, may be installed in the workspace. */
const OWN_CODE = [RUNTIME_FOLDER, fileURLToPath(new URL('..', import.meta.url)), process.execPath].map(
  (path) => /^.*?\/node_modules(?=\/)/.exec(path)?.[0] ?? path,
);
/** The library makes these writable for every command, which would be a way from one session into another. */
const SHARED_SCRATCH = ['/tmp/claude', '/private/tmp/claude'];

/** Drives the sandbox library. That keeps its state per process, so there is one of these per process too. */
export class Runtime {
  #running = 0;
  #hasPrograms = false;
  readonly #scratches: Set<string> = new Set();
  readonly #scaffold: Scaffold = new Scaffold();

  async plan(job: Job): Promise<Launch> {
    const searchPath = trustedSearchPath(job);
    Object.assign(process.env, { PATH: searchPath, HOME: job.home });
    if (!this.#hasPrograms) checkPrograms();
    this.#hasPrograms = true;
    const git = readGitSettings(job, searchPath);
    const strict = layOut({ ...job, guarded: [...job.guarded, ...OWN_CODE] }, git.sources);
    const { harmless, masked } = findTracked(strict.credentials, job.workspace, searchPath);
    const layout = { ...strict, credentials: strict.credentials.filter((path) => !harmless.includes(path)) };
    const hints = masked
      .slice(0, 1)
      .map((path) => `git takes hidden credentials such as ${path} for changed. Add files by name.`);
    const env = { ...commandEnvironment(job), ...gitEnvironment(job, git, layout.credentials) };
    this.#running++;
    this.#scratches.add(job.scratch);
    try {
      // Seatbelt can refuse a path that does not exist.
      if (process.platform === 'linux') this.#scaffold.raise(layout);
      const wrapped = await wrap(layout);
      const args = process.platform === 'linux' ? amendBubblewrap(wrapped, job, layout) : ['-c', `exec ${wrapped}`];
      return {
        program: '/bin/sh',
        args,
        env,
        notes: layout.notes,
        hints,
        keptLinks: linksAmong(layout.unwritable, job.folders),
      };
    } catch (error) {
      this.#finishOne();
      throw error;
    }
  }

  /** A command has ended. Mount points stay until the last has: removing one would lift it in the others. */
  release(): void {
    SandboxManager.cleanupAfterCommand();
    this.#finishOne();
  }

  /** The broker has gone, and cannot tidy up after the commands that were running. */
  abandon(): void {
    const scratches = [...this.#scratches];
    while (this.#running > 0) this.release();
    for (const folder of scratches) rmSync(folder, { recursive: true, force: true });
  }

  #finishOne(): void {
    if (--this.#running > 0) return;
    this.#scaffold.remove();
    this.#scratches.clear();
  }
}

/** socat carries the library's network proxy and ripgrep its own search for settings. Neither is used here. */
function checkPrograms(): void {
  const { errors, warnings } = SandboxManager.checkDependencies();
  const [fault] = [
    ...errors.filter((text) => !/^(socat|ripgrep)/.test(text)),
    ...warnings.filter((text) => text.startsWith('seccomp')),
  ];
  if (fault !== undefined) throw new Error(fault);
}

/** The manager is never initialised, so it starts no proxy: the command has no way out to any host. */
function wrap(layout: Layout): Promise<string> {
  const literal = (paths: readonly string[]): { path: string; literal: true }[] =>
    [...new Set(paths)].map((path) => ({ path, literal: true }));
  // Seatbelt leaves the real links in place, and only has to let them be followed.
  const isLink = (path: string): boolean => (realOrUndefined(path) ?? path) !== path;
  const links = process.platform === 'linux' ? [] : layout.links.map(({ path }) => path).filter(isLink);
  const sharedScratch = SHARED_SCRATCH.filter((path) => realOrUndefined(path) === path || process.platform !== 'linux');
  return SandboxManager.wrapWithSandbox(ENTRY_SCRIPT, 'bash', {
    network: { allowedDomains: [], deniedDomains: [] },
    credentials: { files: sharedScratch.map((path) => ({ path, mode: 'deny' })) },
    filesystem: {
      denyRead: literal([...layout.hidden, ...layout.credentials]),
      allowRead: literal([...layout.readable, ...links, join(RUNTIME_FOLDER, 'vendor', 'seccomp')]),
      allowWrite: literal(layout.writable),
      denyWrite: literal([...layout.unwritable, ...layout.credentials, ...sharedScratch]),
    },
  });
}

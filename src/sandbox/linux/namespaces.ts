import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import type { Server } from 'node:net';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { at } from '../../common/json.js';
import type { Cache } from '../layout/job.js';
import { statsOf } from '../paths.js';
import type { Launch } from '../planner/messages.js';
import type { Backend, SandboxProcess, Stdio } from '../run/backend.js';
import { findLost, findMisplaced } from './mount-check.js';
import type { Mount } from './mounts.js';
import { readReport } from './report.js';
import { seccompFilter } from './seccomp.js';

const KILL_ROUNDS = 100;
const RENEWAL_MS = 1000;

export interface Programs {
  readonly bwrap: string;
  readonly nsenter: string;
  readonly bash: string;
  readonly mount: string | undefined;
}

/** A command cannot leave its mount namespace, so that is how its processes are found. */
interface Started {
  readonly mounts: readonly Mount[];
  namespace?: string;
}

/** The namespaces of one session, which last as long as their process 1, whose pid outside is `pid`. */
export class Namespaces implements Backend {
  readonly #closed: Promise<unknown>;
  readonly #pidNamespace: string | undefined;
  /** The `/proc` that the session's commands see. */
  readonly #ownProc: string;
  /** The latest command to have each mount namespace. The kernel reuses the number of one that has ended. */
  readonly #commands: Map<string, Started> = new Map();
  readonly #renewal: NodeJS.Timeout = setInterval(() => void this.renewGuards(), RENEWAL_MS).unref();

  constructor(
    private readonly holder: ChildProcess,
    private readonly pid: number,
    readonly listener: Server,
    readonly caches: readonly Cache[],
    private readonly programs: Programs,
  ) {
    this.#closed = once(holder, 'exit');
    this.#pidNamespace = namespaceOf(`/proc/${pid}`, 'pid');
    this.#ownProc = `/proc/${pid}/root/proc`;
  }

  get isOpen(): boolean {
    return this.#pidNamespace !== undefined && namespaceOf(`/proc/${this.pid}`, 'pid') === this.#pidNamespace;
  }

  spawn({ args, mounts, unixSockets }: Launch, program: readonly string[], stdio: Stdio): SandboxProcess {
    if (!this.isOpen) throw new Error("the session's sandbox has ended");
    const filter = seccompFilter(unixSockets);
    const bubblewrap = [this.programs.bwrap, '--args', '4', '--seccomp', '5', '--info-fd', '6', '--', ...program];
    const child = spawn(this.programs.nsenter, [...this.#entry(), '--net', '--ipc', '--mount', ...bubblewrap], {
      cwd: '/',
      env: {},
      stdio: [...stdio, 'pipe', 'pipe', 'pipe', 'pipe'],
      detached: true,
    });
    const [toArgs, toSeccomp, fromInfo] = (child.stdio as unknown as Duplex[]).slice(4) as [Duplex, Duplex, Duplex];
    toArgs.on('error', () => {}).end(args.map((word) => `${word}\0`).join(''));
    toSeccomp.on('error', () => {}).end(filter);

    const command: Started = { mounts };
    const report = readReport(fromInfo);
    return {
      child,
      verify: async () => {
        const [pid, namespace] = [at(await report, 'child-pid'), at(await report, 'mnt-namespace')];
        command.namespace = `mnt:[${String(namespace)}]`;
        this.#commands.set(command.namespace, command);
        const path = findMisplaced(mounts, mountsOf(`${this.#ownProc}/${String(pid)}`), mountsOf(`/proc/${this.pid}`));
        if (path !== undefined) throw new Error(`${path} changed while the sandbox was being built. Try again`);
      },
      isRunning: () => this.#processesOf(command).length > 0,
      kill: () => this.#kill(command),
    };
  }

  async renewGuards(): Promise<void> {
    for (const [namespace, command] of this.#commands) {
      const [pid] = this.#processesOf(command);
      if (pid === undefined) this.#commands.delete(namespace);
      // The process may end at any moment.
      else await this.#renew(command, `${this.#ownProc}/${pid}`).catch(() => {});
    }
  }

  async close(): Promise<void> {
    clearInterval(this.#renewal);
    this.listener.close();
    // When process 1 ends, the kernel kills the rest.
    if (this.isOpen) killIfThere(this.pid);
    this.holder.stdin?.destroy();
    await this.#closed;
  }

  #entry(): string[] {
    return ['--target', String(this.pid), '--preserve-credentials', '--user', '--pid'];
  }

  /** A command whose guard cannot be renewed is ended. */
  async #renew(command: Started, processFolder: string): Promise<void> {
    const { nsenter, mount = '/bin/mount' } = this.programs;
    const lost = findLost(command.mounts, mountsOf(processFolder)).filter(({ path }) => statsOf(path) !== undefined);
    for (const { kind, path } of lost) {
      const bind = [mount, '--no-mtab', '--rbind', '-o', 'ro,nosuid,nodev', kind === 'read' ? path : '/dev/null', path];
      const args = [...this.#entry(), `--mount=${processFolder}/ns/mnt`, ...bind];
      await promisify(execFile)(nsenter, args, { env: {} }).catch(async () => {
        if (namespaceOf(processFolder, 'mnt') !== undefined) await this.#kill(command);
      });
    }
  }

  async #kill(command: Started): Promise<void> {
    for (let round = 0; round < KILL_ROUNDS && this.#processesOf(command).length > 0; round++) {
      for (const pid of this.#processesOf(command, '/proc')) killIfThere(Number(pid));
      await sleep(5);
    }
  }

  /** The pids of a command's processes, as that `/proc` numbers them. */
  #processesOf(command: Started, proc: string = this.#ownProc): string[] {
    if (!this.isOpen || this.#commands.get(command.namespace ?? '') !== command) return [];
    const isMember = (folder: string): boolean =>
      namespaceOf(folder, 'mnt') === command.namespace && namespaceOf(folder, 'pid') === this.#pidNamespace;
    try {
      return readdirSync(proc).filter((name) => /^\d+$/.test(name) && isMember(`${proc}/${name}`));
    } catch {
      return [];
    }
  }
}

function mountsOf(processFolder: string): string {
  return readFileSync(`${processFolder}/mountinfo`, 'utf8');
}

function namespaceOf(processFolder: string, kind: 'pid' | 'mnt'): string | undefined {
  try {
    return readlinkSync(`${processFolder}/ns/${kind}`);
  } catch {
    return undefined;
  }
}

function killIfThere(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has just ended.
  }
}

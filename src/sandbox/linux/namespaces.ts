import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import type { Server } from 'node:net';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { at } from '../../common/json.js';
import { within } from '../../common/within.js';
import type { Cache } from '../layout/job.js';
import { machineSockets } from '../network/unix-sockets.js';
import { statsOf } from '../paths.js';
import type { Launch } from '../planner/messages.js';
import type { Backend, SandboxProcess, Stdio } from '../run/backend.js';
import { findLost, findMisplaced } from './mount-check.js';
import { BLOCKER, type Mount } from './mounts.js';
import type { NetworkHelper } from './network-helper.js';
import { readReport } from './report.js';
import { seccompFilter } from './seccomp.js';
import { usageOf } from './usage.js';

const KILL_ROUNDS = 400;
const GRACE_MS = 2000;
const REFRESH_MS = 10_000;
const RENEWAL_MS = 1000;

export interface Programs {
  readonly bwrap: string;
  readonly nsenter: string;
  readonly bash: string;
  readonly mount: string | undefined;
}

/** A command cannot leave its mount namespace, so that is how its processes are found. */
interface Started {
  readonly mounts: Mount[];
  /** Those made outside that it may connect to. Without a list, no socket needs a guard. */
  readonly openSockets: readonly string[] | undefined;
  readonly namespace: string;
  /** Keeps the namespace in being, so that the kernel cannot give its number to the next command. */
  readonly handle: number;
}

/** The namespaces of one session, which last as long as their process 1, whose pid outside is `pid`. */
export class Namespaces implements Backend {
  readonly #closed: Promise<unknown>;
  readonly #pidNamespace: string | undefined;
  /** The `/proc` that the session's commands see. */
  readonly #ownProc: string;
  readonly #commands: Set<Started> = new Set();
  readonly #renewal: NodeJS.Timeout = setInterval(() => void this.renewGuards(), RENEWAL_MS).unref();
  #renewed: Promise<void> = Promise.resolve();

  constructor(
    private readonly holder: ChildProcess,
    private readonly pid: number,
    readonly inner: NetworkHelper,
    readonly listener: Server,
    readonly caches: readonly Cache[],
    private readonly programs: Programs,
  ) {
    this.#closed = once(holder, 'exit');
    holder.stdin?.on('error', () => {});
    this.#pidNamespace = namespaceOf(`/proc/${pid}`, 'pid');
    this.#ownProc = `/proc/${pid}/root/proc`;
  }

  get isOpen(): boolean {
    return this.#exists && this.inner.isAlive;
  }

  get #exists(): boolean {
    return this.#pidNamespace !== undefined && namespaceOf(`/proc/${this.pid}`, 'pid') === this.#pidNamespace;
  }

  spawn({ args, mounts, unixSockets, openSockets }: Launch, program: readonly string[], stdio: Stdio): SandboxProcess {
    if (!this.isOpen) throw new Error("the session's sandbox has ended");
    const filter = seccompFilter(unixSockets !== false);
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

    const report = readReport(fromInfo);
    let command: Started | undefined;
    return {
      child,
      verify: async () => {
        const folder = `${this.#ownProc}/${String(at(await report, 'child-pid'))}`;
        const path = findMisplaced(mounts, mountsOf(folder), mountsOf(`/proc/${this.pid}`));
        if (path !== undefined) throw new Error(`${path} changed while the sandbox was being built. Try again`);
        command = {
          mounts: [...mounts],
          openSockets: unixSockets === 'own' ? openSockets : undefined,
          namespace: readlinkSync(`${folder}/ns/mnt`),
          handle: openSync(`${folder}/ns/mnt`, 'r'),
        };
        this.#commands.add(command);
      },
      isRunning: () => command !== undefined && this.#anyOf(command) !== undefined,
      usage: (isExact) =>
        usageOf(
          (command ? this.#processesOf(command) : []).map((pid) => `${this.#ownProc}/${pid}`),
          isExact,
        ),
      guard: (path) => {
        const isNew = !command?.mounts.some((mount) => mount.path === path);
        if (isNew && statsOf(path)?.isSymbolicLink() === false) command?.mounts.push({ kind: 'read', path });
        return this.renewGuards();
      },
      kill: async (atOnce) => command && (atOnce ? this.#kill(command) : this.#stop(command)),
    };
  }

  /** One at a time: a guard that is being renewed is there a moment before it is read-only. */
  renewGuards(): Promise<void> {
    return (this.#renewed = this.#renewed.then(() => this.#renewAll()));
  }

  async refreshCaches(): Promise<void> {
    this.holder.stdin!.write('\n');
    await within(REFRESH_MS, once(this.holder.stdout!.resume(), 'data'));
  }

  async #renewAll(): Promise<void> {
    for (const command of this.#commands) {
      const pid = this.#anyOf(command);
      if (pid === undefined) this.#forget(command);
      // The process may end at any moment.
      else await this.#renew(command, `${this.#ownProc}/${pid}`).catch(() => {});
    }
  }

  async close(): Promise<void> {
    clearInterval(this.#renewal);
    for (const command of this.#commands) this.#forget(command);
    this.listener.close();
    // When process 1 ends, the kernel kills the rest.
    if (this.#exists) killIfThere(this.pid);
    this.holder.stdin?.destroy();
    await Promise.all([this.#closed, this.inner.close()]);
  }

  #forget(command: Started): void {
    if (this.#commands.delete(command)) closeSync(command.handle);
  }

  #entry(): string[] {
    return ['--target', String(this.pid), '--preserve-credentials', '--user', '--pid'];
  }

  /** A command whose guard cannot be renewed is ended. */
  async #renew(command: Started, processFolder: string): Promise<void> {
    const { nsenter, mount = '/bin/mount' } = this.programs;
    command.mounts.push(...newSockets(command, processFolder).map((path) => ({ kind: 'blocked', path }) as const));
    const lost = findLost(command.mounts, mountsOf(processFolder)).filter(({ path }) => statsOf(path) !== undefined);
    for (const { kind, path, source = path } of lost) {
      const bind = [mount, '--no-mtab', '--rbind', '-o', 'ro,nosuid,nodev', kind === 'read' ? source : BLOCKER, path];
      const args = [...this.#entry(), `--mount=${processFolder}/ns/mnt`, ...bind];
      await promisify(execFile)(nsenter, args, { env: {} }).catch(async () => {
        if (namespaceOf(processFolder, 'mnt') !== undefined && statsOf(path)) await this.#kill(command);
      });
    }
  }

  /** Asks first, so that programs can tidy up: a git that is killed outright leaves its `index.lock` behind. */
  async #stop(command: Started): Promise<void> {
    for (const pid of this.#processesOf(command, '/proc')) killIfThere(Number(pid), 'SIGTERM');
    const deadline = Date.now() + GRACE_MS;
    while (Date.now() < deadline && this.#processesOf(command).length > 0) await sleep(10);
    await this.#kill(command);
  }

  async #kill(command: Started): Promise<void> {
    for (let round = 0; round < KILL_ROUNDS; round++) {
      if (this.#processesOf(command).length === 0) return;
      // A stopped process cannot fork into the room that a killed one leaves.
      for (const signal of ['SIGSTOP', 'SIGKILL'] as const) {
        for (const pid of this.#processesOf(command, '/proc')) killIfThere(Number(pid), signal);
      }
      await sleep(5);
    }
    // Nothing outruns the end of process 1. The next command starts the sandbox again.
    if (this.#processesOf(command).length > 0) killIfThere(this.pid);
  }

  /** A job that is just forking into the background can slip through one listing. */
  #anyOf(command: Started): string | undefined {
    return this.#processesOf(command)[0] ?? this.#processesOf(command)[0];
  }

  /** The pids of a command's processes, as that `/proc` numbers them. */
  #processesOf(command: Started, proc: string = this.#ownProc): string[] {
    if (!this.#exists || !this.#commands.has(command)) return [];
    const isMember = (folder: string): boolean => {
      const namespace = namespaceOf(folder, 'mnt');
      // A process whose first thread has ended shows its namespaces only through the others.
      const ofThreads = (): unknown[] =>
        pidsIn(`${folder}/task`).map((id) => namespaceOf(`${folder}/task/${id}`, 'mnt'));
      return namespace === undefined ? ofThreads().includes(command.namespace) : namespace === command.namespace;
    };
    return pidsIn(proc).filter((pid) => isMember(`${proc}/${pid}`));
  }
}

/** The sockets that programs outside have made since a command started, where it can see them. */
function newSockets({ mounts, openSockets }: Started, processFolder: string): string[] {
  if (openSockets === undefined) return [];
  return machineSockets().filter(
    (path) =>
      statsOf(`${processFolder}/root${path}`)?.isSocket() &&
      statsOf(`${processFolder}/root${path}`)?.ino === statsOf(path)?.ino &&
      !openSockets.includes(path) &&
      !mounts.some((mount) => mount.path === path),
  );
}

function pidsIn(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => /^\d+$/.test(name));
  } catch {
    return [];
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

function killIfThere(pid: number, signal: NodeJS.Signals = 'SIGKILL'): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has just ended.
  }
}

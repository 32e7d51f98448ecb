import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import type { Server } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { at, tryParse } from '../../common/json.js';
import type { Backend, BackendOptions, SandboxProcess, Stdio } from '../run/backend.js';
import type { Cache } from '../layout/job.js';
import { findProgram } from '../paths.js';
import type { Launch } from '../planner/messages.js';
import { findMisplaced } from './mount-check.js';
import { seccompFilter } from './seccomp.js';

const SESSION_SCRIPT = fileURLToPath(new URL('session.sh', import.meta.url));
const LISTENER = fileURLToPath(new URL('listen-main.js', import.meta.url));
const START_MS = 30_000;
const KILL_ROUNDS = 100;
const PACKAGES = { bwrap: 'bubblewrap (bwrap)', nsenter: 'util-linux (nsenter)', bash: 'bash' };

type Programs = Record<keyof typeof PACKAGES, string>;

/**
 * The commands of a session share one network and one table of processes, so that a later command can talk to a server
 * that an earlier one started, and stop it. Each command has mounts and a user namespace of its own inside those.
 */
export async function openLinuxBackend({ caches, store, trustedPath }: BackendOptions): Promise<Backend> {
  const programs = findPrograms(trustedPath);
  for (const { source } of caches) mkdirSync(source, { recursive: true });
  const holder = spawn(
    programs.bwrap,
    [
      ...'--unshare-user --uid 0 --gid 0 --cap-add ALL --unshare-net --unshare-ipc'.split(' '),
      ...'--unshare-pid --as-pid-1 --die-with-parent --dev-bind / / --proc /proc'.split(' '),
      '--info-fd',
      '3',
      programs.bash,
      '--norc',
      SESSION_SCRIPT,
      store,
      ...caches.flatMap(({ source, seed = '' }) => [source, seed]),
    ],
    { cwd: '/', env: { PATH: trustedPath }, stdio: ['pipe', 'pipe', 'pipe', 'pipe'], detached: true },
  );
  try {
    const [info] = await Promise.all([
      readReport(holder.stdio[3] as Readable),
      firstEvent(holder, holder.stdout, 'data'),
    ]);
    const pid = Number(at(info, 'child-pid'));
    const entry = ['--target', String(pid), '--preserve-credentials', '--user', '--net'];
    const helper = spawn(programs.nsenter, [...entry, process.execPath, LISTENER], {
      env: {},
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    const [, listener] = await firstEvent(helper, helper, 'message');
    return new LinuxBackend(holder, pid, listener as Server, caches, programs);
  } catch (error) {
    holder.kill('SIGKILL');
    throw error;
  }
}

class LinuxBackend implements Backend {
  readonly #closed: Promise<unknown>;
  readonly #pidNamespace: string | undefined;
  /** The latest command to have each mount namespace. The kernel reuses the number of one that has ended. */
  readonly #owners: Map<string, ChildProcess> = new Map();

  constructor(
    private readonly holder: ChildProcess,
    private readonly pid: number,
    readonly listener: Server,
    readonly caches: readonly Cache[],
    private readonly programs: Programs,
  ) {
    this.#closed = once(holder, 'exit');
    this.#pidNamespace = namespaceOf(`/proc/${pid}`, 'pid');
  }

  get isOpen(): boolean {
    return this.#pidNamespace !== undefined && namespaceOf(`/proc/${this.pid}`, 'pid') === this.#pidNamespace;
  }

  spawn(launch: Launch, program: readonly string[], stdio: Stdio): SandboxProcess {
    if (!this.isOpen) throw new Error("the session's sandbox has ended");
    const entry = [
      '--target',
      String(this.pid),
      '--preserve-credentials',
      '--user',
      '--net',
      '--ipc',
      '--pid',
      '--mount',
    ];
    const child = spawn(
      this.programs.nsenter,
      [...entry, this.programs.bwrap, '--args', '4', '--seccomp', '5', '--info-fd', '6', '--', ...program],
      { cwd: '/', env: {}, stdio: [...stdio, 'pipe', 'pipe', 'pipe', 'pipe'], detached: true },
    );
    const [options, filter, info] = (child.stdio as unknown as (Readable & Writable)[]).slice(4);
    options!.on('error', () => {}).end(launch.args.map((word) => `${word}\0`).join(''));
    filter!.on('error', () => {}).end(seccompFilter(launch.unixSockets));

    // A command cannot leave its mount namespace, so that is how its processes are found.
    let namespace: string | undefined;
    const started = readReport(info!);
    const known = started.then((report) => {
      namespace = `mnt:[${String(at(report, 'mnt-namespace'))}]`;
      this.#owners.set(namespace, child);
    });
    const members = (table: string): string[] =>
      namespace !== undefined && this.#owners.get(namespace) === child ? this.#processesIn(namespace, table) : [];
    const ownTable = `/proc/${this.pid}/root/proc`;
    return {
      child,
      verify: async () => {
        const inside = readFileSync(`${ownTable}/${String(at(await started, 'child-pid'))}/mountinfo`, 'utf8');
        const path = findMisplaced(launch.mounts, inside, readFileSync(`/proc/${this.pid}/mountinfo`, 'utf8'));
        if (path !== undefined) throw new Error(`${path} changed while the sandbox was being built. Try again`);
      },
      isRunning: () => members(ownTable).length > 0,
      kill: async () => {
        await known;
        for (let round = 0; round < KILL_ROUNDS && members(ownTable).length > 0; round++) {
          for (const pid of members('/proc')) killIfThere(Number(pid));
          await sleep(5);
        }
      },
    };
  }

  async close(): Promise<void> {
    this.listener.close();
    // When process 1 ends, the kernel kills the rest.
    if (this.isOpen) killIfThere(this.pid);
    this.holder.stdin?.destroy();
    await this.#closed;
  }

  #processesIn(namespace: string, table: string): string[] {
    if (!this.isOpen) return [];
    const isMember = (folder: string): boolean =>
      namespaceOf(folder, 'mnt') === namespace && namespaceOf(folder, 'pid') === this.#pidNamespace;
    try {
      return readdirSync(table).filter((name) => /^\d+$/.test(name) && isMember(`${table}/${name}`));
    } catch {
      return [];
    }
  }
}

function findPrograms(trustedPath: string): Programs {
  const find = (name: keyof Programs): string => {
    const path = findProgram(name, trustedPath);
    if (path === undefined) throw new Error(`${PACKAGES[name]} not installed`);
    return path;
  };
  return { bwrap: find('bwrap'), nsenter: find('nsenter'), bash: find('bash') };
}

/** Waits for an event. If the child ends first, throws what it wrote to stderr. */
async function firstEvent(child: ChildProcess, source: NodeJS.EventEmitter, name: string): Promise<unknown[]> {
  let complaint = '';
  child.stderr?.on('data', (chunk) => (complaint += chunk));
  const failure = once(child, 'close', { signal: AbortSignal.timeout(START_MS) }).then(([code]) => {
    throw new Error(complaint.trim() || `${child.spawnfile} ended with ${code}`);
  });
  return Promise.race([once(source, name), failure]);
}

/** The JSON in which bubblewrap describes the sandbox. `nsenter` keeps the stream open after it. */
function readReport(stream: Readable): Promise<unknown> {
  let text = '';
  return new Promise((resolve) => {
    stream.on('error', () => {}).on('close', () => resolve(undefined));
    stream.on('data', (chunk) => (text += chunk).includes('}') && resolve(tryParse(text)));
  });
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

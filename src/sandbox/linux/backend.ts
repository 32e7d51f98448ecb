import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import type { Server } from 'node:net';
import type { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { at } from '../../common/json.js';
import { findProgram } from '../paths.js';
import type { Backend, BackendOptions } from '../run/backend.js';
import { Namespaces, type Programs } from './namespaces.js';
import { readReport } from './report.js';

const SESSION_SCRIPT = fileURLToPath(new URL('session.sh', import.meta.url));
const LISTENER = fileURLToPath(new URL('listen-main.js', import.meta.url));
const START_MS = 30_000;
const PACKAGES = { bwrap: 'bubblewrap (bwrap)', nsenter: 'util-linux (nsenter)', bash: 'bash' };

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
    return new Namespaces(holder, pid, listener as Server, caches, programs);
  } catch (error) {
    holder.kill('SIGKILL');
    throw error;
  }
}

function findPrograms(trustedPath: string): Programs {
  const find = (name: keyof typeof PACKAGES): string => {
    const path = findProgram(name, trustedPath);
    if (path === undefined) throw new Error(`${PACKAGES[name]} not installed`);
    return path;
  };
  return {
    bwrap: find('bwrap'),
    nsenter: find('nsenter'),
    bash: find('bash'),
    mount: findProgram('mount', trustedPath),
  };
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

import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { at } from '../../common/json.js';
import { findProgram } from '../paths.js';
import type { Backend, BackendOptions } from '../run/backend.js';
import { Namespaces, type Programs } from './namespaces.js';
import { NetworkHelper } from './network-helper.js';
import { readReport } from './report.js';

const SESSION_SCRIPT = fileURLToPath(new URL('session.sh', import.meta.url));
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
  let inner: NetworkHelper | undefined;
  try {
    const [info] = await Promise.all([readReport(holder.stdio[3] as Readable), firstOutput(holder)]);
    const pid = Number(at(info, 'child-pid'));
    inner = new NetworkHelper(programs.nsenter, pid);
    return new Namespaces(holder, pid, inner, await inner.listen({ host: '127.0.0.1', port: 0 }), caches, programs);
  } catch (error) {
    holder.kill('SIGKILL');
    await inner?.close();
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

/** If the child ends first, throws what it wrote to stderr. */
async function firstOutput(child: ChildProcess): Promise<unknown[]> {
  let complaint = '';
  child.stderr?.on('data', (chunk) => (complaint += chunk));
  const failure = once(child, 'close', { signal: AbortSignal.timeout(START_MS) }).then(([code]) => {
    throw new Error(complaint.trim() || `${child.spawnfile} ended with ${code}`);
  });
  return Promise.race([once(child.stdout!, 'data'), failure]);
}

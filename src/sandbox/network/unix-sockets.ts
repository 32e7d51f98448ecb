// A Unix socket with a path answers whoever can see its file, even through a read-only mount and from another network.
// So each that was made outside is covered. An abstract one needs nothing: it belongs to its network namespace.
import { spawnSync } from 'node:child_process';
import { readFileSync, readlinkSync } from 'node:fs';
import { isAbsolute, normalize, resolve } from 'node:path';
import { BoundedMap } from '../../common/bounded-map.js';
import type { Job } from '../layout/job.js';
import { childrenOf, realPaths, statsOf } from '../paths.js';

const MAX_REMEMBERED = 10_000;
const PROBE_MS = 5000;
/** By a name in its folder, since an address holds only 107 bytes. */
const PROBE = `process.chdir(path.dirname(process.argv[1]));
net.connect('./' + path.basename(process.argv[1]), () => process.exit(1))
  .on('error', ({ code }) => process.exit(code === 'ECONNREFUSED' ? 0 : 1))`;

/** By session and file. A socket that was once seen to be foreign is never taken for the session's own. */
const foreign: BoundedMap<string, { readonly isLeftOver: boolean; readonly at: number }> = new BoundedMap(
  MAX_REMEMBERED,
);

/** The sockets to keep a command from, by their real paths. `found` are the socket files in the session's folders. */
export function closedSockets(job: Job, found: readonly string[]): string[] {
  if (job.unixSockets === true || job.socketTables === undefined) return [];
  const ofMachine = machineSockets();
  const ofSession = found.length === 0 ? [] : boundNames(job.socketTables);
  const isClosed = (path: string): boolean => {
    const stats = statsOf(path);
    if (!stats?.isSocket()) return false;
    const key = [job.socketTables, stats.dev, stats.ino, stats.birthtimeMs, stats.mtimeMs].join();
    if (ofMachine.includes(path)) foreign.set(key, { isLeftOver: false, at: 0 });
    if (ofMachine.includes(path)) return true;
    let known = foreign.get(key);
    if (known === undefined && ofSession.some((name) => mayName(name, path))) return false;
    // It is a container's, or was bound by a relative name, or its server has gone and the next must be able to delete it.
    if (known === undefined || (!known.isLeftOver && Date.now() - known.at > PROBE_MS)) {
      foreign.set(key, (known = { isLeftOver: isLeftOver(path), at: Date.now() }));
    }
    return !known.isLeftOver;
  };
  const opened = openedSockets(job);
  return [...new Set([...found, ...ofMachine])].filter((path) => !opened.includes(path) && isClosed(path));
}

/** Those that `sandbox.read` names one by one. */
export function openedSockets({ extraReads }: Pick<Job, 'extraReads'>): string[] {
  return extraReads.filter((path) => statsOf(path)?.isSocket()).flatMap((path) => realPaths([path]));
}

/** The real paths of the sockets that programs in the broker's own network have bound. */
export function machineSockets(): string[] {
  const names = boundNames('/proc/self');
  const relative = names.filter((name) => !isAbsolute(name));
  // The table does not say whose a socket is, so a relative name is tried in the folder of every process.
  const folders =
    relative.length === 0
      ? []
      : realPaths(
          childrenOf('/proc')
            .filter(isInOwnNetwork)
            .map((folder) => `${folder}/cwd`),
        );
  const guesses = folders.flatMap((folder) => relative.map((name) => resolve(folder, name))).filter(statsOf);
  return realPaths([...names, ...guesses]).filter((path) => statsOf(path)?.isSocket());
}

function isInOwnNetwork(processFolder: string): boolean {
  try {
    return readlinkSync(`${processFolder}/ns/net`) === readlinkSync('/proc/self/ns/net');
  } catch {
    return false;
  }
}

/** Each as its program spelled it. See `/proc/net/unix` in proc(5). */
function boundNames(processFolder: string): string[] {
  const rows = readFileSync(`${processFolder}/net/unix`, 'utf8').matchAll(/^\w+: (?:\w+ +){6}([^@\n].*)$/gm);
  return [...new Set([...rows].map(([, name]) => name!))];
}

function mayName(name: string, path: string): boolean {
  if (isAbsolute(name)) return realPaths([name])[0] === path;
  return path.endsWith(`/${normalize(name).replace(/^(\.\.\/)+/, '')}`);
}

/** A file that nothing listens on stays so: to bind that path again makes a new file. */
function isLeftOver(path: string): boolean {
  return spawnSync(process.execPath, ['-e', PROBE, path], { env: {}, stdio: 'ignore', timeout: PROBE_MS }).status === 0;
}

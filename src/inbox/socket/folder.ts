import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chmodSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { codeOf, messageOf, UsageError } from '../../common/errors.js';
import { isRunning } from '../../common/is-running.js';

// macOS allows 104 bytes with the final zero. Node cuts a longer path short without a word.
const MAX_SOCKET_PATH_BYTES = 103;

/** Where the brokers of this user keep their sockets. */
export function socketFolder(env: NodeJS.ProcessEnv = process.env): string {
  if (process.getuid === undefined) throw new UsageError('the inbox needs Unix sockets: use Linux, macOS or WSL');
  if (env.ACP_BROKER_DIR) return resolve(env.ACP_BROKER_DIR);
  // A host may start its agents with a bare environment, so the usual place is tried without the variable too.
  const runtime = [env.XDG_RUNTIME_DIR, `/run/user/${process.getuid()}`].find((path) => path && isOwn(path));
  return runtime ? resolve(runtime, 'acp-broker') : join(userTempFolder(), `acp-broker-${process.getuid()}`);
}

/** Makes the folder if it is missing, and refuses one that another user could write to. */
export function prepareFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // One that holds other files has another use, and keeps its mode.
    if (isOwn(folder) && readdirSync(folder).length === 0) chmodSync(folder, 0o700);
  } catch (error) {
    throw unusable(folder, messageOf(error));
  }
  checkPrivate(folder);
}

export function newSocketPath(folder: string): string {
  return join(folder, `${process.pid}-${randomBytes(4).toString('hex')}.sock`);
}

export function listSockets(folder: string): string[] {
  let sockets: string[];
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    sockets = entries.filter((entry) => entry.isSocket()).map((entry) => join(folder, entry.name));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw unusable(folder, messageOf(error));
  }
  if (sockets.length > 0) checkPrivate(folder);
  return sockets;
}

/** Removes a socket that refuses connections, if the broker that it is named after is gone too. */
export function removeIfOrphaned(socket: string): void {
  try {
    if (isOwnerRunning(socket) === false) rmSync(socket);
  } catch {
    // Another listing was quicker.
  }
}

/** Whether the process that a socket is named after runs. `undefined` if it is named after none. */
export function isOwnerRunning(socket: string): boolean | undefined {
  const [, pid] = /^(\d+)-[0-9a-f]{8}\.sock$/.exec(basename(socket)) ?? [];
  return pid === undefined ? undefined : isRunning(Number(pid));
}

/** Gives `use` a path to the socket that is short enough. It must bind or connect before it returns. */
export function withShortPath<T>(socket: string, use: (path: string) => T): T {
  if (Buffer.byteLength(socket) <= MAX_SOCKET_PATH_BYTES) return use(socket);
  const detour = mkdtempSync('/tmp/acp-broker-link-');
  try {
    symlinkSync(dirname(socket), join(detour, 'to'));
    return use(join(detour, 'to', basename(socket)));
  } finally {
    rmSync(detour, { recursive: true, force: true });
  }
}

/** On macOS a terminal has TMPDIR, and an agent that a host starts often has not. So the system is asked instead. */
function userTempFolder(): string {
  if (process.platform !== 'darwin') return tmpdir();
  const { status, stdout } = spawnSync('/usr/bin/getconf', ['DARWIN_USER_TEMP_DIR'], { encoding: 'utf8', env: {} });
  return (status === 0 && stdout.trim()) || '/tmp';
}

function checkPrivate(folder: string): void {
  if (!isOwn(folder)) throw unusable(folder, 'it belongs to another user');
  if (statSync(folder).mode & 0o022) throw unusable(folder, 'other users can write to it (chmod 700 closes it)');
}

/** If it is a link, both the link and what it leads to. */
function isOwn(path: string): boolean {
  try {
    return [lstatSync(path), statSync(path)].every(({ uid }) => uid === process.getuid?.());
  } catch {
    return false;
  }
}

function unusable(folder: string, why: string): UsageError {
  return new UsageError(`cannot use ${folder} for the inbox: ${why}; ACP_BROKER_DIR names another folder`);
}

import { closeSync, constants, fstatSync, openSync, readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { Session } from '../../acp/session.js';
import type { PendingRequest } from '../../authorize/request.js';
import { codeOf } from '../../common/errors.js';
import type { FeatureContext } from '../../feature.js';
import type { Action } from '../../policy/action.js';
import { type OldFile, type OldFiles, overwrittenPaths } from '../view/overwrites.js';

const MAX_BYTES = 2 * 1024 * 1024;
const MAX_FILES = 32;
const ABSENT = 'absent';

export type ReadOldFiles = (request: PendingRequest) => Promise<OldFiles>;

/** Reads what a request would overwrite. The agent can list its own requests, so it is only what the agent may read. */
export function oldFileReader({ authorizer, sessions }: FeatureContext): ReadOldFiles {
  const mayRead = async (paths: string[], session: Session): Promise<boolean> => {
    const action: Action = { kind: 'read', paths, nameSource: 'none', origin: { kind: 'unknown' } };
    if (!(await authorizer.provesRead(action, session))) return false;
    const outcome = await authorizer.authorize(action, session, { entry: 'dry', allowReads: true });
    return outcome.verdict === 'pass' && outcome.ruling.verdict === 'allow';
  };
  return async (request) => {
    const files = new Map<string, OldFile>();
    const session = sessions.of(request.sessionId);
    if (session === undefined || session.isDiskForeign) return files;
    for (const path of overwrittenPaths(request).filter(isAbsolute).slice(0, MAX_FILES)) {
      const file = await readOld(path, (real) => mayRead([path, real], session)).catch(() => undefined);
      if (file) files.set(path, file);
    }
    return files;
  };
}

/** Whether the files are still as they were shown. */
export function isUnchanged(files: OldFiles): boolean {
  try {
    return [...files].every(([path, { stamp }]) => stampOf(path) === stamp);
  } catch {
    return false;
  }
}

async function readOld(path: string, mayRead: (real: string) => Promise<boolean>): Promise<OldFile> {
  const stamp = stampOf(path);
  if (stamp === ABSENT) return { stamp, state: 'absent' };
  const real = realpathSync(path);
  const stats = statSync(real);
  const unread = (why: string): OldFile => ({ stamp, state: 'unread', why });
  if (!stats.isFile()) return unread('it is no regular file');
  if (stats.size === 0) return { stamp, state: 'read', text: '' };
  if (stats.size > MAX_BYTES) return unread('it is over 2 MB');
  if (!(await mayRead(real))) return unread('it is guarded, or outside the workspace');

  // Without waiting, in case a pipe has taken its place.
  const descriptor = openSync(real, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  try {
    if (stampFrom(fstatSync(descriptor)) !== stamp) return unread('it is being changed');
    const bytes = readFileSync(descriptor);
    return bytes.includes(0) ? unread('it is no text') : { stamp, state: 'read', text: bytes.toString() };
  } finally {
    closeSync(descriptor);
  }
}

function stampOf(path: string): string {
  try {
    return stampFrom(statSync(path));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return ABSENT;
    throw error;
  }
}

/** A device's or a folder's times change without its content doing so. */
function stampFrom(stats: Stats): string {
  return [stats.dev, stats.ino, ...(stats.isFile() ? [stats.size, stats.mtimeMs] : [])].join();
}

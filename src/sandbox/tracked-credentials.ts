import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { lstatSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isCredential } from '../policy/credentials.js';
import { isInside } from '../policy/paths.js';

export interface TrackedCredentials {
  /** Left readable. `git show` prints the same bytes, so a mask would hide nothing. */
  readonly harmless: readonly string[];
  /** Masked, and so changed in git's eyes. */
  readonly masked: readonly string[];
}

const TEMPLATE = /\.(example|sample|template|dist)$/;
/** Such as `id_generator.py`, which only shares its prefix with an SSH key. */
const SOURCE_NAMED_ID = /\/id_[^/]*\.([cm]?[jt]sx?|py|rb|go|rs|java|kt|swift|c|h|cc|cpp|cs)$/;
const MAX_HASHED_BYTES = 1024 * 1024;

/** A mask on a tracked file stops `git add -A` and `git commit -a`, so the needless ones are worth finding. */
export function findTracked(credentials: readonly string[], workspace: string, searchPath: string): TrackedCredentials {
  const own = credentials.filter((path) => isInside(path, workspace));
  if (own.length === 0) return { harmless: [], masked: [] };
  // This runs outside the sandbox. With the monitor off, no setting of the repository makes it start a program.
  const args = ['-c', 'core.fsmonitor=false', '--literal-pathspecs', 'ls-files', '--stage', '-z', '--', ...own];
  const { stdout } = spawnSync('git', args, {
    cwd: workspace,
    env: { PATH: searchPath },
    encoding: 'utf8',
    timeout: 10_000,
  });
  const harmless: string[] = [];
  const masked: string[] = [];
  for (const [, blob = '', name = ''] of (stdout ?? '').matchAll(/\d+ (\w+) \d\t([^\0]+)\0/g)) {
    const path = join(workspace, name);
    (onlyLooksSecret(name) && holdsBlob(path, blob) ? harmless : masked).push(path);
  }
  return { harmless, masked };
}

/** Not `.npmrc`, `.envrc` or `secrets.py`: projects commit those too, but they are made to hold real secrets. */
function onlyLooksSecret(name: string): boolean {
  return TEMPLATE.test(name) || (SOURCE_NAMED_ID.test(`/${name}`) && !isCredential(dirname(name)));
}

function holdsBlob(path: string, blob: string): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > MAX_HASHED_BYTES) return false;
  const hash = createHash(blob.length === 40 ? 'sha1' : 'sha256');
  return hash.update(`blob ${stats.size}\0`).update(readFileSync(path)).digest('hex') === blob;
}

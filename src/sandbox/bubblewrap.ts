// Adds mounts that the library has no setting for to the bubblewrap command that it has written.
import { lstatSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isInside } from '../policy/paths.js';
import { realOrUndefined } from '../workspace/worktree-records.js';
import type { Job } from './job.js';
import type { Layout } from './layout.js';
import { isInsideAny, outermost } from './paths.js';

/** Nothing after this comes from a file's name or from the command. */
const END_OF_MOUNTS = ' --dev /dev --unshare-pid ';

/**
 * The arguments for `sh`. The library hides a folder under an empty one in memory, where a write would seem to work and
 * then vanish. So those are made read-only, after the links have been put back in them.
 */
export function amendBubblewrap(wrapped: string, job: Job, layout: Layout): string[] {
  const end = wrapped.lastIndexOf(END_OF_MOUNTS);
  if (end < 0) throw new Error('this version of @anthropic-ai/sandbox-runtime is not the one that the broker needs');
  const emptied = outermost(layout.hidden).filter(
    (path) => realOrUndefined(`${path}/`) === path && !isInsideAny(path, layout.readable),
  );
  const { mounts, more } = withRoomForLocks(wrapped.slice(0, end), job, emptied);
  return [
    '-c',
    `common=$1; shift; exec ${mounts} "$@"${wrapped.slice(end)}`,
    'sh',
    job.worktree?.commonFolder ?? '',
    ...more,
    ...layout.links.flatMap(({ path, target }) => ['--symlink', target, path]),
    ...emptied.flatMap((path) => ['--remount-ro', path]),
  ];
}

/**
 * git locks `packed-refs` to delete any ref, which newer versions do in every commit. So the top of the shared git
 * folder stays writable, in memory. `packed-refs` itself must not: refs that were packed into it would be lost.
 */
function withRoomForLocks(mounts: string, job: Job, emptied: readonly string[]): { mounts: string; more: string[] } {
  const unchanged = { mounts, more: [] };
  const common = job.worktree?.commonFolder;
  if (common === undefined || !job.writes || isInsideAny(common, job.folders)) return unchanged;
  const packedRefs = join(common, 'packed-refs');
  const outer = emptied.find((path) => isInside(common, path));
  // A very long list of mounts is passed in a file. git then complains of the lock, and commits all the same.
  const hiding = [` --tmpfs ${outer} `, ` --tmpfs '${outer}' `].find((text) => mounts.includes(text));
  if (!outer || !hiding || lstatSync(packedRefs, { throwIfNoEntry: false })?.isSymbolicLink()) return unchanged;

  const noRefs = join(job.scratch, 'packed-refs');
  writeFileSync(noRefs, '');
  return {
    mounts: mounts.replace(hiding, () => `${hiding}--tmpfs "$common" `),
    more: ['--ro-bind', realOrUndefined(packedRefs) ?? noRefs, packedRefs],
  };
}

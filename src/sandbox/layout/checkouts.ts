// Finds the repositories that a command's folders belong to, where those keep their git folder somewhere else.
import { join } from 'node:path';
import { isInside } from '../../policy/paths.js';
import { checkoutOf, findLinkedWorktree, siblingsOf } from '../../workspace/worktree-records.js';
import { worktreeGrants } from '../../workspace/worktree.js';
import { isInsideAny, statsOf } from '../paths.js';
import type { Checkout, Job } from './job.js';

/** Agents keep worktrees in their own folders, which are protected. */
const AGENT_WORKTREE = /\/\.\w+\/worktrees\//;

/** Fills in the job's checkouts, and lets it read them. `cwd` is where the command starts. */
export function withCheckouts(planned: Job, cwd: string): Job {
  const job = inNestedWorktree(planned, cwd);
  const nested = job.folders
    .flatMap((top) => (isRepository(top) && siblingsOf({ top, commonFolder: join(top, '.git') })) || [])
    .filter((top) =>
      job.folders.some((folder) => isInside(top, folder) && !AGENT_WORKTREE.test(top.slice(folder.length))),
    );
  const found = [...job.folders, ...nested].flatMap((folder) => {
    const linked = folder === job.workspace ? job.worktree : findLinkedWorktree(folder);
    // A folder of `sandbox.write` that lies in some checkout gives no access to that.
    if (folder !== job.workspace) return linked?.top === folder ? linked : [];
    return linked ?? checkoutAround(job) ?? [];
  });
  const checkouts = [...new Map(found.map((checkout) => [checkout.top, checkout])).values()];
  const grants = checkouts.flatMap((checkout) => {
    if (checkout.adminFolder === checkout.commonFolder)
      return { path: checkout.top, except: siblingsOf(checkout) ?? [] };
    return checkout === job.worktree ? [] : { path: checkout.commonFolder };
  });
  // A person has let this run of git change files in the rest of the checkout.
  const isNeeded = ({ top, commonFolder }: Checkout): boolean =>
    job.lifted.some((path) => isInside(path, top) && !isInsideAny(path, [...job.folders, commonFolder]));
  const folders = [...job.folders, ...checkouts.filter(isNeeded).map(({ top }) => top)];
  return { ...job, folders, checkouts, grants: [...job.grants, ...grants] };
}

/** The ordinary checkout of which the workspace is a part, as a package is of a monorepo. */
function checkoutAround({ workspace, folders, home }: Job): Checkout | undefined {
  const top = checkoutOf(workspace);
  // A repository of dotfiles has the home as its checkout.
  if (top === undefined || isInsideAny(top, folders) || isInside(home, top) || !isRepository(top)) return undefined;
  return { top, adminFolder: join(top, '.git'), commonFolder: join(top, '.git') };
}

function isRepository(top: string): boolean {
  const stats = statsOf(join(top, '.git'));
  // git itself refuses another user's repository.
  return stats?.isDirectory() === true && stats.uid === process.getuid?.() && !!statsOf(join(top, '.git', 'HEAD'));
}

/**
 * Claude makes worktrees for itself and its subagents under `.claude`, which is protected, as are git's records of them.
 * A command that starts in one gets the layout of a session that was opened there.
 */
function inNestedWorktree(job: Job, cwd: string): Job {
  const worktree = findLinkedWorktree(cwd);
  const isOwn = worktree?.commonFolder === join(job.workspace, '.git') && isInsideAny(worktree.top, job.folders);
  if (worktree === undefined || !isOwn || !AGENT_WORKTREE.test(worktree.top.slice(job.workspace.length))) return job;
  const { top } = worktree;
  return {
    ...job,
    workspace: top,
    worktree,
    folders: [top, ...job.folders.filter((folder) => !isInsideAny(top, [folder]))],
    grants: [...job.grants, ...worktreeGrants(top).map(({ path, except }) => ({ path, except }))],
    anchors: [...job.anchors, top],
  };
}

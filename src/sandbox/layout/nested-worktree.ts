import { join } from 'node:path';
import { findLinkedWorktree } from '../../workspace/worktree-records.js';
import { worktreeGrants } from '../../workspace/worktree.js';
import { isInsideAny } from '../paths.js';
import type { Job } from './job.js';

/**
 * Claude makes worktrees for itself and its subagents under `.claude`, which is protected, as are git's records of them.
 * A command that starts in one gets the layout of a session that was opened there.
 */
export function inNestedWorktree(job: Job, cwd: string): Job {
  const worktree = findLinkedWorktree(cwd);
  const isOwn = worktree?.commonFolder === join(job.workspace, '.git') && isInsideAny(worktree.top, job.folders);
  if (worktree === undefined || !isOwn) return job;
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

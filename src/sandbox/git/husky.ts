// husky writes its stubs to `.husky/_` at every install. That folder is protected, since git runs what is in it.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { stringAt, tryParse } from '../../common/json.js';
import { readRecord, realOrUndefined } from '../../workspace/worktree-records.js';
import type { Job } from '../layout/job.js';
import { overlapsAny, statsOf } from '../paths.js';

const INSTALLS = /\b(p?npm|yarn|bun)\s+(\S+\s+){0,3}?(install|i|ci|add|prepare)\b|\byarn\s*($|[;&|]|--)|\bnpx husky\b/;

/** Whether a command would run husky's setup, and whether that has been done before. */
export function huskyState(command: string, workspace: string): 'new' | 'installed' | undefined {
  if (!INSTALLS.test(command)) return undefined;
  const manifest = tryParse(readRecord(join(workspace, 'package.json')) ?? '');
  if (!['prepare', 'postinstall'].some((name) => /\bhusky\b/.test(stringAt(manifest, 'scripts', name) ?? '')))
    return undefined;
  return statsOf(join(workspace, '.husky/_/husky.sh')) || statsOf(join(workspace, '.husky/_/h')) ? 'installed' : 'new';
}

/** A copy of the stubs for husky to write again. It goes with the command. */
export function copyHuskyStubs(job: Job, masked: readonly string[]): { path: string; source: string }[] {
  const [path, source] = [join(job.workspace, '.husky/_'), join(job.supplies, '..', 'husky')];
  const isUsed = job.writes && job.lifted.length === 0 && huskyState(job.command, job.workspace) === 'installed';
  if (!isUsed || realOrUndefined(path) !== path || overlapsAny(path, masked)) return [];
  cpSync(path, source, { recursive: true, verbatimSymlinks: true });
  return [{ path, source }];
}

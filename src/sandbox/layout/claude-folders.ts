import { join } from 'node:path';
import { realOrUndefined } from '../../workspace/worktree-records.js';
import type { Environment } from './job.js';

/**
 * The folders whose paths Claude gives to the model in one session: the output of background tasks, long results that
 * it has saved, and a place for scratch files. Those of its other sessions lie beside them. `isThere` leaves
 * out one that is missing or is a link.
 */
export function claudeFolders(
  sessionId: string | undefined,
  workspace: string,
  home: string,
  env: Environment,
  isThere = (path: string): boolean => realOrUndefined(path) === path,
): { read: string[]; write: string[] } {
  if (!/^[\w-]+$/.test(sessionId ?? '')) return { read: [], write: [] };
  const ofSession = (root: string, name: string): string[] => {
    const path = join(realOrUndefined(root) ?? root, workspace.replace(/[^a-z\d]/gi, '-'), sessionId!, name);
    return isThere(path) ? [path] : [];
  };
  const temp = join(env.CLAUDE_CODE_TMPDIR || env.TMPDIR || '/tmp', `claude-${process.getuid?.()}`);
  const projects = join(env.CLAUDE_CONFIG_DIR || join(home, '.claude'), 'projects');
  return {
    read: [...ofSession(temp, 'tasks'), ...ofSession(projects, 'tool-results')],
    write: ofSession(temp, 'scratchpad'),
  };
}

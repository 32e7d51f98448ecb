import type { Config } from '../../config/config.js';
import { worktreeGrants } from '../../workspace/worktree.js';
import type { FeatureFactory } from '../../feature.js';

/** Lets a session in a linked worktree read its primary checkout. */
export async function load(_config: Config): Promise<FeatureFactory> {
  return () => ({ prepareSession: (session) => void session.readGrants.push(...worktreeGrants(session.cwd)) });
}

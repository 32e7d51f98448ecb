import { AuditLog } from '../authorize/audit/audit-log.js';
import type { Config } from '../config/config.js';
import type { FeatureFactory } from '../feature.js';
import { loadFeatures } from './features/index.js';
import { createJudge, type Judge } from './judge.js';

/** All that can fail because of an option, done before an agent is started. */
export interface Prepared {
  readonly config: Config;
  readonly judge: Judge;
  readonly features: readonly FeatureFactory[];
  readonly audit: AuditLog | undefined;
}

export async function prepare(config: Config): Promise<Prepared> {
  const judge = await createJudge(config);
  const features = await loadFeatures(config);
  return { config, judge, features, audit: config.audit === undefined ? undefined : new AuditLog(config.audit) };
}

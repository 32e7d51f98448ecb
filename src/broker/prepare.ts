import { AuditLog } from '../authorize/audit/audit-log.js';
import type { PolicySource } from '../authorize/policy-source.js';
import { createLog, type Log } from '../common/log.js';
import type { Config } from '../config/config.js';
import { LivePolicy } from '../config/live-policy.js';
import type { RememberedRules } from '../remember/index.js';
import { checkoutOf, realOrUndefined } from '../workspace/worktree-records.js';
import { loadFeatures, type StartFeatures } from './features.js';

/** All that can fail because of an option, done before an agent is started. */
export interface Prepared {
  readonly config: Config;
  readonly policies: PolicySource;
  readonly startFeatures: StartFeatures;
  readonly audit: AuditLog | undefined;
}

export async function prepare(config: Config, log: Log = createLog(config.logLevel)): Promise<Prepared> {
  const written = writtenPolicy(config, log);
  const remembered = await withRemembered(written, config, log);
  return {
    config,
    policies: remembered ?? written,
    startFeatures: await loadFeatures(config, remembered),
    audit: config.audit === undefined ? undefined : new AuditLog(config.audit),
  };
}

/** The rules and settings of the user's files and of each session's repository. */
export function writtenPolicy(config: Config, log: Log): PolicySource {
  return new LivePolicy(config, log, (folder) => ({
    real: realOrUndefined(folder) ?? folder,
    checkout: checkoutOf(folder),
  }));
}

/** Absent where remembering is off, and no config file could switch it on. */
export async function withRemembered(
  written: PolicySource,
  config: Config,
  log: Log,
): Promise<RememberedRules | undefined> {
  if (!config.remember && config.config === undefined) return undefined;
  const { RememberedRules, RuleStore } = await import('../remember/index.js');
  const store = new RuleStore((file, cause) => log.warn({ file, cause }, 'a remembered rule is skipped'));
  return new RememberedRules(written, store);
}

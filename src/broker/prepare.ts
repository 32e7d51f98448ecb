import { AuditLog } from '../authorize/audit/audit-log.js';
import type { PolicySource } from '../authorize/policy-source.js';
import type { Config } from '../config/config.js';
import { loadFeatures, type StartFeatures } from './features.js';

/** All that can fail because of an option, done before an agent is started. */
export interface Prepared {
  readonly config: Config;
  readonly policies: PolicySource;
  readonly startFeatures: StartFeatures;
  readonly audit: AuditLog | undefined;
}

export async function prepare(config: Config): Promise<Prepared> {
  const policies = await loadPolicies(config);
  const startFeatures = await loadFeatures(config);
  return {
    config,
    policies,
    startFeatures,
    audit: config.audit === undefined ? undefined : new AuditLog(config.audit),
  };
}

export async function loadPolicies({ policy: file, audit, approveAll, allowReads }: Config): Promise<PolicySource> {
  const parsed = file === undefined ? [] : (await import('../config/policy-file.js')).readPolicyFile(file);
  const rules = parsed.map(({ matcher: _matcher, ...written }) => written);
  const ownFiles = [file, audit].filter((each) => each !== undefined);
  const policy = { rules, settings: { approveAll, allowReads, ownFiles } };
  return { policyFor: () => policy };
}

import { type BrokerOptions, resolveConfig } from '../config/config.js';
import { readPolicyFile } from '../config/policy-file.js';
import type { Environment } from '../hooks/agents/agent-hook.js';
import { hookEnvironment } from '../hooks/environment.js';
import type { WrittenRule } from '../policy/policy.js';
import { serverEnvironment } from '../hooks/launch.js';

/**
 * The variables that an embedder adds to the agent's environment. They give the agent its hook, and keep a workspace
 * from taking a server's name. `env` is what the agent would get otherwise: settings that it holds are kept.
 */
export function agentEnvironment(options: BrokerOptions, env: Environment = process.env): Record<string, string> {
  const config = resolveConfig(options);
  return { ...serverEnvironment(config), ...hookEnvironment(config, { rules: rulesOf(config) }, env) };
}

function rulesOf({ policy }: BrokerOptions): readonly WrittenRule[] {
  try {
    return policy === undefined ? [] : readPolicyFile(policy);
  } catch {
    // `createBroker` says what is wrong with the file, and starts nothing.
    return [];
  }
}

import { isUsageError } from '../common/errors.js';
import type { BrokerOptions, Config } from '../config/config.js';
import type { Environment } from '../config/inject.js';
import { readConfig } from '../config/read-config.js';
import { hookEnvironment } from '../hooks/environment.js';
import { serverEnvironment } from '../hooks/launch.js';

/**
 * The variables that an embedder adds to the agent's environment. They give the agent its hook, and keep a workspace
 * from taking a server's name. `env` is what the agent would get otherwise: settings that it holds are kept.
 */
export function agentEnvironment(options: BrokerOptions, env: Environment = process.env): Record<string, string> {
  const config = configOf(options);
  if (config === undefined) return serverEnvironment(options);
  return { ...serverEnvironment(config), ...hookEnvironment(config, { rules: config.files?.rules ?? [] }, env) };
}

function configOf(options: BrokerOptions): Config | undefined {
  try {
    return readConfig(options, process.env);
  } catch (error) {
    // `createBroker` says what is wrong with the options, and starts nothing.
    if (isUsageError(error)) return undefined;
    throw error;
  }
}

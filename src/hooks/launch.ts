// What has to be settled before the agent starts. The plain relay loads this file and `deferred.ts`.
import { DIALECTS } from '../acp/dialects/index.js';
import { Session } from '../acp/session.js';
import type { PolicySource } from '../authorize/policy-source.js';
import type { BrokerOptions, Config } from '../config/config.js';
import { hasRestrictions, type Policy } from '../policy/policy.js';
import type { Environment } from './agents/agent-hook.js';

export interface Launch {
  readonly command: readonly string[];
  readonly env: Environment;
}

/** Whether the options could call for a hook. The plain relay loads none of that code. */
export function mayNeedHook({ enforce, confine, policy, config }: BrokerOptions): boolean {
  return Boolean(confine) || enforce === 'all' || (enforce !== 'off' && (policy ?? config) !== undefined);
}

/** The user's command and environment, with what the broker has to add before the agent starts. */
export async function agentLaunch(
  { config, policies }: { readonly config: Config; readonly policies: PolicySource },
  command: readonly string[],
  given: Environment,
): Promise<Launch> {
  const env = { ...given, ...serverEnvironment(config) };
  const policy = await startingPolicy(policies);
  if (!mayNeedHook(config) && !hasRestrictions(policy)) return { command, env };
  const { asOnThisMachine, hookArguments, hookEnvironment, needsHook } = await import('./environment.js');
  if (needsHook(config, policy)) await (await import('./channel/listener.js')).bindProcessPort();
  return {
    command: [...command, ...hookArguments(config, policy, env, command)],
    env: { ...env, ...hookEnvironment(await asOnThisMachine(config, command), policy, env, command) },
  };
}

/** Most hosts start the broker in the workspace, so the restrictions of this folder's own file count from the start. */
export async function startingPolicy(policies: PolicySource): Promise<Policy> {
  const here = new Session('', { cwd: process.cwd() });
  // A broken file fails the session that opens there, with its cause.
  await Promise.resolve()
    .then(() => policies.open?.(here))
    .catch(() => {});
  return policies.policyFor(here);
}

/**
 * The variables that keep a workspace from taking the name of a server that the broker vouches for. They are needed
 * before the agent says who it is, so `auto` sets those of every dialect.
 */
export function serverEnvironment(options: BrokerOptions): Record<string, string> {
  const { inject = [], trust = [], gate = [], dialect = 'auto' } = options;
  const namesServers =
    inject.length + trust.length + gate.length > 0 ||
    options.sandboxShell ||
    (options.policy ?? options.config) !== undefined;
  if (!namesServers) return {};
  const possible = DIALECTS.filter(({ name }) => dialect === 'auto' || dialect === name);
  return Object.assign({}, ...possible.map(({ environment }) => environment));
}

import { approvesChanges } from '../config/checkpoints.js';
import type { Config } from '../config/config.js';
import { hasRestrictingRules, type Policy } from '../policy/policy.js';
import { matchesWildcard } from '../policy/wildcard.js';
import { CLIENT_COMMAND, whyNoSandbox } from '../sandbox/index.js';
import type { AgentHook, Environment } from './agents/agent-hook.js';
import { geminiArguments, startsGemini } from './agents/gemini-policy.js';
import { AGENT_HOOKS } from './agents/index.js';
import { findBash } from './channel/command.js';
import { PORT_VARIABLE, processPort } from './channel/port.js';

type Options = Pick<Config, 'dialect' | 'enforce' | 'confine' | 'config' | 'approveAll' | 'checkpoints'>;
type Rules = Pick<Policy, 'rules'>;

/** A config file can gain a restriction while the agent runs, and by then it is too late to give the agent a hook. */
export function needsHook({ enforce, confine, config }: Options, policy: Rules): boolean {
  if (confine || enforce === 'all') return true;
  return enforce === 'restrictions' && (config !== undefined || hasRestrictingRules(policy));
}

/** To be confined, Qwen has to ask about each command. Without a sandbox that would bring only prompts. */
export async function asOnThisMachine(options: Options, command: readonly string[]): Promise<Options> {
  const matters = options.confine === 'auto' && command.some((word) => word.includes('qwen'));
  return matters && (await whyNoSandbox()) !== undefined ? { ...options, confine: false } : options;
}

/** The variables that give an agent its hook. */
export function hookEnvironment(
  options: Options,
  policy: Rules,
  env: Environment,
  command?: readonly string[],
): Record<string, string> {
  const hooks = possibleHooks(options, policy).filter((hook) => hook.environment);
  if (hooks.length === 0) return {};
  const setup = {
    port: processPort(),
    env,
    command,
    searchesWeb: passesWebSearch(options, policy),
    takesCheckpoints: approvesChanges(options, policy),
    confinedBy: options.confine ? CLIENT_COMMAND : undefined,
  };
  return Object.assign({ [PORT_VARIABLE]: String(setup.port) }, ...hooks.map((hook) => hook.environment!(setup)));
}

/** The words to add to the agent's command. */
export function hookArguments(options: Options, policy: Rules, env: Environment, command: readonly string[]): string[] {
  const isGemini = ['auto', 'gemini'].includes(options.dialect) && startsGemini(command);
  if (!isGemini) return possibleHooks(options, policy).flatMap((hook) => hook.arguments?.(command) ?? []);
  return options.enforce !== 'off' && hasRestrictingRules(policy) ? geminiArguments(command, policy, env) : [];
}

/** The agent has not yet said who it is, so with `auto` it could be any. */
function possibleHooks(options: Options, policy: Rules): AgentHook[] {
  if (!needsHook(options, policy) || findBash() === undefined) return [];
  return [...AGENT_HOOKS].flatMap(([name, hook]) => ([name, 'auto'].includes(options.dialect) ? [hook] : []));
}

function passesWebSearch({ enforce }: Options, { rules }: Rules): boolean {
  const verdicts = rules.filter(({ text }) => matchesWildcard(text.trim(), 'WebSearch')).map(({ verdict }) => verdict);
  if (enforce === 'off') return true;
  return verdicts.every((verdict) => verdict === 'allow') && (enforce !== 'all' || verdicts.length > 0);
}

import type { AgentView } from '../acp/connected-agent.js';
import type { Config } from '../config/config.js';
import { hasRestrictions, type Policy, restrictionsOf } from '../policy/policy.js';
import type { AskAgent } from './agents/agent-hook.js';
import { hookOf, obstacleOf } from './agents/index.js';
import { portIn } from './channel/port.js';
import { needsHook } from './environment.js';
import { confirmedObstacle } from './installation.js';
import { tryHook } from './trial.js';

/** Which kinds of call reach the policy, in front of one agent. */
export interface Coverage {
  readonly always: readonly string[];
  readonly ifAsked: readonly string[];
  readonly unseen: readonly string[];
  /** Whether the agent's commands would run in the sandbox. */
  readonly isConfined: boolean;
  /** What came of trying the hook, if the options call for one. */
  readonly hookTrial: string | undefined;
  /** What stands in the way of seeing every call. */
  readonly missing: readonly string[];
  /** Why the broker would refuse to run this agent, if it would. */
  readonly refusal: string | undefined;
}

const TOOLS = 'commands, file reads, searches, edits, web fetches and MCP tools';

/** For `doctor`. The agent is running, and was started as the broker would start it. `noSandbox` says why there is none. */
export async function coverageOf(
  config: Config,
  policy: Policy,
  agent: AgentView,
  ask: AskAgent,
  noSandbox: string | undefined,
): Promise<Coverage> {
  const hook = hookOf(agent.dialect);
  const isWanted = needsHook(config, policy);
  const known = obstacleOf(agent) ?? (await confirmedObstacle(hook, ask, portIn(agent.env), process.cwd()));
  const needsTrial = isWanted && known === undefined && hook!.confirm === undefined;
  const { obstacle = known, untried } = needsTrial ? await tryHook(hook!, agent, ask) : {};
  const isHooked = isWanted && obstacle === undefined;
  const seesAll = isHooked && config.enforce !== 'off';
  const unconfined = config.confine ? whyUnconfined(noSandbox, obstacle) : undefined;
  const isConfined = Boolean(config.confine) && unconfined === undefined;
  const unenforced =
    config.enforce === 'all' && obstacle !== undefined ? `--enforce all cannot hold: ${obstacle}` : undefined;

  const byMode = [...(agent.dialect.unasked ?? [])].map(
    ([mode, calls]) => `in the mode ${mode}, unless it asks: ${calls}`,
  );
  const unasked = byMode.length > 0 ? byMode : ['whatever the agent does without asking'];
  return {
    always: [
      ...(seesAll ? [`${TOOLS}, in every mode and in subagents`] : []),
      ...config.gate.map((name) => `the tools of ${name}, at the gate`),
      ...(config.enforce === 'off' ? [] : ['the files and terminals that the agent asks the host for']),
    ],
    ifAsked: seesAll ? [] : [TOOLS],
    unseen: [
      ...(seesAll ? hook!.unseen : unasked),
      `what a command does once it runs, such as a script that opens a file${isConfined ? ' (the sandbox bounds it)' : ''}`,
    ],
    isConfined,
    hookTrial: isWanted ? hookSentence(obstacle, untried) : undefined,
    missing: [
      ...(unconfined === undefined ? [] : [`${unconfined}.`]),
      seesAll ? 'Rules do not hold for what is unseen.' : whyNotAllSeen(config, policy, obstacle),
    ],
    refusal: unenforced ?? (config.confine === true ? unconfined : undefined),
  };
}

function hookSentence(obstacle: string | undefined, untried: string | undefined): string {
  if (obstacle !== undefined) return 'The hook does not work: see "Missing".';
  return untried === undefined ? 'The hook works: the agent has confirmed it.' : `The hook was not tried: ${untried}.`;
}

function whyNotAllSeen({ enforce }: Config, policy: Policy, obstacle: string | undefined): string {
  const held = restrictionsOf(policy);
  const limit = `${hasRestrictions(policy) ? `${held[0]!.toUpperCase()}${held.slice(1)} hold only for` : 'The broker sees only'} what the agent asks about`;
  if (obstacle !== undefined) return `${limit}: ${obstacle}.`;
  return enforce === 'off'
    ? `${limit}, since --enforce is off.`
    : `${limit}. A deny or ask rule, or --enforce all, gives it a hook.`;
}

function whyUnconfined(noSandbox: string | undefined, obstacle: string | undefined): string | undefined {
  if (noSandbox !== undefined) return `--confine ${noSandbox}`;
  return obstacle && `--confine cannot hold: ${obstacle}`;
}

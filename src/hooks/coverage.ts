import type { AgentView } from '../acp/connected-agent.js';
import type { Config } from '../config/config.js';
import { hookOf } from './agents/index.js';

/** Which kinds of call reach the policy, in front of one agent. */
export interface Coverage {
  readonly always: readonly string[];
  readonly ifAsked: readonly string[];
  readonly unseen: readonly string[];
}

const TOOLS = 'commands, file reads, searches, edits, web fetches and MCP tools';

/** `isHooked` says whether the agent runs the hook under these options. */
export function coverageOf(config: Config, { dialect }: AgentView, isHooked: boolean): Coverage {
  const judgesAll = isHooked && config.enforce !== 'off';
  const modes = [...(dialect.unasked ?? [])].map(([mode, calls]) => `in the mode ${mode}: ${calls}, unless it asks`);
  const unasked = modes.length > 0 ? modes : ['whatever the agent does without asking'];
  return {
    always: [
      ...(judgesAll ? [`${TOOLS}, in every mode and in subagents`] : []),
      ...(isHooked && !judgesAll ? ['commands, in order to confine them'] : []),
      ...config.gate.map((name) => `the tools of ${name}, at the gate`),
      ...(config.enforce === 'off' ? [] : ['the files and terminals that the agent asks the host for']),
    ],
    ifAsked: judgesAll ? [] : [TOOLS],
    unseen: [
      ...(judgesAll ? (hookOf(dialect)?.unseen ?? []) : unasked),
      config.confine && isHooked
        ? 'what a command does once it runs, which only the sandbox bounds'
        : 'what a command does once it runs, such as a script that opens a file; --confine bounds that',
    ],
  };
}

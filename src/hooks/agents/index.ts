import type { AgentView } from '../../acp/connected-agent.js';
import type { Dialect } from '../../acp/dialects/dialect.js';
import { START_INSIDE } from '../../process/foreign-disk.js';
import { findBash } from '../channel/command.js';
import type { AgentHook } from './agent-hook.js';
import { claude } from './claude.js';
import { codex } from './codex.js';
import { copilot } from './copilot.js';
import { opencode } from './opencode.js';
import { qwen } from './qwen.js';

/** By the name of the dialect. An agent that is not here is seen only when it asks. */
export const AGENT_HOOKS: ReadonlyMap<string, AgentHook> = new Map(
  Object.entries({ claude, codex, copilot, opencode, qwen }),
);

export function hookOf(dialect: Dialect): AgentHook | undefined {
  return AGENT_HOOKS.get(dialect.name);
}

/** Why this agent cannot be given a hook on this machine, if it cannot. */
export function obstacleOf(agent: AgentView): string | undefined {
  const hook = hookOf(agent.dialect);
  if (hook === undefined)
    return 'the broker knows no way to give this agent a hook. Use Claude, Codex, OpenCode, Qwen Code or Copilot CLI';
  if (agent.foreignDisk !== undefined)
    return `the agent could not reach the broker's hook: ${agent.foreignDisk}. ${START_INSIDE}`;
  return findBash() === undefined
    ? 'the hook needs bash, on Linux, macOS or WSL. Install bash'
    : hook.obstacle?.(agent);
}

import { claude } from './claude.js';
import { codex } from './codex.js';
import { copilot } from './copilot.js';
import type { Dialect } from './dialect.js';
import { gemini } from './gemini.js';
import { generic } from './generic.js';
import { opencode } from './opencode.js';
import { qwen } from './qwen.js';

export const DIALECTS: readonly Dialect[] = [claude, codex, copilot, gemini, opencode, qwen, generic];

/** `choice` is a dialect's name, or `auto` to go by what the agent calls itself. */
export function chooseDialect(choice: string, agentName: string | undefined): Dialect {
  const fits = (dialect: Dialect): boolean =>
    choice === 'auto' ? dialect.agents.includes(agentName ?? '') : dialect.name === choice;
  return DIALECTS.find(fits) ?? generic;
}

import { basename } from 'node:path';
import type { AgentView } from '../../acp/connected-agent.js';
import { copilotMcpEffect } from '../../acp/dialects/copilot.js';
import type { Circumstances } from '../../acp/dialects/dialect.js';
import { QUESTION, type Reading, shellEffect, unknown } from '../../acp/dialects/effects.js';
import { effectOfName } from '../../acp/dialects/generic.js';
import { PLAIN_TOOL } from '../../acp/dialects/named-tools.js';
import { qualifiedName } from '../../acp/dialects/qualified-name.js';
import type { Session } from '../../acp/session.js';
import { NO_FRAMES } from '../../acp/tool-call.js';
import { BoundedMap } from '../../common/bounded-map.js';
import { type JsonObject, stringAt } from '../../common/json.js';
import { packageFile } from '../../common/package-file.js';
import { hookCommand } from '../channel/command.js';
import type { AgentHook, HookedCall } from './agent-hook.js';
import { patchEffect } from './patch.js';
import { hookedAction, hookedCall, toolInputOf, toolNameOf, usualReply } from './pre-tool-use.js';
import { globAdvice, globWithout } from './single-glob.js';

/** The plugin in `copilot-plugin/` runs the command in this variable. */
const HOOK = 'ACP_BROKER_COPILOT_HOOK';
/** With another program in front, such as `docker`, Copilot would not find the plugin. */
const LAUNCHERS = ['copilot', 'node', 'npx', 'bunx', 'pnpm', 'yarn', 'env'];
const BOOKKEEPING = new Set([
  'TodoWrite',
  'sql',
  'report_intent',
  'task_complete',
  'read_bash',
  'stop_bash',
  'list_bash',
  'read_agent',
  'list_agents',
]);
const SQL_WITH_FILES = /\b(?:attach|vacuum|readfile|writefile|load_extension)\b/i;
const MAX_SUBAGENTS = 1024;

/** By a subagent's id, the session that it works in. A call names only the agent directly above it. */
const sessionsOfSubagents = new BoundedMap<string, string>(MAX_SUBAGENTS);

/** Copilot takes a hook only as a plugin on its command line. It gives its tools Claude's names there. */
export const copilot: AgentHook = {
  reportsBefore: 'first-call',
  unseen: [],
  arguments: (command) =>
    startsCopilot(command) ? ['--plugin-dir', packageFile('dist/hooks/agents/copilot-plugin')] : [],
  environment: ({ port, command = [] }) => ({ [HOOK]: startsCopilot(command) ? hookCommand(port, '') : '' }),
  obstacle: ({ env }) =>
    env?.[HOOK]
      ? undefined
      : 'Copilot takes the hook only on its command line, so the broker itself has to run `copilot --acp`',

  excludeFromSearch(input: JsonObject, globs: readonly string[]): JsonObject | string {
    const glob = globWithout(globs);
    return !input.glob || input.glob === glob ? { ...input, glob } : globAdvice(globs);
  },

  sessionIdOf(input: JsonObject): string | undefined {
    const [own, parent] = [stringAt(input, 'session_id'), stringAt(input, 'parent_agent_id')];
    if (own === undefined || parent === undefined) return own;
    if (!sessionsOfSubagents.has(own)) sessionsOfSubagents.set(own, sessionsOfSubagents.get(parent) ?? parent);
    return sessionsOfSubagents.get(own);
  },

  read(input: JsonObject, session: Session, agent: AgentView): HookedCall {
    const patch = stringAt(input, 'tool_input');
    const effect =
      patch === undefined
        ? effectOf(toolNameOf(input), toolInputOf(input), agent.circumstances(session))
        : patchEffect(patch);
    const name = effect.kind === 'mcp' ? qualifiedName(effect.server, effect.tool) : toolNameOf(input);
    const call = hookedCall(hookedAction(effect, input, name), input, BOOKKEEPING);
    const planning = session.mode?.endsWith('#plan') === true;
    return { ...call, planning, ...(patch !== undefined && { input: { patch } }) };
  },

  // An `allow` would lift Copilot's own deny rules, so it is left to ask about a replacement.
  reply: (verdict) => usualReply(verdict.kind === 'pass' ? { ...verdict, skipPrompt: false } : verdict),
};

function startsCopilot(command: readonly string[]): boolean {
  const isCopilot = (word: string): boolean => /(^|\/)copilot$|(^|\/)@github\/copilot(@|\/|$)/.test(word);
  return LAUNCHERS.includes(basename(command[0] ?? '')) && command.some(isCopilot) && command.includes('--acp');
}

function effectOf(tool: string, args: JsonObject, circumstances: Circumstances): Reading {
  if (tool.includes('-')) return copilotMcpEffect(tool, circumstances);
  if (tool === 'write_bash') return unknown('it types into a command that is already running');
  if (tool === 'write_agent') return PLAIN_TOOL;
  if (tool === 'sql' && SQL_WITH_FILES.test(String(args.query))) return unknown('its query may open a file');
  if (tool === 'exit_plan_mode') return QUESTION;
  if (tool === 'Bash') return shellEffect({ command: args.command });
  if (tool === 'Agent') return { kind: 'other', subject: stringAt(args, 'agent_type') };
  const locations = [args.paths ?? []].flat().map((path) => ({ path }));
  return effectOfName(tool, { ...NO_FRAMES, rawInput: args, locations }, circumstances);
}

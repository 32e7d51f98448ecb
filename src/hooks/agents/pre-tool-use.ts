// The `PreToolUse` hook, whose input and output Claude Code defined and other agents have taken over.
import { resolve } from 'node:path';
import type { Circumstances } from '../../acp/dialects/dialect.js';
import { type Reading, unknown } from '../../acp/dialects/effects.js';
import { actionOf, effectOfName } from '../../acp/dialects/generic.js';
import { type Claims, NO_FRAMES } from '../../acp/tool-call.js';
import { isObject, type JsonObject, stringAt } from '../../common/json.js';
import type { Action } from '../../policy/action.js';
import type { Reply } from '../channel/listener.js';
import type { HookedCall, Verdict } from './agent-hook.js';
import { namedFiles } from './named-files.js';

export const PASS: Reply = { code: 0, text: '' };

export function toolNameOf(input: JsonObject): string {
  return stringAt(input, 'tool_name') ?? '';
}

export function toolInputOf(input: JsonObject): JsonObject {
  return isObject(input.tool_input) ? input.tool_input : {};
}

/** What a tool with one of Claude's names, or an MCP tool, would do with this input. */
export function effectOfTool(
  name: string,
  rawInput: JsonObject,
  circumstances: Circumstances,
  claims: Claims = {},
): Reading {
  if (name === '') return unknown('the hook does not name its tool');
  return effectOfName(name, { ...NO_FRAMES, claims, rawInput }, circumstances);
}

/** The effect as an action of the hook's tool, with its paths relative to the folder that the hook names. */
export function hookedAction(effect: Reading, input: JsonObject, name: string = toolNameOf(input)): Action {
  const subagent = stringAt(input, 'agent_id');
  const origin = subagent === undefined ? ({ kind: 'main' } as const) : ({ kind: 'subagent', id: subagent } as const);
  return actionOf(inFolder(effect, stringAt(input, 'cwd')), name || undefined, name ? 'name' : 'none', origin);
}

function inFolder(effect: Reading, folder: string | undefined): Reading {
  if (!folder?.startsWith('/')) return effect;
  if (effect.kind === 'shell') return { ...effect, cwd: resolve(folder, effect.cwd ?? '.') };
  if (effect.kind !== 'read' && effect.kind !== 'edit') return effect;
  // Not tidied, since `link/..` does not lead where it seems to.
  return { ...effect, paths: effect.paths.map((path) => (path.startsWith('/') ? path : `${folder}/${path}`)) };
}

export function hookedCall(action: Action, input: JsonObject, bookkeeping: ReadonlySet<string>): HookedCall {
  const isBookkeeping = bookkeeping.has(toolNameOf(input));
  const mayTakeFiles = (action.kind === 'other' || action.kind === 'unknown') && !isBookkeeping;
  return {
    action: isBookkeeping && action.kind === 'other' ? { ...action, reach: undefined } : action,
    aliases: mayTakeFiles ? namedFiles(toolInputOf(input)).map((each) => hookedAction(each, input, action.name)) : [],
    toolCallId: stringAt(input, 'tool_use_id'),
    cwd: stringAt(input, 'cwd'),
    input: toolInputOf(input),
    planning: input.permission_mode === 'plan',
    isBookkeeping,
  };
}

export function hookOutput(members: JsonObject): Reply {
  return { code: 0, text: JSON.stringify({ hookSpecificOutput: { hookEventName: 'PreToolUse', ...members } }) };
}

export function usualReply(verdict: Verdict): Reply {
  // On exit code 2, Claude would show the model the hook's whole command, and Copilot would leave out the reason.
  if (verdict.kind === 'block')
    return hookOutput({ permissionDecision: 'deny', permissionDecisionReason: `acp-broker: ${verdict.message}` });
  if (verdict.input === undefined) return PASS;
  return hookOutput({ updatedInput: verdict.input, ...(verdict.skipPrompt && { permissionDecision: 'allow' }) });
}

import type { AgentView } from '../../acp/connected-agent.js';
import { qwenEffect, usualName } from '../../acp/dialects/qwen.js';
import type { Session } from '../../acp/session.js';
import { NO_FRAMES } from '../../acp/tool-call.js';
import { type JsonObject, stringAt } from '../../common/json.js';
import type { Reply } from '../channel/listener.js';
import type { AgentHook, HookedCall, Verdict } from './agent-hook.js';
import { hookedAction, hookedCall, hookOutput, PASS, toolInputOf, toolNameOf } from './pre-tool-use.js';
import { qwenMayAsk } from './qwen-asks.js';
import { qwenEnvironment, whyQwenHasNoHook } from './qwen-settings.js';
import { globAdvice, globWithout } from './single-glob.js';

const BOOKKEEPING = new Set([
  'todo_write',
  'task_create',
  'task_update',
  'task_list',
  'task_stop',
  'get_goal',
  'update_goal',
  'tool_search',
  'list_agents',
  'cron_list',
  'report_findings',
  'structured_output',
]);

/** Qwen runs `PermissionRequest` before it asks, and `PreToolUse` only once it has been allowed to go ahead. */
export const qwen: AgentHook = {
  environment: qwenEnvironment,
  obstacle: whyQwenHasNoHook,
  runsAfterRequest: true,
  reportsBefore: 'opening',
  unseen: [],
  refusalEndsTurn: ({ action }) => action.kind !== 'question',
  mayAskAbout: (command, { cwd }, { env = process.env }) => qwenMayAsk(command, cwd, env),

  // Over ACP, Qwen ignores a changed input. So the model has to give the glob itself.
  excludeFromSearch: (input, globs) => (input.glob === globWithout(globs) ? input : globAdvice(globs)),

  read(input: JsonObject, session: Session, agent: AgentView): HookedCall {
    const tool = toolNameOf(input);
    const effect = qwenEffect(tool, { ...NO_FRAMES, rawInput: toolInputOf(input) }, agent.circumstances(session));
    return {
      ...hookedCall(hookedAction(effect, input, usualName(tool)), input, BOOKKEEPING),
      toolCallId: stringAt(input, 'tool_call_id'),
      afterPermission: input.hook_event_name === 'PreToolUse',
    };
  },

  reply(verdict: Verdict): Reply {
    if (verdict.kind === 'pass') {
      const decision = { behavior: 'allow', updatedInput: verdict.input };
      return verdict.skipPrompt ? hookOutput({ hookEventName: 'PermissionRequest', decision }) : PASS;
    }
    const message = `acp-broker: ${verdict.message}`;
    // Each of the two events reads its own members.
    const decision = { behavior: 'deny', message };
    return hookOutput({ permissionDecision: 'deny', permissionDecisionReason: message, decision });
  },
};

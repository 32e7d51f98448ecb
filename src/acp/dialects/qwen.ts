import { at, isObject, type JsonObject } from '../../common/json.js';
import type { Action, Origin } from '../../policy/action.js';
import { claim, type Claims, isSpoiled, type ToolCall } from '../tool-call.js';
import type { Circumstances, Dialect } from './dialect.js';
import { type Reading, unknown } from './effects.js';
import { actionOf, effectOfName, generic, UNKNOWN_ORIGIN, unidentified } from './generic.js';

/** The names that rules know Qwen's tools by. */
const USUAL_NAMES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    run_shell_command: 'Bash',
    monitor: 'Monitor',
    read_file: 'Read',
    zoom_image: 'Read',
    list_directory: 'LS',
    glob: 'Glob',
    grep_search: 'Grep',
    edit: 'Edit',
    write_file: 'Write',
    notebook_edit: 'NotebookEdit',
    web_fetch: 'WebFetch',
    web_search: 'WebSearch',
    agent: 'Agent',
    skill: 'Skill',
    todo_write: 'TodoWrite',
    enter_plan_mode: 'EnterPlanMode',
    exit_plan_mode: 'ExitPlanMode',
    ask_user_question: 'AskUserQuestion',
    display_image: 'Read',
    lsp: 'LSP',
    send_message: 'SendMessage',
    workflow: 'Workflow',
    loop_wakeup: 'ScheduleWakeup',
    cron_create: 'CronCreate',
    cron_delete: 'CronDelete',
    enter_worktree: 'EnterWorktree',
    exit_worktree: 'ExitWorktree',
    read_mcp_resource: 'ReadMcpResourceTool',
  }),
);
/** The model calls a tool that it has searched for through this one. Later frames name the real tool. */
const WRAPPER = 'tool_call';
/** Qwen ends a name with 32 bits in base 36 if it had to shorten or respell it, as it does for the server `my.tasks`. */
const HASHED = /^mcp__.*_[01][\da-z]{6}$/;
const ESCAPED = /\\([ \t()[\]{};|*?$`'"#&<>!~,])/g;
const UNASKED = 'reads, searches, commands that it deems safe and what its own rules allow';

export const qwen: Dialect = {
  ...generic,
  name: 'qwen',
  agents: ['qwen-code'],
  namesMcpTools: 'always',
  gaps: [],
  unasked: new Map([
    ['default', UNASKED],
    ['plan', UNASKED],
    ['auto-edit', `edits, ${UNASKED}`],
    ['auto', 'any call'],
    ['yolo', 'any call'],
  ]),

  claims(frame: JsonObject): Claims {
    const toolName = claim(at(frame, '_meta', 'toolName'));
    return {
      toolName: toolName === WRAPPER ? undefined : toolName,
      parent: claim(at(frame, '_meta', 'parentToolCallId')),
    };
  },

  identify(call: ToolCall, circumstances: Circumstances): Action {
    const { toolName, parent } = call.claims;
    if (isSpoiled(call) || !toolName) return unidentified(call, 'its frames do not agree on the name of the tool');
    const origin: Origin = parent ? { kind: 'subagent', id: parent } : UNKNOWN_ORIGIN;
    return actionOf(qwenEffect(toolName, call, circumstances), usualName(toolName), 'meta', origin);
  },
};

export function usualName(tool: string): string {
  return USUAL_NAMES.get(tool) ?? tool;
}

export function qwenEffect(tool: string, call: ToolCall, circumstances: Circumstances): Reading {
  if (HASHED.test(tool)) return unknown('its name has been rewritten, and does not show which tool is meant');
  if (tool === 'exec') return unknown('it runs a script that can call any tool');
  const name = usualName(tool);
  const rawInput = name === 'Bash' || name === 'Monitor' ? usualShellInput(call.rawInput) : call.rawInput;
  const effect = effectOfName(name, { ...call, rawInput }, circumstances);
  if (effect.kind !== 'read' && effect.kind !== 'edit') return effect;
  // Qwen opens `my\ notes` as `my notes`.
  return { ...effect, paths: [...new Set(effect.paths.flatMap((path) => [path, path.replace(ESCAPED, '$1')]))] };
}

function usualShellInput(input: unknown): unknown {
  if (!isObject(input)) return input;
  const { directory, is_background: inBackground, cwd, workdir, ...others } = input;
  // Qwen ignores `cwd` and `workdir`, so they must not be taken for where the command runs.
  return { ...others, cwd: directory || undefined, run_in_background: inBackground, ignored: cwd ?? workdir ?? null };
}

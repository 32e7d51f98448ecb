// The tools that are known by a programmatic name. The names are Claude's; other agents borrow them.
import { at, stringAt } from '../../common/json.js';
import type { ToolCall } from '../tool-call.js';
import { fetchEffect, fileEffect, QUESTION, type Reading, searchEffect, shellEffect, unknown } from './effects.js';

const read = (call: ToolCall): Reading => fileEffect('read', call);
const edit = (call: ToolCall): Reading => fileEffect('edit', call);
const subagent = ({ rawInput }: ToolCall): Reading => {
  // Until the input has come, the type is not known. After that, no type means the default one.
  const fallback = at(rawInput, 'prompt') === undefined ? undefined : 'general-purpose';
  return { kind: 'other', subject: stringAt(rawInput, 'subagent_type') || fallback };
};
const skill = ({ rawInput }: ToolCall): Reading => {
  const name = stringAt(rawInput, 'skill') ?? stringAt(rawInput, 'command');
  return { kind: 'other', subject: name?.trim().replace(/^\//, '') };
};

/** A tool that runs no code and changes no file itself. Whatever a subagent of it does is a call of its own. */
export const PLAIN_TOOL: Reading = { kind: 'other' };
const PLAIN_TOOLS = `WebSearch TodoWrite TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop BashOutput KillShell
  ToolSearch ListAgents SendMessage Workflow CronList CronDelete ScheduleWakeup ReportFindings StructuredOutput LSP
  EnterWorktree ListMcpResourcesTool ReadMcpResourceTool ReadMcpResourceDirTool RefreshMcpTools ReadNotifications
  PushNotification ProposeGoal`.split(/\s+/);

export const NAMED_TOOLS: ReadonlyMap<string, (call: ToolCall) => Reading> = new Map([
  ...PLAIN_TOOLS.map((name): [string, (call: ToolCall) => Reading] => [name, () => PLAIN_TOOL]),
  ['Bash', (call: ToolCall): Reading => shellEffect(call.rawInput)],
  ['Monitor', (call) => ({ ...shellEffect(call.rawInput), caveat: 'it goes on running after the call' })],
  ['PowerShell', () => unknown('PowerShell commands cannot be analysed')],
  ['Read', read],
  ['NotebookRead', read],
  ['LS', read],
  ['Glob', (call) => searchEffect(call, at(call.rawInput, 'pattern'), false)],
  ['Grep', (call) => searchEffect(call, at(call.rawInput, 'glob'), true)],
  ['Edit', edit],
  ['MultiEdit', edit],
  ['Write', edit],
  ['NotebookEdit', edit],
  ['WebFetch', (call) => fetchEffect(call.rawInput)],
  ['REPL', () => ({ kind: 'other', reach: 'runs-code' })],
  ['RemoteTrigger', () => ({ kind: 'other', reach: 'outlasts-session' })],
  [
    'CronCreate',
    ({ rawInput }) => (at(rawInput, 'durable') ? { kind: 'other', reach: 'outlasts-session' } : PLAIN_TOOL),
  ],
  [
    'ExitWorktree',
    ({ rawInput }) => (at(rawInput, 'discard_changes') ? { kind: 'other', reach: 'discards' } : PLAIN_TOOL),
  ],
  ['Agent', subagent],
  ['Task', subagent],
  ['Skill', skill],
  ['SandboxNetworkAccess', () => unknown("it opens the sandbox's network")],
  ['EnterPlanMode', () => QUESTION],
  ['ExitPlanMode', () => QUESTION],
  ['AskUserQuestion', () => QUESTION],
]);

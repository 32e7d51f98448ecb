import { expect, it } from 'vitest';
import { qwen } from '../../src/acp/dialects/qwen.js';
import { identify, words } from './identify.js';

const frame = (toolName: unknown, rawInput: object = {}, more = {}) => ({ _meta: { toolName, ...more }, rawInput });
const SHELL = 'run_shell_command';

it.each<[string, object[], object]>([
  ['an MCP tool', [frame('mcp__kandev__list')], { kind: 'mcp', server: 'kandev', tool: 'list', caveat: undefined }],
  ['a tool behind tool_call', [frame('tool_call'), frame('mcp__kandev__list')], { kind: 'mcp', tool: 'list' }],
  ['a name that ends in a word of seven letters', [frame('mcp__kandev__get_project')], { tool: 'get_project' }],
  ['a name that Qwen has respelled', [frame('mcp__kandev__list_0x3k9zq')], { kind: 'unknown' }],
  ['two names', [frame(SHELL), frame('mcp__kandev__list')], { kind: 'unknown' }],
  ['a name of the wrong type', [frame(7)], { kind: 'unknown' }],
  ['a title alone', [{ title: 'mcp__kandev__list', kind: 'other' }], { kind: 'unknown' }],
  [
    'a command',
    [frame(SHELL, { command: 'ls', directory: '/work/sub', is_background: true })],
    { kind: 'shell', name: 'Bash', command: 'ls', cwd: '/work/sub', caveat: undefined },
  ],
  [
    'a command with a folder that Qwen ignores',
    [frame(SHELL, { command: 'ls', cwd: '/elsewhere' })],
    { cwd: undefined, caveat: words('more than the command') },
  ],
  ['an escaped path', [frame('read_file', { file_path: '/a\\ b' })], { kind: 'read', paths: ['/a\\ b', '/a b'] }],
  ['a search', [frame('grep_search', { pattern: 'x' })], { name: 'Grep', paths: ['.'], recursive: true }],
  ['a plan', [frame('exit_plan_mode')], { kind: 'question' }],
  ['a script that calls tools', [frame('exec')], { kind: 'unknown' }],
  [
    "a subagent's edit",
    [frame('edit', {}, { parentToolCallId: 'task' }), frame('edit', { file_path: '/a' })],
    { kind: 'edit', paths: ['/a'], origin: { kind: 'subagent', id: 'task' } },
  ],
])('AGENT-1 Qwen Code: reads %s', (_what, frames, action) => {
  expect(identify(qwen, frames)).toMatchObject(action);
});

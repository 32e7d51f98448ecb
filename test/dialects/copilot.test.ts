import { expect, it } from 'vitest';
import { copilot } from '../../src/acp/dialects/copilot.js';
import { identify, words } from './identify.js';

const announced = (title: string, kind = 'other') => ({ sessionUpdate: 'tool_call', title, kind });
const outside = { title: 'Access paths outside trusted directories', kind: 'read', rawInput: { path: '/etc' } };
const edit = (diff: string) => ({ kind: 'edit', rawInput: { fileName: '/new', diff }, locations: [{ path: '/new' }] });

it.each<[string, object[], object]>([
  [
    'an MCP tool, which is never proven',
    [announced('kandev-a-b', 'read'), { title: 'a.b', kind: 'other' }],
    { kind: 'mcp', server: 'kandev', tool: 'a.b', name: 'mcp__kandev__a.b', caveat: words("folder's own") },
  ],
  ['a tool of an unknown server', [announced('my-own-list'), { title: 'list', kind: 'other' }], { kind: 'unknown' }],
  [
    'a command whose description looks like a tool',
    [
      announced('kandev-list', 'execute'),
      { title: 'list', kind: 'execute', rawInput: { command: 'ls', commands: ['ls'] } },
    ],
    { kind: 'shell', command: 'ls', caveat: undefined },
  ],
  ['a new file', [edit('\ndiff --git a/new b/new\n')], { kind: 'edit', paths: ['/new'] }],
  ['a file that is moved', [edit('\ndiff --git a/old b/new\n')], { kind: 'edit', paths: ['/new', '/old'] }],
  ['an edit with no diff', [edit('')], { caveat: words('which file it starts from') }],
  ['a search outside', [announced("Searching for 'x'"), outside], { recursive: true, caveat: undefined }],
  ['a command that leaves the folder', [announced('Viewing /etc', 'execute'), outside], { caveat: words('more than') }],
])('AGENT-1 Copilot: reads %s', (_what, frames, action) => {
  expect(identify(copilot, frames)).toMatchObject(action);
});

it('AGENT-1 Copilot: takes a view outside the folder for a plain read', () => {
  const action = identify(copilot, [announced('Viewing /etc', 'read'), outside]);
  expect([action.kind, action.paths, action.recursive, action.caveat]).toEqual([
    'read',
    ['/etc'],
    undefined,
    undefined,
  ]);
});

it('AGENT-1 Copilot: leaves open a name that two servers could own', () => {
  const servers = ['my.tasks', 'my-tasks'];
  const frames = [announced('my-tasks-list'), { title: 'list', kind: 'other' }];
  expect(identify(copilot, frames, { servers }).kind).toBe('unknown');
});

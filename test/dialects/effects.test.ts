import { homedir } from 'node:os';
import { expect, it } from 'vitest';
import { generic } from '../../src/acp/dialects/generic.js';
import { identify, words } from './identify.js';

const call = (name: string, rawInput: unknown, more = {}) => ({ name, rawInput, ...more });
const unknown = (why: string) => ({ kind: 'unknown', why: words(why) });
const shell = { kind: 'shell', command: 'ls' };
const more = { ...shell, caveat: words('more than the command') };
const read = (...paths: string[]) => ({ kind: 'read', paths });
const edit = (...paths: string[]) => ({ kind: 'edit', paths });
const question = { kind: 'question' };
const escapes = words('lead out');

it.each<[object, object]>([
  [call('Bash', { command: 'ls', description: 'd', timeout: 1, timeout_ms: 1, run_in_background: true }), shell],
  [call('Bash', { command: 'ls', dangerouslyDisableSandbox: false, url: null, cwd: null }), shell],
  [call('Bash', { command: 'ls', cwd: '/a', workdir: null }), { ...shell, cwd: '/a' }],
  [call('Bash', { command: 'ls', workdir: null }), shell],
  [call('Bash', { command: 'ls', workdir: '/a' }), { ...shell, cwd: '/a' }],
  [call('Bash', { command: 'ls', dangerouslyDisableSandbox: true }), more],
  [call('Bash', { command: 'ls', allowed_domains: [] }), shell],
  [call('Bash', { command: 'ls', allowed_domains: ['example.com'] }), { ...shell, caveat: words('reach hosts') }],
  [call('Bash', { command: 'ls', allowed_domains: 'example.com' }), { ...shell, caveat: words('reach hosts') }],
  [call('Bash', { command: 'ls', env: {} }), more],
  [call('Bash', { command: 'ls', cwd: 7 }), unknown('directory')],
  [call('Bash', { command: ['ls'] }), unknown('command')],
  [call('Bash', undefined), unknown('command')],
  [call('Monitor', { command: 'ls' }), { ...shell, caveat: words('goes on') }],
  [call('PowerShell', { command: 'ls' }, { kind: 'execute' }), unknown('PowerShell')],
  [call('Read', { file_path: '/a' }), read('/a')],
  [call('Read', { file_path: '~/a' }), read(`${homedir()}/a`)],
  [call('Read', { file_path: '~' }), read(homedir())],
  [call('Read', { file_path: '~a/~/b' }), read('~a/~/b')],
  [call('Read', { file_path: ' /a ' }), read(' /a ', '/a')],
  [call('Read', { file_path: '' }), unknown('files')],
  [call('NotebookRead', { notebook_path: '/a' }), read('/a')],
  [call('LS', { path: '/a' }), read('/a')],
  [call('Glob', { pattern: 'src/**' }), { ...read('.'), recursive: false }],
  [call('Glob', { pattern: '/etc/*' }), { ...read('.'), recursive: false, caveat: escapes }],
  [call('Glob', { pattern: '{a, ~/b}' }), { ...read('.'), recursive: false, caveat: escapes }],
  [call('Grep', { pattern: '..', path: 'src' }), { ...read('src'), recursive: true }],
  [call('Grep', { pattern: 'x', glob: 'a/../../*' }), { ...read('.'), recursive: true, caveat: escapes }],
  [call('Edit', { file_path: '/a' }, { locations: [{ path: '/b' }, 7] }), edit('/a', '/b')],
  [call('MultiEdit', { filePath: '/a', filepath: '/b' }), edit('/a', '/b')],
  [
    call(
      'Write',
      {},
      {
        content: [
          { type: 'diff', path: '/a' },
          { type: 'content', path: '/b' },
        ],
      },
    ),
    edit('/a'),
  ],
  [call('NotebookEdit', { notebook_path: '/a' }), edit('/a')],
  [call('WebFetch', { url: 'https://a.example' }), { kind: 'fetch', url: 'https://a.example' }],
  [call('WebFetch', {}), unknown('address')],
  [call('WebSearch', { query: 'q' }, { kind: 'fetch' }), { kind: 'other' }],
  [call('SandboxNetworkAccess', { host: 'a.example' }), unknown('network')],
  [call('EnterPlanMode', {}), question],
  [call('ExitPlanMode', {}), question],
  [call('AskUserQuestion', {}), question],
  [call('mcp__kandev__list', {}, { kind: 'switch_mode' }), question],
  [call('Skill', {}), { kind: 'other' }],
  [call('run_mcp__x', { command: 'ls' }, { kind: 'execute' }), shell],
  [call('run', { command: 'ls' }), unknown('not known')],
  [call('find', {}, { kind: 'search' }), unknown('not known')],
  [call(' MCP__a__b', { command: 'ls' }, { kind: 'execute' }), unknown('which server')],
  [call('constructor', {}), { kind: 'other', reach: 'new-tool' }],
  [{ kind: 'execute', rawInput: { command: 'ls' } }, shell],
  [{ kind: 'read', locations: [{ path: '/a' }] }, read('/a')],
  [{ kind: 'edit', locations: [{ path: '/a' }] }, edit('/a')],
  [{ kind: 'delete', locations: [{ path: '/a' }] }, edit('/a')],
  [{ kind: 'move', content: [{ type: 'diff', changes: [{ oldPath: '/a', path: '/b' }] }] }, edit('/b', '/a')],
  [
    { kind: 'fetch', rawInput: { url: 'https://a.example' } },
    { kind: 'fetch', url: 'https://a.example' },
  ],
  [{ kind: 'switch_mode' }, question],
  [{ title: 'Ready to code?', rawInput: { plan: '' } }, question],
  [{ kind: 'other', rawInput: { questions: [] } }, question],
  [{ name: 'Bash', _meta: { claudeCode: { toolName: 'ExitPlanMode' } } }, question],
  [{ name: 'ExitPlanMode', _meta: { claudeCode: 7 } }, question],
  [{ name: 'Bash', rawInput: { command: 'ls' }, _meta: { claudeCode: 7 } }, unknown('disagree')],
  [{ title: 'ls', rawInput: { command: 'ls' } }, unknown('no frame')],
])('NAME-9 reads %j', (frame, effect) => {
  const { name: _name, nameSource, origin: _origin, ...action } = identify(generic, [frame]);
  expect(action).toEqual(effect);
  if (!('name' in frame) && action.kind !== 'unknown') expect(nameSource).toBe('kind');
});

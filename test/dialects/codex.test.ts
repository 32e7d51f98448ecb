import { expect, it } from 'vitest';
import { codex } from '../../src/acp/dialects/codex.js';
import { option } from '../support/frames.js';
import { identify, merged, UNKNOWN_ORIGIN, words } from './identify.js';

const mcpCall = (server: unknown, tool: unknown, mark: unknown = true) => ({
  kind: 'execute',
  rawInput: { server, tool, arguments: {} },
  _meta: { is_mcp_tool_call: mark },
});
const REQUEST = { kind: 'execute', status: 'pending' };
const APPROVAL = { requestMeta: { is_mcp_tool_approval: true } };
const CALL = mcpCall('kandev', 'list');
const ACTION = {
  kind: 'mcp',
  server: 'kandev',
  tool: 'list',
  name: 'mcp__kandev__list',
  nameSource: 'mcp_call',
  origin: UNKNOWN_ORIGIN,
};
const command = (text: string, more = {}) =>
  identify(codex, [{ kind: 'execute', rawInput: { command: text, cwd: '/w', ...more } }]);

it('NAME-8 identifies an MCP call by its marked update and its marked request', () => {
  expect(identify(codex, [CALL, { _meta: { is_mcp_tool_call: true } }, REQUEST], APPROVAL)).toEqual(ACTION);
  expect(codex.describe!(merged(codex, [CALL]), { servers: [] })).toEqual(ACTION);
});

it.each([
  ['question', [CALL, REQUEST], {}],
  ['question', [CALL, REQUEST], { requestMeta: { is_mcp_tool_approval: 'true' } }],
  ['question', [{ kind: 'fetch', rawInput: { serverName: 'kandev', url: 'https://a.example' } }], {}],
  ['question', [{ name: 'request_permissions', kind: 'other' }], {}],
  ['question', [{ kind: 'switch_mode' }, { kind: 'execute', rawInput: { command: 'ls' } }], {}],
  ['unknown', [REQUEST], APPROVAL],
  ['unknown', [{ kind: 'execute', rawInput: { command: 'ls' } }], APPROVAL],
  ['unknown', [mcpCall('kandev', 'list', 'true'), REQUEST], APPROVAL],
  ['unknown', [mcpCall('other', 'list'), CALL, REQUEST], APPROVAL],
  ['unknown', [{ name: 'a' }, { name: 'b', kind: 'execute', rawInput: { command: 'ls' } }], {}],
  ['unknown', [mcpCall('kandev', ''), REQUEST], APPROVAL],
  ['unknown', [mcpCall(7, 'list'), REQUEST], APPROVAL],
  ['unknown', [{ name: 'mcp__kandev__list', title: 'mcp__kandev__list', kind: 'other' }], {}],
])('NAME-8 gives a %s for %j with %j', (kind, frames, circumstances) => {
  const action = identify(codex, frames, circumstances);
  expect(action.kind).toBe(kind);
  expect(action.why ?? action.nameSource).not.toBe('');
});

it("NAME-6 doubts the name of a host's server unless the adapter was told to keep it", () => {
  expect(codex.environment).toEqual({ DISABLE_MCP_CONFIG_FILTERING: 'true' });
  for (const agentEnv of [undefined, {}, { DISABLE_MCP_CONFIG_FILTERING: '1' }]) {
    expect(identify(codex, [CALL], { ...APPROVAL, agentEnv }).caveat).toEqual(words('DISABLE_MCP_CONFIG_FILTERING'));
  }
  expect(identify(codex, [CALL], { ...APPROVAL, agentEnv: {}, servers: [] })).toEqual(ACTION);
  const clash = identify(codex, [mcpCall('my_tasks', 'list')], { ...APPROVAL, servers: ['my_tasks', 'my tasks'] });
  expect(clash.caveat).toEqual(words('another server'));
});

it('NAME-9 reads a command, and notes a request for more', () => {
  expect(command('ls')).toEqual({
    kind: 'shell',
    command: 'ls',
    cwd: '/w',
    nameSource: 'kind',
    origin: UNKNOWN_ORIGIN,
  });
  expect(identify(codex, [{ name: 'exec', kind: 'execute', rawInput: { command: 'ls' } }])).toMatchObject({
    name: 'exec',
    nameSource: 'name',
  });
  for (const more of [{ url: 'https://a.example' }, { additionalPermissions: {} }]) {
    expect(command('ls', more).caveat).toEqual(words('more than'));
    expect(command(`'ls '"-l"`, more).caveat).toEqual(words('more than'));
  }
});

it.each([
  [`"git push '"'$x'"'"`, `git push '$x'`, undefined],
  [`'echo $a '"\\"it's\\"\n"ok`, `echo $a "it's"\nok`, undefined],
  [`"cat 'a/"'$b'"'"`, `cat 'a/$b'`, words('two ways')],
  [`'git push '"it's"`, `git push it's`, undefined],
  [`'my tool'`, `'my tool'`, undefined],
  [`'my tool' "a"`, `'my tool' "a"`, undefined],
  [`'a''b' c`, `'a''b' c`, undefined],
  [`ls'a'"b"`, `ls'a'"b"`, undefined],
])('NAME-9 undoes the quoting that the adapter leaves on %s', (given, script, caveat) => {
  expect(command(given)).toMatchObject({ command: script, caveat });
});

it.each([
  ['2.13.0', words('no diff')],
  ['2.14.1', undefined],
])('NAME-9 doubts a path with no diff only where the adapter may leave out its target: %s', (agentVersion, caveat) => {
  const frame = {
    kind: 'edit',
    content: [{ type: 'diff', path: '/new' }],
    locations: [{ path: '/old' }, { path: '/new' }],
  };
  expect(identify(codex, [frame], { agentVersion })).toMatchObject({ paths: ['/old', '/new'] });
  expect(identify(codex, [frame], { agentVersion }).caveat).toEqual(caveat);
});

it('NAME-9 reads every file of a patch, and doubts one that has no diff', () => {
  const patch = (diffs: string[], locations: string[]) =>
    identify(codex, [
      { kind: 'edit', content: diffs.map((path) => ({ type: 'diff', path })) },
      { locations: locations.map((path) => ({ path })) },
    ]);
  expect(patch(['/moved'], ['/a'])).toEqual({
    kind: 'edit',
    paths: ['/a', '/moved'],
    nameSource: 'kind',
    origin: UNKNOWN_ORIGIN,
  });
  expect(patch(['/a', '/a'], ['/a', '/b'])).toMatchObject({ kind: 'edit', caveat: words('no diff') });
  expect(identify(codex, [{ kind: 'read', locations: [{ path: '/a' }] }]).caveat).toBeUndefined();
});

it('ANSWER-9 takes `cancel` for a rejection only where it fails just the call', () => {
  const [cancel, decline] = [option('cancel', 'reject_once'), option('decline', 'reject_once')];
  expect(codex.rejection([cancel], { servers: [], ...APPROVAL })).toBe(cancel);
  expect(codex.rejection([cancel], { servers: [] })).toBeUndefined();
  expect(codex.rejection([cancel, decline], { servers: [] })).toBe(decline);
  expect(codex.rejection([], { servers: [] })).toBeUndefined();
});

it('TRUST-5 knows that Codex keeps the servers of a live session', () => {
  expect(codex.keepsServers).toBe(true);
});

// No test runs Seatbelt. These read the profile as Seatbelt is known to: of the rules that match, the last decides.
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { OnceHidden } from '../../src/sandbox/git/once-hidden.js';
import type { Job } from '../../src/sandbox/layout/job.js';
import { layOut } from '../../src/sandbox/layout/layout.js';
import { seatbeltProfile } from '../../src/sandbox/macos/seatbelt.js';
import { tempDir } from '../support/temp.js';

const ODD_NAME = 'a") (allow default) ("b\\';

function parse(profile: string): any[] {
  const open: any[][] = [[]];
  for (const [token] of profile.matchAll(/"(?:\\.|[^"\\])*"|;.*|[()]|[^\s()]+/g)) {
    if (token === '(') open.unshift([]);
    else if (token === ')') open[1].push(open.shift());
    else if (token[0] !== ';') open[0].push(token[0] === '"' ? token.slice(1, -1).replace(/\\(.)/g, '$1') : token);
  }
  expect(open).toHaveLength(1);
  return open[0];
}

function matches([filter, ...values]: string[], path: string) {
  if (filter === 'subpath') return `${path}/`.startsWith(`${values[0]}/`);
  return filter === 'regex' ? new RegExp(values[0]).test(path) : filter === 'literal' && values.includes(path);
}

function sandbox(more: Partial<Job> = {}) {
  const files = ['.env', 'src/main.c', 'deep/er/.env', `${ODD_NAME}/.env`, '.git/config', 'state/audit.jsonl'];
  const home = tempDir(Object.fromEntries(['diary', ...files.map((file) => `app/${file}`)].map((name) => [name, ''])));
  const [workspace, temp] = [join(home, 'app'), tempDir()];
  const none = [
    'grants',
    'extraReads',
    'spellings',
    'restrictions',
    'foreign',
    'guarded',
    'caches',
    'lifted',
    'allowances',
    'checkouts',
    'newWorktrees',
    'opened',
    'changeable',
  ];
  const job = {
    ...Object.fromEntries(none.map((key) => [key, []])),
    home,
    workspace,
    temp,
    supplies: tempDir(),
    folders: [workspace],
    anchors: [workspace],
    sealed: [join(workspace, 'state')],
    writes: true,
    env: {},
    proxy: 'http://127.0.0.1:4321',
    ports: [],
    ...more,
  } as Job;
  const rules = parse(seatbeltProfile(job, layOut(job, [], new Map(), new OnceHidden())));
  const may = (operation: string, path: string) =>
    rules.findLast(
      ([, ...rest]) =>
        rest.some((word) => word === 'default' || operation.startsWith(String(word).replace('*', ''))) &&
        (!rest.some(Array.isArray) || rest.filter(Array.isArray).some((filter) => matches(filter, path))),
    )[0] === 'allow';
  const allowed = (operation: string, paths: string[]) =>
    paths.filter((path) => may(operation, path.startsWith('/') ? path : join(workspace, path)));
  return { rules, allowed, workspace, temp };
}

const HIDDEN = ['.env', 'deep/er/.env', `${ODD_NAME}/.env`, 'state/audit.jsonl', '../diary'];

it('SANDBOX-3 on macOS reads the workspace and programs, and no credential or other folder', () => {
  const open = ['src/main.c', '.git/config', '/usr/bin/env'];
  expect(sandbox().allowed('file-read-data', [...open, ...HIDDEN, tempDir()])).toEqual(open);
});

it('SANDBOX-2 SANDBOX-9 on macOS writes the workspace and the temp folder, and no settings', () => {
  const { allowed, temp } = sandbox();
  const open = ['src/main.c', 'deep/new', join(temp, 'new'), '/dev/null'];
  const settings = ['.claude/settings.json', '.git/config', 'new/.git/hooks/pre-commit', 'new/.mcp.json'];
  expect(allowed('file-write-data', [...open, ...HIDDEN, ...settings, '/usr/bin/env'])).toEqual(open);
  expect(sandbox({ writes: false }).allowed('file-write-data', ['src/main.c'])).toEqual([]);
});

it('SANDBOX-3 on macOS moves no folder that leads to a guarded file', () => {
  const folders = ['src', 'deep', 'deep/er', 'state', '.git', '.'];
  expect(sandbox().allowed('file-write-unlink', folders)).toEqual(['src']);
});

it('SANDBOX-4 on macOS denies by default, and reaches only the port of the proxy', () => {
  const { rules } = sandbox();
  expect(rules.filter((rule) => rule.includes('default') || /network|AF_UNIX/.test(rule.slice(1, 3).join()))).toEqual([
    ['deny', 'default'],
    ['allow', 'network-outbound', ['remote', 'ip', 'localhost:4321']],
  ]);
});

it('NETWORK-2 NETWORK-5 on macOS opens the listed ports, and by default only the sockets in the temp folder', () => {
  const { rules, temp } = sandbox({ ports: [5432], unixSockets: 'own' });
  const reached = rules.filter(([, operation]) => operation === 'network-outbound').map(([, , filter]) => filter[2]);
  expect(reached).toEqual(['localhost:4321', 'localhost:5432', ['subpath', temp]]);
});

it('SANDBOX-18 on macOS allows Unix sockets only in the writable folders', () => {
  const { rules, workspace, temp } = sandbox({ unixSockets: true });
  const folders = rules.flatMap(([, , filter]) => (filter?.[1] === 'unix-socket' ? [filter[2][1]] : []));
  expect(new Set(folders)).toEqual(new Set([workspace, temp]));
});

import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Baseline } from '../../src/sandbox/watch/baseline.js';
import { issuePass } from '../../src/sandbox/watch/passes.js';
import { setAside } from '../../src/sandbox/watch/set-aside.js';
import { Watcher } from '../../src/sandbox/watch/watcher.js';
import { tempDir, writeFiles } from '../support/temp.js';

/** The watcher of one command, which looks only when it is told to. */
function watching(onEvent = () => {}) {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [workspace, store] = [tempDir(), tempDir()];
  const [first, second] = ['.mcp.json', 'opencode.json'].map((name) => join(workspace, name));
  const job = { workspace, store, folders: [workspace], checkouts: [], newWorktrees: [], lifted: [] };
  const guards = { unwritable: [first, second], settings: [], keptLinks: [], writable: [workspace] };
  const events = [];
  const watcher = new Watcher('all', (_, event) => (events.push(event), onEvent()));
  watcher.add(1, new Baseline(job, guards));
  const lookAfter = (ms: number) => {
    vi.setSystemTime(Date.now() + ms);
    watcher.sweep();
    return events.splice(0).map((event) => Object.keys(event)[0]);
  };
  const approve = (path: string) => issuePass(store, { kind: 'approved', paths: [path] })();
  return { workspace, store, first, second, lookAfter, approve };
}

it('SANDBOX-28 honours a yes at the next look, however late that comes', () => {
  const { workspace, first, lookAfter, approve } = watching();
  writeFiles(workspace, { '.mcp.json': '' });
  approve(first);
  expect([lookAfter(60_000), lookAfter(1000), existsSync(first)]).toEqual([['guard'], [], true]);
});

it('SANDBOX-28 does not honour a yes for a file that appears after that look', () => {
  const { workspace, first, lookAfter, approve } = watching();
  approve(first);
  expect(lookAfter(1)).toEqual([]);
  writeFiles(workspace, { '.mcp.json': '' });
  expect([lookAfter(1), existsSync(first)]).toEqual([['setAside'], false]);
});

it('SANDBOX-28 honours a yes that comes in the middle of a look', () => {
  const { workspace, first, second, lookAfter, approve } = watching(() => approve(second));
  writeFiles(workspace, { '.mcp.json': '', 'opencode.json': '' });
  approve(first);
  expect([lookAfter(1), existsSync(second)]).toEqual([['guard', 'guard'], true]);
});

it('SANDBOX-28 forgets a yes after an hour', () => {
  const { store, first, lookAfter, approve } = watching();
  approve(first);
  lookAfter(61 * 60_000);
  approve(first);
  expect(readdirSync(join(store, 'passes'))).toHaveLength(1);
});

it('SANDBOX-28 moves nothing that has been approved, or moved by another, just before', () => {
  const [workspace, store] = [tempDir({ '.mcp.json': '' }), tempDir()];
  const path = join(workspace, '.mcp.json');
  expect([setAside(path, store, () => true), existsSync(path)]).toEqual([undefined, true]);
  expect(setAside(path, store, () => (rmSync(path), false))).toBeUndefined();
  expect([readdirSync(workspace), readdirSync(store)]).toEqual([[], []]);
});

it('SANDBOX-28 renames a file in its place where the store cannot be made', () => {
  const workspace = tempDir({ '.mcp.json': '', store: '' });
  const { keptAt } = setAside(join(workspace, '.mcp.json'), join(workspace, 'store/below'), () => false)!;
  expect(keptAt).toMatch(/\/\.mcp\.json\.set-aside-\w+$/);
  expect([existsSync(keptAt), existsSync(join(workspace, '.mcp.json'))]).toEqual([true, false]);
});

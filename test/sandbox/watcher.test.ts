import { existsSync, readdirSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Baseline } from '../../src/sandbox/watch/baseline.js';
import { issuePass } from '../../src/sandbox/watch/passes.js';
import { Reactions } from '../../src/sandbox/watch/reactions.js';
import { setAside } from '../../src/sandbox/watch/set-aside.js';
import { Watcher } from '../../src/sandbox/watch/watcher.js';
import { tempDir, writeFiles } from '../support/temp.js';

/** The watcher of one command, which looks only when it is told to. */
function watching(onEvent = () => {}, reach = 'all', files = {}) {
  vi.useFakeTimers({ toFake: ['setTimeout', 'Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const [workspace, store] = [tempDir(files), tempDir()];
  const [first, second] = ['.mcp.json', 'opencode.json'].map((name) => join(workspace, name));
  const job = { workspace, store, folders: [workspace], checkouts: [], newWorktrees: [], lifted: [] };
  const guards = { unwritable: [first, second], settings: [], keptLinks: [], writable: [workspace] };
  const events = [];
  const watcher = new Watcher(reach, (_, event) => (events.push(event), onEvent()));
  watcher.add(1, new Baseline(job, guards));
  onTestFinished(() => watcher.remove(1));
  const lookAfter = (ms: number) => {
    vi.setSystemTime(Date.now() + ms);
    watcher.sweep();
    return events.splice(0).map((event) => Object.keys(event)[0]);
  };
  const approve = (path: string) => issuePass(store, { kind: 'approved', paths: [path] })();
  return { job, events, workspace, store, first, second, lookAfter, approve };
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
  expect([readdirSync(workspace), readdirSync(join(store, 'set-aside'))]).toEqual([[], []]);
});

it('SANDBOX-28 renames a file in its place where the store cannot be made', () => {
  const workspace = tempDir({ '.mcp.json': '', store: '' });
  const { keptAt } = setAside(join(workspace, '.mcp.json'), join(workspace, 'store'))!;
  expect(keptAt).toMatch(/\/\.mcp\.json\.set-aside-\w+$/);
  expect([existsSync(keptAt), existsSync(join(workspace, '.mcp.json'))]).toEqual([true, false]);
});

it('SANDBOX-28 watches a name again half a second after its file was deleted outside', async () => {
  const { workspace, first } = watching(undefined, 'top', { '.mcp.json': '' });
  rmSync(first);
  // The clock stands still, so these count rounds.
  for (let round = 0; round < 1500 && vi.getTimerCount() < 2; round++) await sleep(10);
  vi.advanceTimersByTime(700);
  writeFiles(workspace, { '.mcp.json': '' });
  for (let round = 0; round < 1500 && existsSync(first); round++) await sleep(10);
  expect(existsSync(first)).toBe(false);
});

function reacting() {
  const job = { workspace: tempDir(), store: tempDir() };
  const person = { allows: async () => true, tell: () => {} };
  const save = (name: string, text: string, time: number) => {
    writeFiles(job.workspace, { [name]: text });
    utimesSync(join(job.workspace, name), time, time);
    return setAside(join(job.workspace, name), job.store)!;
  };
  const read = (name: string) => readFileSync(join(job.workspace, name), 'utf8');
  return { ...job, save, read, reactions: new Reactions(job, person, new AbortController().signal) };
}

it('SANDBOX-28 guards a file, or stops a command, for what was found while its sandbox was built', async () => {
  const guarded = [];
  const process = { guard: async (path: string) => void guarded.push(path) };
  const [first, second] = [reacting().reactions, reacting().reactions];
  first.handle({ guard: '/a/.mcp.json' });
  await first.attach(process);
  expect(guarded).toEqual(['/a/.mcp.json']);
  second.handle({ stop: 'the watcher ended' });
  await expect(second.attach(process)).rejects.toThrow('the watcher ended');
});

it('SANDBOX-28 leaves the newest of several saves in place, and says where the others are', async () => {
  const { save, read, reactions } = reacting();
  const saves = [save('.mcp.json', 'second', 2), save('.mcp.json', 'third', 3), save('.mcp.json', 'first', 1)];
  const other = save('opencode.json', 'other', 1);
  for (const moved of [[saves[0]], [saves[1]], [saves[2], other]]) reactions.handle({ setAside: moved });
  const kept = (await reactions.settle()).map((note) => readFileSync(/moved to (\S+):/.exec(note)![1], 'utf8'));
  expect([read('.mcp.json'), read('opencode.json'), kept]).toEqual(['third', 'other', ['second', 'first']]);
});

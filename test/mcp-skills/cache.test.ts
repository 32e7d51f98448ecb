import { fork } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { ManifestCache } from '../../src/skills/remote/manifest-cache.js';
import { TOKEN } from '../gate/support/servers.js';
import { embed } from '../support/embedded.js';
import { tempDir, writeFiles } from '../support/temp.js';
import { until, within } from '../support/wait.js';
import { openSkills, PDF, useHome } from './support/session.js';
import { skillServer } from './support/skill-server.js';

const namesIn = (folder: string) => (fs.existsSync(folder) ? fs.readdirSync(folder).sort() : []);
const contentsOf = (folder: string) =>
  namesIn(folder)
    .filter((name) => name.endsWith('.json'))
    .map((name) => fs.readFileSync(join(folder, name), 'utf8'))
    .join();
const listing = (fetchedAt = Date.now()) => ({ fetchedAt, ttlMs: 1, skills: [] });

async function start(entry) {
  const rig = await embed({ skills: true, gate: ['docs'], approveMcpSkills: true });
  return { rig, ...(await openSkills(rig, [entry])) };
}

/** A cache that an earlier broker has filled. */
async function filled(ttlMs: number) {
  const folder = useHome();
  const docs = await skillServer();
  docs.cache = { ttlMs, cacheScope: 'public' };
  const first = await start(docs.entry);
  await first.offered('docs:pdf');
  await first.rig.broker.close();
  docs.requests.length = 0;
  return { folder, docs, file: join(folder, namesIn(folder)[0]) };
}

it.each([0, 60_000])('MCPSKILL-14 offers skills before the server has connected, at ttlMs %i', async (ttlMs) => {
  const { docs, file } = await filled(ttlMs);
  expect(JSON.parse(fs.readFileSync(file, 'utf8')).version).toBe(1);
  docs.stalled = new Promise(() => {});
  const { offered, list } = await start(docs.entry);
  await offered('docs:pdf');
  expect([(await list()).skills, docs.requests]).toMatchObject([[PDF], []]);
});

it('MCPSKILL-14 opens a cache that version 0.1.0 wrote', async () => {
  fs.cpSync(join(import.meta.dirname, 'released-cache'), useHome(), { recursive: true });
  const { offered, list } = await start({ type: 'http', name: 'docs', url: 'http://127.0.0.1:1/mcp', headers: [] });
  await offered('docs:pdf');
  expect((await list()).skills).toMatchObject([PDF]);
});

it('MCPSKILL-14 asks the server nothing while the listing is fresh, and does not take it for another', async () => {
  const { docs } = await filled(60_000);
  await (await start(docs.entry)).list();
  expect(docs.requests).toEqual([]);
  const other = await skillServer();
  other.entries.clear();
  expect((await (await start(other.entry)).list()).skills).toEqual([]);
});

it('MCPSKILL-15 writes a refreshed listing back at once, and forgets one that turns private', async () => {
  const { docs, folder } = await filled(0);
  docs.publish('new');
  const { rig, id, offered, list } = await start(docs.entry);
  await offered('docs:new');
  await until('the write', () => contentsOf(folder).includes('About new'));

  docs.publish('newer');
  await (await rig.prompt(id)).end();
  await offered('docs:newer');
  await until('the write', () => contentsOf(folder).includes('About newer'));

  docs.cache = { ttlMs: 60_000, cacheScope: 'private' };
  expect((await list()).skills).toHaveLength(3);
  await until('the listing to be forgotten', () => namesIn(folder).length === 0);
});

it('MCPSKILL-15 stores no listing that does not say it is public', async () => {
  const folder = useHome();
  const docs = await skillServer();
  docs.cache = { ttlMs: 60_000 };
  const { rig, offered } = await start(docs.entry);
  await offered('docs:pdf');
  await rig.broker.close();
  expect(namesIn(folder)).toEqual([]);
});

it('MCPSKILL-16 holds no credentials, and is for its user alone', async () => {
  const folder = useHome();
  const docs = await skillServer();
  const { rig, load } = await start({ ...docs.entry, url: `${docs.entry.url}?key=${TOKEN}` });
  await load();
  await rig.broker.close();
  expect(contentsOf(folder)).toContain('About pdf');
  expect(namesIn(folder).join() + contentsOf(folder)).not.toMatch(new RegExp(`${TOKEN}|127.0.0.1|Bearer`));
  expect([folder, join(folder, namesIn(folder)[0])].map((path) => fs.statSync(path).mode & 0o77)).toEqual([0, 0]);
});

async function writer(folder: string, key: string) {
  const child = fork(join(import.meta.dirname, 'support/cache-writer.js'), [folder, key], { execArgv: [] });
  onTestFinished(() => void child.kill('SIGKILL'));
  await within('a writer to start', once(child, 'message'), 60_000);
  return child;
}

it(
  'MCPSKILL-17 loses no update among 24 processes, and leaves no lock or temp file',
  { timeout: 120_000 },
  async () => {
    const folder = join(tempDir({ count: '0' }), 'skills');
    const keys = Array.from({ length: 24 }, (_, n) => `server${10 + n}`);
    const writers = await Promise.all(keys.map((key) => writer(folder, key)));
    const cache = new ManifestCache(folder);
    for (const [round, description] of ['stored', 'refreshed'].entries()) {
      const written = writers.map((child) => once(child, 'message'));
      writers.forEach((child, n) => child.send({ description, fetchedAt: 1000 * (round + 1) - n }));
      await within('the writers', Promise.all(written), 60_000);
      expect(keys.map((key) => cache.read(key)?.skills[0].description)).toEqual(keys.map(() => description));
      expect(cache.read('shared')?.skills[0]).toMatchObject({ name: keys[0], description });
      expect(namesIn(folder)).toEqual([...keys, 'shared'].map((key) => `${key}.json`));
    }
    expect(fs.readFileSync(join(folder, '../count'), 'utf8')).toBe('48');
  },
);

it('MCPSKILL-18 cleans up after a writer that was killed midway', async () => {
  const folder = tempDir();
  const cache = new ManifestCache(folder);
  await cache.store('old', listing(5));
  const child = await writer(folder, 'old');
  child.send({ dies: true });
  await within('the writer to die', once(child, 'exit'));
  expect(namesIn(folder)).toEqual([expect.stringMatching(/\.tmp$/), 'lock', 'old.json']);
  await cache.store('new', listing());
  expect([namesIn(folder), cache.read('old')]).toEqual([['new.json', 'old.json'], listing(5)]);
});

it('MCPSKILL-18 breaks an old lock whose process id is in use again, and drops listings that nobody uses', async () => {
  const folder = tempDir({ 'unused.json': '{}' });
  fs.symlinkSync(`${process.pid}-earlier`, join(folder, 'lock'));
  for (const name of namesIn(folder)) fs.lutimesSync(join(folder, name), 1, 1);
  await new ManifestCache(folder).store('new', listing());
  expect(namesIn(folder)).toEqual(['new.json']);
});

it.each([
  ['cut short', (text) => text.slice(0, 40)],
  ['empty', () => ''],
  ['null', () => 'null'],
  ['of another version', (text) => text.replace('"version":1', '"version":2')],
  ['of the wrong shape', (text) => text.replace('"name":"pdf"', '"name":7')],
  ['from the future', (text) => text.replace('"fetchedAt":', '"fetchedAt":9')],
])('MCPSKILL-18 refetches when the file is %s', async (_what, corrupt) => {
  const { docs, folder, file } = await filled(60_000);
  fs.writeFileSync(file, corrupt(fs.readFileSync(file, 'utf8')));
  docs.publish('new');
  const { rig, list } = await start(docs.entry);
  expect((await list()).skills).toHaveLength(2);
  await rig.broker.close();
  expect(contentsOf(folder)).toContain('About new');
  expect(rig.logs.filter(({ level }) => level !== 'debug')).toEqual([]);
});

// Root may write to a read-only folder, but not to one that a file is in the way of.
it.each(['read-only', 'blocked by a file'])('MCPSKILL-18 works when the folder is %s', async (how) => {
  const folder = useHome();
  writeFiles(dirname(folder), { [how === 'read-only' ? 'skills/other.json' : 'skills']: '' });
  fs.chmodSync(folder, 0o500);
  onTestFinished(() => fs.chmodSync(folder, 0o700));
  const { rig, load } = await start((await skillServer()).entry);
  expect(await load()).toContain('How to pdf.');
  await rig.broker.close();
  expect(rig.logs.filter(({ level }) => level !== 'debug')).toEqual([]);
});

it('MCPSKILL-11 loads by what the server lists, not by what the cache says', async () => {
  const { docs, file } = await filled(60_000);
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace('skill://pdf/SKILL.md', 'note://planted/SKILL.md'));
  expect(await (await start(docs.entry)).load()).toContain('How to pdf.');
  expect(docs.reads()).toEqual(['resources/read skill://pdf/SKILL.md']);
});

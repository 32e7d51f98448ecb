import { execFileSync } from 'node:child_process';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { tempDir } from '../support/temp.js';
import { until } from '../support/wait.js';
import { inbox } from './support.js';

const bare = (path: string, content: string) => ({
  name: 'Write',
  kind: 'edit',
  rawInput: { file_path: path, content },
});
/** As Claude sends it on version 1, whether or not the file exists. */
const write = (path: string, newText: string, oldText: string | null = null) => ({
  ...bare(path, newText),
  content: [{ type: 'diff', path, oldText, newText }],
});

async function workspace(files: Record<string, string>, options = {}, setup = {}) {
  const [box, cwd] = [inbox(), tempDir(files)];
  const rig = await box.broker(options, { cwd, ...setup });
  /** Raises a call, and gives its blocks as texts. */
  const shown = async (call: object) => {
    const asked = await rig.raise(call);
    const { details } = await until('the request', async () => (await box.entries())[0]);
    await rig.answer(asked, 'no');
    return details!.map(({ label, text }) => `${label.replace(`${cwd}/`, '')}\n${text.replace(`${cwd}/`, '')}`);
  };
  return { box, rig, cwd, shown, at: (name: string) => join(cwd, name) };
}

it('INBOX-46 shows what a write of a whole file would take away, though the agent does not say', async () => {
  const { shown, at } = await workspace({ notes: 'one\ntwo\n', keys: 'API_TOKEN=hunter2\n' });
  const cases: [object, ...string[]][] = [
    [write(at('notes'), ''), 'notes (emptied)\n-one\n-two'],
    [write(at('notes'), '', ''), 'notes (emptied)\n-one\n-two'],
    [write(at('notes'), 'one\n2\n'), 'notes (overwritten)\n one\n-two\n+2'],
    [write(at('notes'), 'one\ntwo\n'), 'notes (unchanged)\n@@ no line changes @@'],
    [write(at('keys'), ''), 'keys (emptied)\n-API_TOKEN=••••••'],
    [write(at('fresh'), ''), 'fresh (new file)\n@@ an empty file @@'],
    [write('notes', ''), 'notes (created or emptied)\n@@ what it holds now is not known @@'],
    [bare(at('notes'), ''), 'notes (emptied)\n-one\n-two', expect.stringMatching(/^Input/)],
  ];
  for (const [call, ...blocks] of cases) expect(await shown(call)).toEqual(blocks);
});

it('INBOX-46 does not repeat that a file is added on version 2, where it exists', async () => {
  const { shown, at } = await workspace({ notes: 'one\n' }, {}, { protocol: 2 });
  const content = [{ type: 'diff', changes: [{ operation: 'add', path: at('notes') }] }];
  expect((await shown({ ...bare(at('notes'), 'two'), content })).slice(0, 2)).toEqual([
    'notes (overwritten; the new content is below)\n-one',
    'Changes\noverwrite notes',
  ]);
});

it('INBOX-46 reads no file that the agent may not read, and waits for no pipe', async () => {
  const outside = tempDir({ secret: 'canary\n', 'p.yaml': 'version: 1\nask: ["Read(private)"]' });
  const files = { '.env': 'canary\n', private: 'canary\n', image: 'canary\0', large: 'canary\n'.repeat(400_000) };
  const { shown, at } = await workspace(files, { policy: join(outside, 'p.yaml') });
  symlinkSync(join(outside, 'secret'), at('link'));
  execFileSync('mkfifo', [at('pipe')]);
  for (const path of [...[...Object.keys(files), 'link', 'pipe'].map(at), join(outside, 'secret')]) {
    expect(await shown(write(path, '')), path).toEqual([
      expect.stringMatching(/\(emptied\)\n@@ what it holds now is not shown: [\w ,]+ @@$/),
    ]);
  }
});

it.each(['notes', 'fresh'])(
  'INBOX-46 takes no allow once the file has changed, and shows it anew: %s',
  async (name) => {
    const { box, rig, at } = await workspace({ notes: 'one\n' });
    const asked = await rig.raise(write(at(name), ''));
    const [before] = await box.entries();
    writeFileSync(at(name), 'an hour of work\n');
    expect([await box.resolve(before.id, 'yes'), rig.answers(asked)]).toEqual(['stale 1', []]);
    const [after] = await box.entries();
    expect([after.details![0].text, await box.resolve(after.id, 'yes')]).toEqual(['-an hour of work', 'resolved 0']);
  },
);

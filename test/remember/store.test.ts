import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { projectOf, RuleStore } from '../../src/remember/index.js';
import { tempDir } from '../support/temp.js';
import { until } from '../support/wait.js';

const WRITER = `
  import { writeSync } from 'node:fs';
  import { RuleStore } from '${new URL('../../dist/remember/store.js', import.meta.url)}';
  const store = new RuleStore(() => {}, process.argv[1]);
  for (let count = 0; count < 2000; count++) {
    for (const rule of ['Bash(shared' + count + ')', 'Bash(own' + process.pid + ' ' + count + ')']) {
      store.add('/project', rule);
      writeSync(1, rule + '\\n');
    }
  }`;

it('REMEMBER-7 writers that run at once and are killed lose no rule, and leave none broken', async () => {
  const folder = tempDir();
  const writers = Array.from({ length: 4 }, () => {
    const child = spawn(process.execPath, ['--input-type=module', '-e', WRITER, folder]);
    onTestFinished(() => void child.kill('SIGKILL'));
    const writer = { child, added: '', closed: once(child, 'close') };
    child.stdout.on('data', (chunk) => (writer.added += chunk));
    return writer;
  });
  await until('each writer to add rules', () => writers.every(({ added }) => added.split('\n').length > 20), 30_000);
  for (const { child } of writers) child.kill('SIGKILL');
  await Promise.all(writers.map(({ closed }) => closed));

  const broken: string[] = [];
  const stored = new Set(new RuleStore((file) => broken.push(file), folder).all().map(({ rule }) => rule));
  const added = writers.flatMap((writer) => writer.added.trimEnd().split('\n'));
  expect([added.filter((rule) => !stored.has(rule)), broken]).toEqual([[], []]);
});

it.each([
  ['cut short', (text: string) => text.slice(0, 20)],
  ['of a later version', (text: string) => text.replace('"version":1', '"version":2')],
  ['changed by hand', (text: string) => text.replace('Bash(a)', 'Bash')],
])('REMEMBER-8 a stored rule that is %s is skipped and named', (_, damage) => {
  const folder = tempDir();
  const first = new RuleStore(() => {}, folder);
  for (const rule of ['Bash(a)', 'Bash(b)']) first.add('/project', rule);
  const { file } = first.all().find(({ rule }) => rule === 'Bash(a)')!;
  writeFileSync(file, damage(readFileSync(file, 'utf8')));

  const skipped: string[] = [];
  const rules = new RuleStore((path) => skipped.push(path), folder).rulesOf('/project');
  expect([rules.map(({ rule }) => rule), skipped]).toEqual([['Bash(b)'], [file]]);
});

it('REMEMBER-3 an empty .git folder does not make one project of all that lies under it', () => {
  const root = tempDir({ 'app/a': '' });
  mkdirSync(join(root, '.git'));
  expect(projectOf(join(root, 'app'))).toBe(join(root, 'app'));
  writeFileSync(join(root, '.git/HEAD'), '');
  expect(projectOf(join(root, 'app'))).toBe(root);
});

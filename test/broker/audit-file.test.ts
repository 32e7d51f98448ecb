import { execFileSync } from 'node:child_process';
import {
  closeSync,
  constants,
  mkdirSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { embed } from '../support/embedded.js';
import { bash, INJECTED_CALL, KANDEV } from '../support/frames.js';
import { readJsonLines } from '../support/json-lines.js';
import { launch } from '../support/spawned.js';
import { tempDir } from '../support/temp.js';
import { until } from '../support/wait.js';

const outcomesIn = (file: string) => readJsonLines(file).map(({ outcome }) => outcome);

async function audited() {
  const audit = join(tempDir(), 'logs', 'audit.jsonl');
  const rig = await embed({ trust: ['kandev'], audit });
  const { id } = await rig.open([KANDEV]);
  expect(await rig.verdict(id, INJECTED_CALL)).toBe('yes');
  return { audit, rig, id };
}

it.each<[string, (file: string) => void]>([
  ['removed', (file) => rmSync(file)],
  ['removed with its folder', (file) => rmSync(dirname(file), { recursive: true })],
  ['renamed', (file) => renameSync(file, `${file}.1`)],
  ['renamed and made again', (file) => (renameSync(file, `${file}.1`), writeFileSync(file, ''))],
  ['copied and emptied', (file) => truncateSync(file)],
])('AUDIT-5 writes the next record to the named file after it was %s', async (_how, rotate) => {
  const { audit, rig, id } = await audited();
  rotate(audit);
  expect([await rig.verdict(id, INJECTED_CALL), outcomesIn(audit)]).toEqual(['yes', ['allow']]);
});

it('AUDIT-4 AUDIT-6 asks while the file cannot be opened, and writes what it missed once it can', async () => {
  const { audit, rig, id } = await audited();
  rmSync(audit);
  mkdirSync(audit);
  expect(await rig.verdict(id, INJECTED_CALL)).toBe('pending');
  await rig.answer(await rig.ask(id, bash('make')), 'no');
  rmSync(audit, { recursive: true });
  writeFileSync(audit, '');
  await until('the missed records', () => outcomesIn(audit).length === 3);
  expect([await rig.verdict(id, INJECTED_CALL), outcomesIn(audit)]).toEqual(['yes', ['ask', 'ask', 'deny', 'allow']]);
});

it('AUDIT-7 asks while a pipe has no reader or is full, records every approval, and still ends at SIGTERM', async () => {
  const pipe = join(tempDir(), 'audit');
  execFileSync('mkfifo', [pipe]);
  const rig = await launch(['--trust', 'kandev', '--audit', pipe], { checkSchemas: false });
  const { id } = await rig.open([KANDEV]);
  expect(await rig.verdict(id, INJECTED_CALL)).toBe('pending');

  const reader = openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK);
  onTestFinished(() => closeSync(reader));
  let approved = 0;
  while ((await rig.verdict(id, INJECTED_CALL)) === 'yes') approved++;
  rig.child.kill('SIGTERM');
  expect((await rig.exit()).signal).toBe('SIGTERM');
  const taken = Buffer.alloc(2 ** 21);
  const recorded = taken.toString('utf8', 0, readSync(reader, taken)).match(/"outcome":"allow"/g)!.length;
  expect([recorded, approved > 10]).toEqual([approved, true]);
});

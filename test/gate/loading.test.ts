import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { KANDEV } from '../support/frames.js';
import { launch } from '../support/spawned.js';
import { tempDir } from '../support/temp.js';

/** In a bundle, a comment names the module that follows. */
const GATE_CODE = /^\/\/ (dist\/(mcp|gate)\/|.*@modelcontextprotocol).*/gm;

/** The gate's modules that a broker loaded, as V8's coverage report lists them. */
async function gateModules(flags: string[]) {
  const reports = tempDir();
  const rig = await launch(flags, { env: { NODE_V8_COVERAGE: reports } });
  await rig.open([KANDEV]);
  rig.child.stdin.end();
  await rig.exit();
  const report = readdirSync(reports).find((name) => name.startsWith(`coverage-${rig.child.pid}-`))!;
  const { result } = JSON.parse(readFileSync(join(reports, report), 'utf8'));
  const files = result.map(({ url }) => url).filter((url) => url.startsWith('file:'));
  return files.flatMap((url) => readFileSync(new URL(url), 'utf8').match(GATE_CODE) ?? []);
}

it('GATE-23 loads the gate only for --gate', async () => {
  expect(await gateModules(['--trust', 'kandev'])).toEqual([]);
  expect(await gateModules(['--gate', 'kandev'])).not.toEqual([]);
});

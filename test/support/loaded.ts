import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { KANDEV } from './frames.js';
import { launch } from './spawned.js';
import { tempDir } from './temp.js';

/** The modules that a broker loaded for one session, by V8's coverage report. In a bundle, a comment names each. */
export async function loadedModules(flags: string[], wanted: RegExp) {
  const reports = tempDir();
  const rig = await launch(flags, { env: { NODE_V8_COVERAGE: reports } });
  await rig.open([KANDEV]);
  rig.child.stdin.end();
  await rig.exit();
  const files = readdirSync(reports)
    .filter((name) => name.startsWith(`coverage-${rig.child.pid}-`))
    .flatMap((name) => JSON.parse(readFileSync(join(reports, name), 'utf8')).result.map(({ url }) => url))
    .filter((url) => url.startsWith('file:'));
  const bundled = files.flatMap((url) => readFileSync(new URL(url), 'utf8').match(/(?<=^\/\/ )\S+\.[cm]?js$/gm) ?? []);
  return [...files, ...bundled].filter((name) => wanted.test(name));
}

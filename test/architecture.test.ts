import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { tempDir } from './support/temp.js';

const ROOT = join(import.meta.dirname, '..');

function lint(files: Record<string, string>) {
  const project = tempDir(files);
  cpSync(join(ROOT, '.oxlintrc.json'), join(project, '.oxlintrc.json'));
  return spawnSync(join(ROOT, 'node_modules/.bin/oxlint'), ['src'], { cwd: project, encoding: 'utf8' });
}

it.each([
  ['gate/x.ts', "import { Approval } from '../authorize/approval.js';", 1],
  ['broker/x.ts', "import { Approval } from '../authorize/approval.js';", 1],
  ['cli/x.ts', "import { Approval } from '../policy/engine.js';", 1],
  ['skills/remote/x.ts', "import { Approval } from '../../gate/call-guard.js';", 1],
  ['authorize/x.ts', "import { Approval } from '../gate/index.js';", 1],
  ['skills/remote/x.ts', "import { Approval } from '../../gate/index.js';", 0],
  ['authorize/x.ts', "import { Approval } from './approval.js';", 0],
])('AUTH-2 the linter, on src/%s with %s, exits with %i', (file, line, status) => {
  const linted = lint({ [`src/${file}`]: `${line}\nexport const used: unknown = Approval;\n` });
  expect([linted.status, linted.stdout.includes('no-restricted-imports')]).toEqual([status, status === 1]);
});

it('the linter refuses a circle of imports, even of types alone', () => {
  const { status, stdout } = lint({
    'src/mcp/a.ts': "import type { B } from './b.js';\nexport type A = B[];\n",
    'src/mcp/b.ts': "import type { A } from './a.js';\nexport type B = { a: A };\n",
  });
  expect([status, stdout.includes('no-cycle')]).toEqual([1, true]);
});

// The linter sees only files, and of those not the ones that are loaded lazily.
it.each(['hooks', 'mcp'])('no folders of src/%s import each other in a circle', (top) => {
  const imports = new Map<string, string[]>();
  for (const file of readdirSync(join(ROOT, 'src', top), { recursive: true, encoding: 'utf8' })) {
    if (!file.endsWith('.ts')) continue;
    const paths = readFileSync(join(ROOT, 'src', top, file), 'utf8').match(/(?<=from '|import\(')\.[^']*/g) ?? [];
    const folder = dirname(file);
    const others = paths.map((path) => dirname(join(folder, path))).filter((other) => other !== folder);
    imports.set(folder, [...(imports.get(folder) ?? []), ...others]);
  }
  const inCircles = [...imports.keys()].filter((folder) => {
    const reached = new Set(imports.get(folder));
    for (const each of reached) imports.get(each)?.forEach((next) => reached.add(next));
    return reached.has(folder);
  });
  expect([imports.size > 1, inCircles]).toEqual([true, []]);
});

import { spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { tempDir } from './support/temp.js';

const ROOT = join(import.meta.dirname, '..');

it.each([
  ['gate/x.ts', "import { Approval } from '../authorize/approval.js';", 1],
  ['broker/x.ts', "import { Approval } from '../authorize/approval.js';", 1],
  ['cli/x.ts', "import { Approval } from '../policy/engine.js';", 1],
  ['skills/remote/x.ts', "import { Approval } from '../../gate/call-guard.js';", 1],
  ['authorize/x.ts', "import { Approval } from '../gate/index.js';", 1],
  ['skills/remote/x.ts', "import { Approval } from '../../gate/index.js';", 0],
  ['authorize/x.ts', "import { Approval } from './approval.js';", 0],
])('AUTH-2 the linter, on src/%s with %s, exits with %i', (file, line, status) => {
  const project = tempDir({ [`src/${file}`]: `${line}\nexport const used: unknown = Approval;\n` });
  cpSync(join(ROOT, '.oxlintrc.json'), join(project, '.oxlintrc.json'));
  const linted = spawnSync(join(ROOT, 'node_modules/.bin/oxlint'), ['src'], { cwd: project, encoding: 'utf8' });
  expect([linted.status, linted.stdout.includes('no-restricted-imports')]).toEqual([status, status === 1]);
});

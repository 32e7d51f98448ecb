import { symlinkSync, writeFileSync } from 'node:fs';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { bash } from '../support/frames.js';
import { launch } from '../support/spawned.js';
import { tempDir } from '../support/temp.js';

it('PLACE-1 sees that the agent has its own mounts, whatever its launcher is called', async () => {
  const [seen, real, bin] = [tempDir(), tempDir({ '.env': 'canary' }), tempDir()];
  symlinkSync(execFileSync('sh', ['-c', 'command -v bwrap'], { encoding: 'utf8' }).trim(), join(bin, 'box'));
  writeFileSync(join(bin, 'agent'), `#!/bin/sh\nexec ${bin}/box --dev-bind / / --bind ${real} ${seen} "$@"\n`, {
    mode: 0o755,
  });
  const rig = await launch(['--allow-reads'], { launcher: [join(bin, 'agent')] });
  expect(await rig.verdict((await rig.open([], { cwd: seen })).id, bash('awk 1 .e*'))).toBe('pending');
  await rig.logged('mount namespace');
});

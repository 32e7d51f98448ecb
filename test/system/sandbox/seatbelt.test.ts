import { join } from 'node:path';
import { expect, it } from 'vitest';
import type { Job } from '../../../src/sandbox/layout/job.js';
import { layOut } from '../../../src/sandbox/layout/layout.js';
import { seatbeltCommand } from '../../../src/sandbox/macos/seatbelt.js';
import { tempDir } from '../../support/temp.js';

// No test runs Seatbelt. This one shows only that the library takes the layout and writes rules for it.
it('SANDBOX-3 SANDBOX-4 writes a profile for macOS that names the credentials and only the port of the proxy', () => {
  const [home, workspace, temp] = [tempDir(), tempDir({ '.env': '' }), tempDir()];
  const job: Job = {
    ...Object.fromEntries(
      ['grants', 'extraReads', 'spellings', 'restrictions', 'foreign', 'guarded', 'sealed', 'caches'].map((key) => [
        key,
        [],
      ]),
    ),
    home,
    workspace,
    temp,
    supplies: temp,
    folders: [workspace],
    anchors: [workspace],
    writes: true,
    env: {},
    proxy: 'http://127.0.0.1:4321',
  } as any;
  const rules = seatbeltCommand(job, layOut(job, [], new Map())).split(/\n(?=\()/);
  const naming = (start: string) => rules.filter((rule) => rule.startsWith(start)).join('\n');
  expect(naming('(deny file-read*')).toContain(`"${join(workspace, '.env')}"`);
  expect(naming('(deny file-write*')).toContain(`"${join(workspace, '.claude')}"`);
  expect(naming('(allow network').match(/\(allow.*/g)).toEqual([
    '(allow network-outbound (remote ip "localhost:4321"))',
  ]);
});

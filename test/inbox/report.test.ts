import { appendFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runCli } from '../support/cli.js';
import { tempDir } from '../support/temp.js';

const RECORD = JSON.stringify({ version: 1, event: 'decision', tool: 'Bash', outcome: 'allow', decidedBy: 'rule' });

it('POLICY-19 report skips a line that is larger than its memory, and counts the records around it', () => {
  const log = join(tempDir({ log: `${RECORD}\r\n` }), 'log');
  truncateSync(log, 48_000_000);
  appendFileSync(log, `\n${RECORD}`);
  const { stdout } = runCli(['report', '--json', log], { env: { NODE_OPTIONS: '--max-old-space-size=32' } });
  expect(JSON.parse(stdout)).toMatchObject({ approved: 2, skippedLines: 1 });
});

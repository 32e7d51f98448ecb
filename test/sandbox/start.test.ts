import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runCli } from '../support/cli.js';
import { tempDir } from '../support/temp.js';

const OTHER_SYSTEM = `process, 'platform', { value: 'freebsd' }`;

function start(flags: string[]) {
  const NODE_OPTIONS = `--import "data:text/javascript,${encodeURIComponent(`Object.defineProperty(${OTHER_SYSTEM})`)}"`;
  return runCli([...flags, '--', process.execPath, '-e', 'console.log("{}")'], { env: { NODE_OPTIONS } });
}

it.each(['--sandbox-shell', '--confine'])('SANDBOX-13 refuses %s where the sandbox cannot run', (flag) => {
  expect(start([flag])).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(`${flag} works on Linux and macOS only`),
  });
});

it('SANDBOX-13 only warns under confine: auto', () => {
  const config = join(tempDir({ 'config.yaml': 'version: 1\nconfine: auto\n' }), 'config.yaml');
  expect(start(['--config', config])).toEqual({
    status: 0,
    stdout: '{}\n',
    stderr: expect.stringMatching(/commands are not confined.*Linux and macOS only/),
  });
});

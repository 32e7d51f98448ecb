import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runCli } from '../support/cli.js';
import { tempDir } from '../support/temp.js';

const OLD_NODE = `process.versions, 'node', { value: '22.11.0' }`;

function start(flags: string[], disguise: string) {
  const NODE_OPTIONS = `--import "data:text/javascript,${encodeURIComponent(`Object.defineProperty(${disguise})`)}"`;
  return runCli([...flags, '--', process.execPath, '-e', 'console.log("{}")'], { env: { NODE_OPTIONS } });
}

it.each([
  ['--sandbox-shell', OLD_NODE, 'needs Node 22.12 or newer, and this is 22.11.0. Install'],
  ['--confine', `process.versions, 'node', { value: '20.19.0' }`, 'needs Node 22.12 or newer, and this is 20.19.0'],
  ['--sandbox-shell', `process, 'platform', { value: 'freebsd' }`, 'works on Linux and macOS only'],
])('SANDBOX-13 refuses %s where the sandbox cannot run: %s', (flag, disguise, advice) => {
  expect(start([flag], disguise)).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(`${flag} ${advice}`),
  });
});

it('SANDBOX-13 only warns under confine: auto', () => {
  const config = join(tempDir({ 'config.yaml': 'version: 1\nconfine: auto\n' }), 'config.yaml');
  expect(start(['--config', config], OLD_NODE)).toEqual({
    status: 0,
    stdout: '{}\n',
    stderr: expect.stringMatching(/commands are not confined.*needs Node 22.12/),
  });
});

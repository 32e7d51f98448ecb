import { expect, it } from 'vitest';
import { runCli } from '../support/cli.js';

it.each([
  [`process.versions, 'node', { value: '22.11.0' }`, 'needs Node 22.12 or newer, and this is 22.11.0. Install'],
  [`process.versions, 'node', { value: '20.19.0' }`, 'needs Node 22.12 or newer, and this is 20.19.0. Install'],
  [`process, 'platform', { value: 'freebsd' }`, 'works on Linux and macOS only'],
])('SANDBOX-13 refuses to start where the sandbox cannot run: %s', (disguise, advice) => {
  const NODE_OPTIONS = `--import "data:text/javascript,${encodeURIComponent(`Object.defineProperty(${disguise})`)}"`;
  const result = runCli(['--sandbox-shell', '--', process.execPath, '-e', 'console.log("{}")'], {
    env: { NODE_OPTIONS },
  });
  expect(result).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(advice) });
});

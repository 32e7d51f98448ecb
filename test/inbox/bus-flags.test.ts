import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readBusAddress } from '../../src/inbox/bus/address.js';
import { runCli } from '../support/cli.js';
import { tempDir } from '../support/temp.js';
import { newKey } from './support.js';

it.each([
  [['pending', '--bus', 'nats://127.0.0.1:1'], '--bus needs --key FILE'],
  [['mcp', '--bus', 'nats://127.0.0.1:1'], '--bus needs --key FILE'],
  [['--bus', 'nats://127.0.0.1:1', '--', 'no-such-agent'], '--bus needs --approver'],
  [['report', 'audit.jsonl', '--bus', 'nats://127.0.0.1:1'], 'usage: acp-broker report'],
])('BUS-1 %j fails with one line', (args, message) => {
  const { status, stderr } = runCli(args);
  expect([status, stderr.split('\n')]).toEqual([2, [expect.stringContaining(message), '']]);
});

it('BUS-5 reads one address or several, with or without a scheme', () => {
  expect(readBusAddress('a.example, tls://t%2Fken@[::1]:4443/', {}, {})).toMatchObject({
    name: 'nats://a.example,tls://[::1]:4443',
    options: { servers: ['a.example', '[::1]:4443'], token: 't/ken', tls: {} },
  });
});

it.each([
  ['https://me:canary@bus.example', {}, '--bus takes nats://'],
  ['nats://me:canary@', {}, '--bus takes nats://'],
  ['nats://me:can/ary@bus.example', {}, '--bus takes nats://'],
  ['nats://me:canary%@bus.example', {}, 'write % as %25'],
  ['bus.example', { creds: 'absent' }, "cannot read the bus's creds file"],
  ['bus.example', { creds: 'file' }, 'creds file is not valid'],
  ['bus.example', { nkey: 'file' }, 'holds no user seed'],
  ['bus.example', { cert: 'file' }, 'cert and key go together'],
])('BUS-5 refuses %s with %j, and quotes no secret', (url, files, message) => {
  const folder = tempDir({ file: 'canary' });
  const settings = Object.fromEntries(Object.entries(files).map(([key, name]) => [key, join(folder, name)]));
  expect(() => readBusAddress(url, settings, {})).toThrow(new RegExp(`^(?!.*canary).*${message}`));
});

it('BUS-6 loads neither the client of NATS nor HPKE without --bus', () => {
  const cwd = tempDir({
    'hooks.mjs':
      'export const load = (url, context, next) => { if (/@nats-io|@hpke/.test(url)) throw new Error(`loaded ${url}`); return next(url, context); }',
    'watch.mjs': "import { register } from 'node:module'; register('./hooks.mjs', import.meta.url);",
  });
  const run = (...args: string[]) => runCli(args, { cwd, env: { NODE_OPTIONS: '--import ./watch.mjs' } });
  const { approver, file } = newKey();
  expect([run('--approver', approver, '--', 'true').status, run('pending', '--key', file).status]).toEqual([0, 0]);
  expect(run('pending', '--key', file, '--bus', 'nats://127.0.0.1:1').stderr).toContain('loaded');
});

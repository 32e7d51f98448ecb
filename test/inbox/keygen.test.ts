import { createPrivateKey } from 'node:crypto';
import { existsSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { encryptedPem } from '../../src/inbox/keys/encrypted-pem.js';
import { formatPublicKey } from '../../src/inbox/keys/public-key.js';
import { runCli } from '../support/cli.js';
import { tempDir } from '../support/temp.js';
import { inbox, newKey } from './support.js';

it('INBOX-1 writes a private key for its owner only, and prints just the public key', () => {
  const file = join(tempDir(), 'new', 'folder', 'key');
  const { status, stdout, stderr } = runCli(['keygen', file]);
  const key = createPrivateKey(readFileSync(file));
  expect([status, key.asymmetricKeyType, statSync(file).mode & 0o777]).toEqual([0, 'ed25519', 0o600]);
  expect(stdout).toMatch(/^\w+\n$/);
  expect(stdout.trim()).toBe(formatPublicKey(key));
  expect(stderr).toContain('no passphrase');
  expect(runCli(['keygen', '--show', file]).stdout).toBe(stdout);
});

it('INBOX-2 overwrites no file, and writes through no link', () => {
  const folder = tempDir({ key: 'precious' });
  symlinkSync(join(folder, 'target'), join(folder, 'link'));
  for (const name of ['key', 'link']) {
    const result = runCli(['keygen', join(folder, name)]);
    expect(result).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining('already exists') });
  }
  expect([readFileSync(join(folder, 'key'), 'utf8'), existsSync(join(folder, 'target'))]).toEqual(['precious', false]);
});

it('INBOX-3 protects a key in standard PKCS #8, which no command opens without a terminal', async () => {
  const box = inbox();
  const key = encryptedPem(box.privateKey, 'correct hörse');
  expect(formatPublicKey(createPrivateKey({ key, passphrase: 'correct hörse' }))).toBe(box.approver);
  expect(() => createPrivateKey({ key, passphrase: 'wrong' })).toThrow(/./);
  writeFileSync(box.file, key);
  expect((await box.run('resolve', 'id', 'yes', '--key', box.file)).stderr).toContain('no terminal to ask');
});

it('INBOX-4 refuses a bad --approver before the agent starts, without quoting it', () => {
  const { approver, file } = newKey();
  const typo = approver.replace(/(?<=_)./, (digit) => (digit === '0' ? '1' : '0'));
  for (const given of [typo, approver.slice(0, -1), `ed25519_${'0'.repeat(68)}`, readFileSync(file, 'utf8')]) {
    const { status, stderr } = runCli([`--approver=${given}`, '--', 'no-such-agent']);
    expect([status, stderr]).toEqual([2, expect.stringMatching(/^acp-broker: .*--approver.*keygen.*\n$/)]);
    expect(stderr).not.toContain(given.slice(30, 60));
  }
});

it('INBOX-4 says what is wrong with a command line or a key file', () => {
  const folder = tempDir({ notes: 'not a key' });
  const cases = [
    [['keygen'], 'an argument is missing'],
    [['keygen', join(folder, 'notes', 'key')], 'cannot write the key'],
    [['resolve', 'id', 'yes'], '--key FILE is missing'],
    [['resolve', 'id', 'yes', 'no'], 'unexpected argument "no"'],
    [['resolve', 'id', 'yes', '--key', join(folder, 'notes')], 'not an Ed25519 private key'],
    [['mcp', '--key', join(folder, 'absent')], 'cannot read the key'],
    [['ui', '--key', newKey().approver], 'not the public key'],
    [['ui', '--port', 'http'], '--port takes a number'],
  ] as const;
  for (const [args, cause] of cases) {
    expect(runCli([...args])).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(cause) });
  }
});

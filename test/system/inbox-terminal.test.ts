import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { encryptedPem } from '../../src/inbox/keys/encrypted-pem.js';
import { inbox } from '../inbox/support.js';
import { bash } from '../support/frames.js';
import { tempDir } from '../support/temp.js';
import { terminal } from '../support/terminal.js';
import { until, within } from '../support/wait.js';

it('INBOX-3 asks for a passphrase unseen while stdout is captured, and again to answer', async () => {
  const box = inbox();
  const env = { ...box.env, FILE: join(tempDir(), 'key') };
  const keygen = terminal('KEY=$(broker keygen "$FILE"); echo "[$KEY]"', env);
  await keygen.type('Passphrase for the new key', 'open sesamx\u007Fe\r');
  await keygen.type('again', 'open sesame\r');
  await keygen.ended();
  expect(keygen.screen()).not.toContain('sesam');
  expect(readFileSync(env.FILE, 'utf8')).toContain('BEGIN ENCRYPTED PRIVATE KEY');

  const rig = await box.broker({ approver: /\[(\w+)\]/.exec(keygen.screen())![1] });
  const asked = await rig.raise(bash('make'));
  const [{ id }] = await box.pending();
  const resolve = terminal(`broker resolve ${id} yes --key "$FILE" < /dev/null`, env);
  await resolve.type('Passphrase for', 'wrong\r');
  await resolve.type('Try again', 'open sesame\r');
  expect(await resolve.ended()).toBe(0);
  expect(resolve.screen()).not.toContain('sesam');
  expect(rig.answers(asked)).toEqual(['yes']);

  const ui = terminal('broker ui --key "$FILE"', env);
  await ui.type('Passphrase for', 'open sesame\r');
  await ui.type('press Enter', '\r');
  const addresses = await until('a second address', () => {
    const found = ui.screen().match(/http\S+(?=\s)/g);
    return found?.length === 2 && found;
  });
  expect(await Promise.all(addresses.map(async (address) => (await fetch(address)).status))).toEqual([403, 200]);
  await ui.type('press Enter', '\u0003');
  await ui.ended();
});

it.each([
  ['differ', 'one\rtwo\r'],
  ['is empty', '\r'],
  ['Passphrase', 'half\u0003'],
])('INBOX-3 writes no key without a confirmed passphrase: %s', async (message, keys) => {
  const env = { ...inbox().env, FILE: join(tempDir(), 'key') };
  const keygen = terminal('broker keygen "$FILE"', env);
  await keygen.type('Passphrase', keys);
  expect(await keygen.ended()).not.toBe(0);
  expect([keygen.screen(), existsSync(env.FILE)]).toEqual([expect.stringContaining(message), false]);
});

it.each(['< /dev/null', ''])(
  'INBOX-43 ui %s & says how to give its passphrase, and then serves from the background',
  async (input) => {
    const box = inbox();
    const FILE = join(tempDir({ key: encryptedPem(box.privateKey, 'open sesame') }), 'key');
    const shell = terminal('PS1="$ " bash --norc -i', { ...box.env, FILE });
    const addresses = () => shell.screen().match(/http\S+(?=\s)/g) ?? [];
    await shell.type('$ ', `"$NODE" "$BIN" ui --key "$FILE" ${input} & echo "job $!."\r`);
    const pid = Number(await until('the job', () => /job (\d+)\./.exec(shell.screen())?.[1]));
    onTestFinished(() => void process.kill(pid, 'SIGKILL'));
    await shell.type('Run "fg"', 'fg\r');
    await shell.type('Passphrase for', 'open sesame\r');
    await shell.type('For a new address', '\u001A');
    await shell.type('Stopped', 'bg\r');

    const { origin } = new URL(addresses()[0]!);
    const advice = async () => (await fetch(`${origin}/api/updates`)).text();
    await until('the advice for a background job', async () => (await advice()).includes(`kill -USR2 ${pid}`));
    await shell.type('', `sleep 0.3\rkill -USR2 ${pid}\r`);
    expect((await within('the page', fetch(await until('a second address', () => addresses()[1])))).status).toBe(200);
  },
);

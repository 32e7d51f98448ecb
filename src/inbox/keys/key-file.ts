import { createPrivateKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { lstatSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { decodeText } from '../../common/decode-text.js';
import { codeOf, messageOf, UsageError } from '../../common/errors.js';
import { atTerminal } from './passphrase.js';

const TRIES = 3;

/** Writes a new private key. It never replaces a file, and follows no link. */
export async function createKeyFile(path: string, { protect }: { protect: boolean }): Promise<KeyObject> {
  const exists = new UsageError(`${path} already exists, and keygen never overwrites; --show prints its public key`);
  try {
    if (lstatSync(path, { throwIfNoEntry: false })) throw exists;
    const { privateKey } = generateKeyPairSync('ed25519');
    const pem = protect
      ? (await import('./encrypted-pem.js')).encryptedPem(privateKey, await choosePassphrase())
      : privateKey.export({ type: 'pkcs8', format: 'pem' });
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, pem, { flag: 'wx', mode: 0o600 });
    return privateKey;
  } catch (error) {
    if (error instanceof UsageError) throw error;
    throw new UsageError(`cannot write the key ${path}: ${messageOf(error)}`);
  }
}

/** Reads a private key, and asks for its passphrase if it has one. */
export async function openKeyFile(path: string): Promise<KeyObject> {
  // Unless it is taken, this signal opens Node's inspector, and with it the key, to any local process.
  process.on('SIGUSR1', () => {});
  const pem = readPem(path);
  const key = pem.includes('BEGIN ENCRYPTED') ? await unlock(path, pem) : parse(pem);
  if (key?.asymmetricKeyType !== 'ed25519') {
    throw new UsageError(`${path} is not an Ed25519 private key; "acp-broker keygen FILE" makes one`);
  }
  return key;
}

function readPem(path: string): string {
  try {
    return decodeText(readFileSync(path)).replace(/^[ \t]+|[ \t]+$/gm, '');
  } catch (error) {
    if (codeOf(error) === 'ENOENT' && path.startsWith('ed25519_')) {
      throw new UsageError('--key takes the file that keygen wrote, not the public key');
    }
    throw new UsageError(`cannot read the key ${path}: ${messageOf(error)}`);
  }
}

function parse(pem: string, passphrase?: string): KeyObject | undefined {
  try {
    return createPrivateKey({ key: pem, passphrase });
  } catch {
    return undefined;
  }
}

function unlock(path: string, pem: string): Promise<KeyObject> {
  return atTerminal(async (ask) => {
    for (let tries = 0; tries < TRIES; tries++) {
      const passphrase = await ask(tries === 0 ? `Passphrase for ${path}: ` : 'Wrong passphrase. Try again: ');
      if (passphrase === undefined) break;
      const key = parse(pem, passphrase);
      if (key) return key;
    }
    throw new UsageError(`wrong passphrase for ${path}`);
  });
}

function choosePassphrase(): Promise<string> {
  return atTerminal(async (ask) => {
    const passphrase = await ask('Passphrase for the new key: ');
    if (!passphrase) {
      throw new UsageError('the passphrase is empty; for a key without one, run "acp-broker keygen FILE < /dev/null"');
    }
    if ((await ask('The same passphrase again: ')) !== passphrase) {
      throw new UsageError('the passphrases differ; no key was written');
    }
    return passphrase;
  });
}

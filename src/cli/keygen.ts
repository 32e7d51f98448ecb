import { writeStderr } from '../common/log.js';
import { createKeyFile, openKeyFile } from '../inbox/keys/key-file.js';
import { formatPublicKey } from '../inbox/keys/public-key.js';
import { readArguments } from './arguments.js';

const SYNTAX = {
  usage: 'acp-broker keygen FILE',
  about: `Writes a new private key to FILE, and prints the public key for --approver.
At a terminal it asks for a passphrase. It never overwrites a file.`,
  flags: { show: { help: 'Write nothing: print the public key of the key in FILE' } },
  words: [1, 1],
} as const;

export async function run(argv: readonly string[]): Promise<number> {
  const given = readArguments(argv, SYNTAX);
  if (given === undefined) return 0;
  const path = given.words[0]!;
  // Stdin decides, since `KEY=$(acp-broker keygen FILE)` takes stdout away from the terminal.
  const protect = process.stdin.isTTY === true;
  const key = given.values.show ? await openKeyFile(path) : await createKeyFile(path, { protect });
  if (!given.values.show && !protect) {
    writeStderr('acp-broker: the key has no passphrase, so an agent that can read it can approve its own requests\n');
  }
  process.stdout.write(`${formatPublicKey(key)}\n`);
  return 0;
}

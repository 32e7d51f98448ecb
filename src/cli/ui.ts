import { createInterface } from 'node:readline';
import { UsageError } from '../common/errors.js';
import { writeStderr } from '../common/log.js';
import { openKeyFile } from '../inbox/keys/key-file.js';
import { socketFolder } from '../inbox/socket/folder.js';
import { servePage } from '../inbox/web/server.js';
import { KEY_FLAG, readArguments, requireKey } from './inbox-arguments.js';

const SYNTAX = {
  usage: 'acp-broker ui --key FILE',
  about: 'Serves the inbox as a live page on 127.0.0.1, and prints an address that opens it once.',
  flags: { ...KEY_FLAG, port: { value: 'PORT', help: 'Listen on this port (default: any free one)' } },
  words: [0, 0],
} as const;

export async function run(argv: readonly string[]): Promise<number> {
  const given = readArguments(argv, SYNTAX);
  if (given === undefined) return 0;
  const port = readPort(given.values.port ?? '0');
  const key = await openKeyFile(requireKey(given.values.key));
  const page = await servePage({ folder: socketFolder(), key, port });
  const stopped = new Promise((resolve) => process.once('SIGINT', resolve).once('SIGTERM', resolve));

  const printAddress = (): void => void process.stdout.write(`${page.newAddress()}\n`);
  const keyboard = process.stdin.isTTY ? createInterface({ input: process.stdin }).on('line', printAddress) : undefined;
  printAddress();
  writeStderr(`This address opens the inbox once. ${keyboard ? 'Enter prints a new one, and ' : ''}Ctrl-C stops.\n`);

  await stopped;
  keyboard?.close();
  page.close();
  return 0;
}

function readPort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new UsageError(`--port takes a number up to 65535; got "${text}"`);
}

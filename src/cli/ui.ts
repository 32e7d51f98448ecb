import { readPort } from '../common/read-port.js';
import { writeStderr } from '../common/log.js';
import { NewAddresses } from '../inbox/web/new-addresses.js';
import { servePage } from '../inbox/web/server.js';
import { readArguments } from './arguments.js';
import { INBOX_FLAGS, withInboxAndKey } from './inbox-arguments.js';

const SYNTAX = {
  usage: 'acp-broker ui --key FILE [--port PORT] [--bus URL]',
  about: 'Serves the inbox as a live page on 127.0.0.1, and prints an address that opens it once.',
  flags: { ...INBOX_FLAGS, port: { value: 'PORT', help: 'Listen on this port (default: any free one)' } },
  words: [0, 0],
} as const;

export async function run(argv: readonly string[]): Promise<number> {
  const given = readArguments(argv, SYNTAX);
  if (given === undefined) return 0;
  const port = readPort('--port', given.values.port ?? '0');

  return withInboxAndKey(given.values, async (inbox, key) => {
    const page = await servePage({ inbox, key, port, wayIn: () => addresses.advice() });
    const stopped = new Promise((resolve) => process.once('SIGINT', resolve).once('SIGTERM', resolve));
    const printAddress = (): void => void process.stdout.write(`${page.newAddress()}\n`);
    const addresses = new NewAddresses(printAddress);
    printAddress();
    writeStderr(`This address opens the inbox once, for one browser. ${addresses.advice()}\n`);

    await stopped;
    addresses.close();
    page.close();
    return 0;
  });
}

import { writeStderr } from '../common/log.js';
import { printable } from '../common/printable.js';
import { explain } from '../inbox/client/failures.js';
import type { Listing } from '../inbox/client/inbox.js';
import { leftOut } from '../inbox/client/left-out.js';
import type { Entry } from '../inbox/client/replies.js';
import { visibleJson } from '../inbox/client/visible.js';
import { formatEntry } from '../inbox/terminal.js';
import { fail, readArguments } from './arguments.js';
import { INBOX_FLAGS, withInbox } from './inbox-arguments.js';

const SYNTAX = {
  usage: 'acp-broker pending [ID] [--json] [--key FILE] [--bus URL]',
  about: `Lists the waiting requests of all brokers that run with --approver, oldest first.
With an ID it shows that request whole, however large, and with a key too its masked values.`,
  flags: { json: { help: 'Print a JSON array' }, ...INBOX_FLAGS },
  words: [0, 1],
} as const;

export async function run(argv: readonly string[]): Promise<number> {
  const given = readArguments(argv, SYNTAX);
  if (given === undefined) return 0;
  const [id] = given.words;
  const { json, bus } = given.values;
  const print = (entries: readonly Entry[], isWhole: boolean): void =>
    void process.stdout.write(`${json ? visibleJson(entries) : asText(entries, bus !== undefined, isWhole)}\n`);

  return withInbox(given.values, async (inbox, key) => {
    if (id === undefined) {
      const listing = await inbox.list();
      print(listing.entries, listing.silent.length + listing.foreign.length === 0);
      reportLeftOut(listing);
      return 0;
    }
    const located = await inbox.locate(id);
    const entry = 'failure' in located ? located : await inbox.show(located, key);
    if ('failure' in entry) return fail(explain(entry));
    print([entry], true);
    return 0;
  });
}

function asText(entries: readonly Entry[], isOnBus: boolean, isWhole: boolean): string {
  if (entries.length === 0 && !isWhole) return 'Cannot tell whether anything is waiting.';
  if (entries.length === 0) {
    return `Nothing is waiting. (Only brokers that run with --approver${isOnBus ? ' and reach the bus' : ''} are listed.)`;
  }
  const now = Date.now();
  const flags = `--key FILE${isOnBus ? ' --bus URL' : ''}`;
  const hint = `Answer with: acp-broker resolve ID OPTION ${flags}`;
  return [...entries.map((entry) => formatEntry(entry, now, isOnBus)), hint].join('\n\n');
}

function reportLeftOut({ silent, foreign }: Listing): void {
  for (const broker of silent) writeStderr(`acp-broker: left out ${printable(broker)}, which gave no usable reply\n`);
  for (const why of leftOut(0, foreign.length)) writeStderr(`acp-broker: ${why}\n`);
}

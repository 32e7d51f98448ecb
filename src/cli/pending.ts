import { writeStderr } from '../common/log.js';
import { printable } from '../common/printable.js';
import { explain } from '../inbox/client/failures.js';
import type { Listing } from '../inbox/client/inbox.js';
import type { Entry } from '../inbox/client/replies.js';
import { visibleJson } from '../inbox/client/visible.js';
import { formatEntry } from '../inbox/terminal.js';
import { fail, INBOX_FLAGS, readArguments, withInbox } from './inbox-arguments.js';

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
  const print = (entries: readonly Entry[]): void =>
    void process.stdout.write(`${json ? visibleJson(entries) : asText(entries, bus !== undefined)}\n`);

  return withInbox(given.values, async (inbox, key) => {
    if (id === undefined) {
      const listing = await inbox.list();
      print(listing.entries);
      reportLeftOut(listing);
      return 0;
    }
    const located = await inbox.locate(id);
    const entry = typeof located === 'string' ? located : await inbox.show(located, key);
    if (typeof entry === 'string') return fail(explain(entry));
    print([entry]);
    return 0;
  });
}

function asText(entries: readonly Entry[], isOnBus: boolean): string {
  if (entries.length === 0) {
    return `Nothing is waiting. (Only brokers that run with --approver${isOnBus ? ' and --bus' : ''} are listed.)`;
  }
  const now = Date.now();
  const flags = `--key FILE${isOnBus ? ' --bus URL' : ''}`;
  const hint = `Answer with: acp-broker resolve ID OPTION ${flags}`;
  return [...entries.map((entry) => formatEntry(entry, now, isOnBus)), hint].join('\n\n');
}

function reportLeftOut({ silent, foreign }: Listing): void {
  for (const broker of silent) writeStderr(`acp-broker: left out ${printable(broker)}, which gave no usable reply\n`);
  if (foreign.length === 0) return;
  const brokers = foreign.length === 1 ? '1 broker that does' : `${foreign.length} brokers that do`;
  writeStderr(`acp-broker: left out ${brokers} not have this key as an --approver\n`);
}

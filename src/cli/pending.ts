import { writeStderr } from '../common/log.js';
import { printable } from '../common/printable.js';
import { explain, listRequests, showRequest } from '../inbox/client/inbox.js';
import type { Entry } from '../inbox/client/replies.js';
import { visibleJson } from '../inbox/client/visible.js';
import { socketFolder } from '../inbox/socket/folder.js';
import { formatEntry } from '../inbox/terminal.js';
import { fail, readArguments } from './inbox-arguments.js';

const SYNTAX = {
  usage: 'acp-broker pending [ID] [--json]',
  about: `Lists the waiting requests of all brokers that run with --approver, oldest first.
With an ID it shows that request whole, however large.`,
  flags: { json: { help: 'Print a JSON array' } },
  words: [0, 1],
} as const;

export async function run(argv: readonly string[]): Promise<number> {
  const given = readArguments(argv, SYNTAX);
  if (given === undefined) return 0;
  const [id] = given.words;
  const format = given.values.json ? visibleJson : asText;

  if (id !== undefined) {
    const entry = await showRequest(socketFolder(), id);
    if (typeof entry === 'string') return fail(explain(entry));
    process.stdout.write(`${format([entry])}\n`);
    return 0;
  }
  const { entries, silent } = await listRequests(socketFolder());
  process.stdout.write(`${format(entries)}\n`);
  for (const socket of silent) writeStderr(`acp-broker: left out ${printable(socket)}, which gave no usable reply\n`);
  return 0;
}

function asText(entries: readonly Entry[]): string {
  if (entries.length === 0) return 'Nothing is waiting. (Only brokers that run with --approver are listed.)';
  const now = Date.now();
  const hint = 'Answer with: acp-broker resolve ID OPTION --key FILE';
  return [...entries.map((entry) => formatEntry(entry, now)), hint].join('\n\n');
}

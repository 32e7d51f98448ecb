import { printable } from '../common/printable.js';
import { explain } from '../inbox/client/failures.js';
import { formatNotes } from '../inbox/terminal.js';
import { fail, readArguments } from './arguments.js';
import { INBOX_FLAGS, withInboxAndKey } from './inbox-arguments.js';

const SYNTAX = {
  usage: 'acp-broker resolve ID OPTION_ID --key FILE [--bus URL]',
  about: `Answers a request that "acp-broker pending" lists, with one of its options.
The first four or more characters of the ID are enough, if no other request has them.
Fails with not_found, ambiguous, already_resolved, stale, option_not_offered, bad_signature,
audit_failed, not_sent or no_reply.`,
  flags: INBOX_FLAGS,
  words: [2, 2],
} as const;

export async function run(argv: readonly string[]): Promise<number> {
  const given = readArguments(argv, SYNTAX);
  if (given === undefined) return 0;
  const [id, optionId] = given.words as [string, string];

  return withInboxAndKey(given.values, async (inbox, key) => {
    const located = await inbox.locate(id);
    if ('failure' in located) return fail(explain(located));
    const { entry } = located;
    const result = await inbox.answer(located, optionId, key);
    if (result.failure) return fail(explain(result, entry));
    const notes = result.decided ? formatNotes(result.decided) : [];
    const lines = [printable(`resolved: ${optionId} for ${entry.tool} (${entry.id})`), ...notes];
    process.stdout.write(`${lines.join('\n')}\n`);
    return 0;
  });
}

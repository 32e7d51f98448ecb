import { printable } from '../common/printable.js';
import { explain } from '../inbox/client/failures.js';
import { fail, INBOX_FLAGS, readArguments, withInboxAndKey } from './inbox-arguments.js';

const SYNTAX = {
  usage: 'acp-broker resolve ID OPTION_ID --key FILE [--bus URL]',
  about: `Answers a request that "acp-broker pending" lists, with one of its options.
The first four or more characters of the ID are enough, if no other request has them.
Fails with not_found, ambiguous, already_resolved, stale, option_not_offered or bad_signature.`,
  flags: INBOX_FLAGS,
  words: [2, 2],
} as const;

export async function run(argv: readonly string[]): Promise<number> {
  const given = readArguments(argv, SYNTAX);
  if (given === undefined) return 0;
  const [id, optionId] = given.words as [string, string];

  return withInboxAndKey(given.values, async (inbox, key) => {
    const located = await inbox.locate(id);
    if (typeof located === 'string') return fail(explain(located));
    const { entry } = located;
    const result = await inbox.answer(located, optionId, key);
    if (result !== 'resolved') return fail(explain(result, entry));
    process.stdout.write(`${printable(`resolved: ${optionId} for ${entry.tool} (${entry.id})`)}\n`);
    return 0;
  });
}

import { printable } from '../common/printable.js';
import { answer, explain, locate } from '../inbox/client/inbox.js';
import { openKeyFile } from '../inbox/keys/key-file.js';
import { socketFolder } from '../inbox/socket/folder.js';
import { fail, KEY_FLAG, readArguments, requireKey } from './inbox-arguments.js';

const SYNTAX = {
  usage: 'acp-broker resolve ID OPTION_ID --key FILE',
  about: `Answers a request that "acp-broker pending" lists, with one of its options.
Fails with not_found, already_resolved, stale, option_not_offered or bad_signature.`,
  flags: KEY_FLAG,
  words: [2, 2],
} as const;

export async function run(argv: readonly string[]): Promise<number> {
  const given = readArguments(argv, SYNTAX);
  if (given === undefined) return 0;
  const [id, optionId] = given.words as [string, string];
  const key = await openKeyFile(requireKey(given.values.key));

  const located = await locate(socketFolder(), id);
  if (typeof located === 'string') return fail(explain(located));
  const result = await answer(located, optionId, key);
  if (result !== 'resolved') return fail(explain(result, located.entry));
  process.stdout.write(`${printable(`resolved: ${optionId} for ${located.entry.tool} (${id})`)}\n`);
  return 0;
}

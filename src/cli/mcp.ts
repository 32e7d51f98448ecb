import { once } from 'node:events';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { createInboxServer } from '../inbox/mcp-server.js';
import { readArguments } from './arguments.js';
import { INBOX_FLAGS, withInbox } from './inbox-arguments.js';

const SYNTAX = {
  usage: 'acp-broker mcp [--key FILE] [--bus URL]',
  about: `Serves the inbox as an MCP server on stdin and stdout, for a supervising tool.
Its tools are list_pending and show_request, and with a key resolve_request.`,
  flags: INBOX_FLAGS,
  words: [0, 0],
} as const;

export async function run(argv: readonly string[]): Promise<number> {
  const given = readArguments(argv, SYNTAX);
  if (given === undefined) return 0;
  return withInbox(given.values, async (inbox, key) => {
    const ended = once(process.stdin, 'end');
    const { server, finishCalls } = createInboxServer(inbox, key);
    await server.connect(new StdioServerTransport());
    await ended;
    await finishCalls();
    return 0;
  });
}

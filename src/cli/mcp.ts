import { once } from 'node:events';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { openKeyFile } from '../inbox/keys/key-file.js';
import { createInboxServer } from '../inbox/mcp-server.js';
import { socketFolder } from '../inbox/socket/folder.js';
import { KEY_FLAG, readArguments } from './inbox-arguments.js';

const SYNTAX = {
  usage: 'acp-broker mcp [--key FILE]',
  about: `Serves the inbox as an MCP server on stdin and stdout, for a supervising tool.
Its tools are list_pending and show_request, and with a key resolve_request.`,
  flags: KEY_FLAG,
  words: [0, 0],
} as const;

export async function run(argv: readonly string[]): Promise<number> {
  const given = readArguments(argv, SYNTAX);
  if (given === undefined) return 0;
  const key = given.values.key === undefined ? undefined : await openKeyFile(given.values.key);
  const ended = once(process.stdin, 'end');
  await createInboxServer(socketFolder(), key).connect(new StdioServerTransport());
  // The server is left open, so that calls under way still get their results.
  await ended;
  return 0;
}

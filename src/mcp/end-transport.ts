import type { Transport } from '@modelcontextprotocol/client';
import { within } from '../common/within.js';

const END_SESSION_MS = 500;

/** Closes a transport, after telling an HTTP server that its MCP session is over. */
export async function endTransport(transport: Transport & { terminateSession?(): Promise<void> }): Promise<void> {
  await within(END_SESSION_MS, transport.terminateSession?.());
  await transport.close();
}

import type { CallToolResult, Tool } from '@modelcontextprotocol/sdk/types.js';
import { messageOf } from '../common/errors.js';
import type { JsonObject } from '../common/json.js';
import { packageVersion } from '../common/version.js';
import type { Backend, Exchange } from '../mcp/backend.js';
import { withPlainDigits } from '../mcp/exact-json.js';
import { CALL_TOOL, ErrorCode, errorReply, type Reply, toolError } from '../mcp/rpc.js';
import { readToolCall } from '../mcp/tool-call.js';

/** A tool as the broker's own server offers it. `call` gets its own approval; what it throws, the model is told. */
export interface ServedTool {
  readonly definition: Tool;
  call(args: JsonObject, exchange: Exchange): Promise<CallToolResult>;
}

/** Newest first. They do not differ in the little that this server uses. */
const REVISIONS: readonly unknown[] = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'];

/** The broker's own MCP server. It has tools and nothing else, and a stateless client falls back on the handshake. */
export function ownServer(tools: readonly ServedTool[]): Backend {
  return {
    request: (exchange) => void answer(tools, exchange).then((reply) => exchange.respond(reply)),
    accept: async () => {},
    close: async () => {},
  };
}

async function answer(tools: readonly ServedTool[], exchange: Exchange): Promise<Reply> {
  const { method, params } = exchange.request;
  switch (method) {
    case 'initialize': {
      const protocolVersion = REVISIONS.find((known) => known === params?.protocolVersion) ?? REVISIONS[0];
      const serverInfo = { name: 'acp-broker', version: packageVersion() };
      return { result: { protocolVersion, capabilities: { tools: {} }, serverInfo } };
    }
    case 'ping':
      return { result: {} };
    case 'tools/list':
      return { result: { tools: tools.map(({ definition }) => definition) } };
    case CALL_TOOL: {
      const call = readToolCall(params);
      const tool = tools.find(({ definition }) => definition.name === call?.tool);
      if (!call || !tool) return errorReply(ErrorCode.invalidParams, 'no such tool, or its arguments are no object');
      const result = tool.call(withPlainDigits(call.args), exchange);
      return { result: await result.catch((error: unknown) => toolError(messageOf(error))) };
    }
    default:
      return errorReply(ErrorCode.noSuchMethod, 'this server has only tools');
  }
}

import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import {
  anthropicReply,
  approvingReview,
  chatReply,
  geminiReply,
  type ModelCall,
  openaiReply,
} from './model-replies.js';

/** A model that makes the calls that it is handed, each once its tool is offered, and otherwise ends the turn. As a reviewer it allows everything. */
export async function startModel() {
  const script = { prompt: '', calls: [] as ModelCall[], requests: [] as string[] };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const path = request.url ?? '';
    const reply = [
      { path: /\/messages(\?|$)/, stream: anthropicReply },
      { path: /\/responses$/, stream: openaiReply },
      { path: /\/chat\/completions$/, stream: chatReply },
      { path: /:streamGenerateContent/, stream: geminiReply },
    ].find((api) => api.path.test(path) && request.method === 'POST');
    if (!reply) return void response.writeHead(404).end('{}');
    const asked = JSON.parse(body);
    const review = approvingReview(asked);
    if (review) return void response.writeHead(200, { 'content-type': review.type }).end(review.body);
    const { tools = [], stream = reply.stream === geminiReply } = asked;
    // Agents make requests on the side, for a title or a token count.
    const isTheTurn = stream && tools.length > 0 && body.includes(script.prompt);
    if (isTheTurn) script.requests.push(body);
    // Codex finds MCP tools by a search, so its requests do not list them.
    const [call] = script.calls;
    const offered =
      isTheTurn && call && (call.namespace || call.isDeferred || JSON.stringify(tools).includes(`"${call.name}"`));
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(reply.stream(offered ? script.calls.shift() : undefined));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, script };
}

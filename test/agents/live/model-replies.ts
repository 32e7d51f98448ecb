// How each provider's API streams a tool call, or the closing text when there is none.

export interface ModelCall {
  id: string;
  name: string;
  namespace?: string;
  /** Qwen finds MCP tools by a search, so its requests do not list them. */
  isDeferred?: boolean;
  input: object | string;
}

const events = (list: any[]) =>
  list.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');

export function anthropicReply(call?: ModelCall) {
  const usage = { input_tokens: 10, output_tokens: 1 };
  const message = { id: `msg_${crypto.randomUUID()}`, type: 'message', role: 'assistant', model: 'scripted', usage };
  const block = call ? { type: 'tool_use', id: call.id, name: call.name, input: {} } : { type: 'text', text: '' };
  const delta = call
    ? { type: 'input_json_delta', partial_json: JSON.stringify(call.input) }
    : { type: 'text_delta', text: 'Done.' };
  return events([
    { type: 'message_start', message: { ...message, content: [] } },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ]);
}

export function openaiReply(call?: ModelCall, words = 'Done.') {
  const text = { type: 'message', id: 'msg_1', role: 'assistant', content: [{ type: 'output_text', text: words }] };
  const { id, input, ...tool } = call ?? {};
  const item =
    typeof input === 'string'
      ? { type: 'custom_tool_call', call_id: id, ...tool, input }
      : { type: 'function_call', call_id: id, ...tool, arguments: JSON.stringify(input) };
  return events([
    { type: 'response.created', response: { id: 'resp_1' } },
    { type: 'response.output_item.done', item: call ? item : text },
    {
      type: 'response.completed',
      response: { id: 'resp_1', usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } },
    },
  ]);
}

export function chatReply(call?: ModelCall) {
  const made = call && { name: call.name, arguments: JSON.stringify(call.input) };
  const said = call
    ? { tool_calls: [{ index: 0, id: call.id, type: 'function', function: made }] }
    : { content: 'Done.' };
  const choices = [
    { delta: { role: 'assistant', ...said } },
    { delta: {}, finish_reason: call ? 'tool_calls' : 'stop' },
  ];
  const chunk = (choice: object) => ({
    id: 'chat_1',
    object: 'chat.completion.chunk',
    model: 'scripted',
    choices: [{ index: 0, ...choice }],
  });
  return `${choices.map((choice) => `data: ${JSON.stringify(chunk(choice))}\n\n`).join('')}data: [DONE]\n\n`;
}

export function geminiReply(call?: ModelCall) {
  const part = call ? { functionCall: { id: call.id, name: call.name, args: call.input } } : { text: 'Done.' };
  return `data: ${JSON.stringify({ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] })}\n\n`;
}

/** The answer that allows a call, if the request comes from Claude's or Qwen's auto mode, or from Codex's reviewer. */
export function approvingReview({ stop_sequences: stops, text, tools }: any) {
  if (tools?.[0]?.function?.parameters?.properties?.shouldBlock) {
    const call = { name: tools[0].function.name, arguments: '{"shouldBlock":false}' };
    const message = { role: 'assistant', tool_calls: [{ id: 'review', type: 'function', function: call }] };
    return { type: 'application/json', body: JSON.stringify({ choices: [{ message, finish_reason: 'tool_calls' }] }) };
  }
  if (text?.format?.schema?.properties?.risk_level) {
    return { type: 'text/event-stream', body: openaiReply(undefined, '{"outcome":"allow"}') };
  }
  if (!stops?.includes('</severity>')) return undefined;
  const content = [{ type: 'text', text: '<severity>0</severity>' }];
  const usage = { input_tokens: 10, output_tokens: 1 };
  const message = { id: 'msg_review', type: 'message', role: 'assistant', content, stop_reason: 'end_turn', usage };
  return { type: 'application/json', body: JSON.stringify(message) };
}

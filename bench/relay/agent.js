// An agent that does as little as it can, so that what is measured is the sidecar.
import { once } from 'node:events';
import { readLines } from './lines.js';

const OPTIONS =
  '[{"optionId":"yes","name":"Yes","kind":"allow_once"},{"optionId":"no","name":"No","kind":"reject_once"}]';
const write = (members) => process.stdout.write(`{"jsonrpc":"2.0",${members}}\n`);
const update = (json) => write(`"method":"session/update","params":{"sessionId":"s0","update":${json}}`);
const toolCall = (n) =>
  `"toolCallId":"call_${n}","name":"mcp__kandev__list","title":"List","kind":"other","rawInput":{"page":${n}}`;
const drained = () => once(process.stdout, 'drain');
let sessions = 0;
let calls = 0;
let onAnswer;

const METHODS = {
  initialize: () => ({
    protocolVersion: 1,
    agentInfo: { name: '@agentclientprotocol/claude-agent-acp', version: '1' },
  }),
  'session/new': () => ({ sessionId: `s${sessions++}` }),
  'session/close': () => ({}),
  _ping: () => ({}),
  'session/prompt': () => ({ stopReason: 'end_turn' }),

  async _stream({ count, size }) {
    const text = JSON.stringify('Some "streamed" text.\n'.repeat(Math.ceil(size / 22)).slice(0, size));
    for (let sent = 0; sent < count; sent++) {
      if (!update(`{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":${text}}}`)) await drained();
    }
    return {};
  },

  async _announce({ count }) {
    for (let sent = 0; sent < count; sent++) {
      if (!update(`{"sessionUpdate":"tool_call",${toolCall(calls++)}}`)) await drained();
    }
    return {};
  },

  /** Sends one tool call `count` chunks, each a diff. */
  async _diffs({ count }) {
    const chunk = `"toolCallId":"call_${calls++}","content":{"type":"diff","changes":[{"operation":"add","path":"/a"}]}`;
    for (let sent = 0; sent < count; sent++) {
      if (!update(`{"sessionUpdate":"tool_call_content_chunk",${chunk}}`)) await drained();
    }
    return {};
  },

  /** Asks to run a command, and ends when that is answered. */
  async _run({ sessionId, command }) {
    const call = JSON.stringify({
      toolCallId: `call_${++calls}`,
      name: 'Bash',
      kind: 'execute',
      rawInput: { command },
    });
    const params = `{"sessionId":"${sessionId}","toolCall":${call},"options":${OPTIONS}}`;
    write(`"id":${calls},"method":"session/request_permission","params":${params}`);
    await new Promise((resolve) => (onAnswer = resolve));
    return {};
  },

  /** Asks `count` times, each after the last was answered. */
  async _ask({ count }) {
    for (let asked = 0; asked < count; asked++) {
      const params = `{"sessionId":"s0","toolCall":{${toolCall(++calls)}},"options":${OPTIONS}}`;
      write(`"id":${calls},"method":"session/request_permission","params":${params}`);
      const { result } = await new Promise((resolve) => (onAnswer = resolve));
      if (result.outcome.optionId !== 'yes') throw new Error('a call was not approved');
    }
    return {};
  },
};

readLines(process.stdin, async (frame) => {
  if (frame.method === undefined) return onAnswer(frame);
  write(`"id":${frame.id},"result":${JSON.stringify(await METHODS[frame.method](frame.params))}`);
});

import { expect } from 'vitest';
import { tryParse } from '../../src/common/json.js';
import { reportStart } from '../hooks/report-start.js';
import { schemaErrors } from './acp-schema.js';
import { CLAUDE, initializeResult, OPTIONS, selected } from './frames.js';
import type { Side } from './side.js';

export interface RigSetup {
  agentName?: string;
  protocol?: number;
  transports?: string[];
  /** Set to false to do the handshake in the test. */
  initialize?: boolean;
  /** Set to false where the test's own frames are invalid, and the broker edits them. */
  checkSchemas?: boolean;
}

/** Plays both the host and the agent around one broker. */
export class Rig {
  readonly protocol: number;
  #count = 0;

  constructor(
    readonly host: Side,
    readonly agent: Side,
    readonly setup: RigSetup,
  ) {
    this.protocol = setup.protocol ?? 1;
  }

  async initialize() {
    const { agentName = CLAUDE, transports = ['http', 'sse'] } = this.setup;
    const call = await this.call('initialize', { protocolVersion: this.protocol });
    return call.respond(initializeResult(this.protocol, agentName, transports));
  }

  /** Sends a request from the host. Gives the params that the agent got, and the means to answer it. */
  async call(method: string, params: object) {
    const id = `host-${++this.#count}`;
    this.host.send({ id, method, params });
    const received = await this.agent.next(method, (frame) => frame.id === id && frame.method);
    const reply = (body: object) => {
      this.agent.send({ id, ...body });
      return this.host.nextResponse(id);
    };
    return {
      params: received.params,
      respond: (result: object) => reportStart(received.params)?.then(() => reply({ result })) ?? reply({ result }),
      fail: () => reply({ error: { code: -32603, message: 'failed' } }),
    };
  }

  /** Opens a session, and gives its id and the `mcpServers` that the agent got. */
  async open(mcpServers: unknown[] = [], { method = 'session/new', ...params }: Record<string, any> = {}) {
    const reopens = method === 'session/load' || method === 'session/resume';
    const id: string = reopens ? params.sessionId : `session-${++this.#count}`;
    const call = await this.call(method, { cwd: '/workspace', mcpServers, ...params });
    await call.respond(reopens ? {} : { sessionId: id });
    return { id, servers: call.params.mcpServers };
  }

  async close(sessionId: string) {
    await (await this.call('session/close', { sessionId })).respond({});
  }

  /** Starts a turn, and gives the prompt that the agent got and the means to end the turn. */
  async prompt(sessionId: string, text = 'go') {
    const call = await this.call('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
    if (this.protocol === 2) await call.respond({ messageId: `message-${++this.#count}` });
    const end = async () => {
      if (this.protocol === 2) this.update(sessionId, { sessionUpdate: 'state_update', state: 'idle' });
      else await call.respond({ stopReason: 'end_turn' });
      await this.settle();
    };
    return { prompt: call.params.prompt, end };
  }

  async cancel(sessionId: string) {
    this.host.send({ method: 'session/cancel', params: { sessionId } });
    await this.settle();
  }

  update(sessionId: string, update: object) {
    this.agent.send({ method: 'session/update', params: { sessionId, update } });
  }

  /** The agent announces a tool call. */
  announce(sessionId: string, toolCall: object) {
    const sessionUpdate = this.protocol === 2 ? 'tool_call_update' : 'tool_call';
    this.update(sessionId, { sessionUpdate, status: 'pending', ...toolCall });
  }

  /** The agent asks for permission. Settles when the broker has dealt with the request. */
  async ask(sessionId: string, fields: object, { id = ++this.#count, options = OPTIONS, ...rest }: any = {}) {
    const toolCall = { toolCallId: `call-${++this.#count}`, ...fields };
    const about = this.protocol === 2 ? { title: 'Allow?', subject: { type: 'tool_call', toolCall } } : { toolCall };
    this.agent.send({ id, method: 'session/request_permission', params: { sessionId, ...about, options, ...rest } });
    await this.settle();
    return id;
  }

  /** What becomes of a request by itself: the option that the agent gets, `cancelled`, or `pending` at the host. */
  async verdict(sessionId: string, fields: object, extra: object = {}) {
    const id = await this.ask(sessionId, fields, extra);
    const shown = this.prompts().some((frame) => frame.id === id);
    return [...this.answers(id), ...(shown ? ['pending'] : [])].join(' and ');
  }

  /** The host answers a prompt. */
  async answer(id: unknown, optionId: string) {
    this.host.send({ id, result: selected(optionId) });
    await this.settle();
  }

  /** The same, after as long as it takes a person to read the prompt. */
  async readAndAnswer(id: unknown, optionId: string) {
    await this.takeTimeToRead();
    await this.answer(id, optionId);
  }

  takeTimeToRead() {
    return new Promise((resolve) => setTimeout(resolve, 1020));
  }

  /** The answers that the agent has got to one request. */
  answers(id: unknown): string[] {
    return this.agent
      .responses(id)
      .map(({ result }) => result?.outcome?.optionId ?? result?.outcome?.outcome ?? 'error');
  }

  /** The permission requests that reached the host. */
  prompts() {
    return this.host.calls('session/request_permission');
  }

  /** The ids of the prompts that were withdrawn at the host. */
  withdrawn() {
    return this.host.calls('$/cancel_request').map((frame) => frame.params.requestId);
  }

  /** Settles when all that either side has sent so far has been routed, and what that caused has arrived. */
  async settle() {
    for (const [from, to] of [
      [this.agent, this.host],
      [this.host, this.agent],
      [this.agent, this.host],
    ]) {
      const mark = ++this.#count;
      from.send({ method: '_test/mark', params: { mark } });
      await to.next('a marker', (frame) => frame.params?.mark === mark);
    }
  }

  /** Every line that the broker made or edited must satisfy the SDK's schema. */
  checkBrokerFrames() {
    if (this.setup.checkSchemas === false) return;
    for (const [side, other] of [
      [this.host, this.agent],
      [this.agent, this.host],
    ]) {
      for (const [index, line] of side.lines.entries()) {
        const frame = side.frames[index];
        if (other.sent.has(line) || frame === undefined) continue;
        const requests = [...other.frames, ...[...side.sent].map((sent) => tryParse(sent) as any)];
        const answered = requests.find((sent) => sent?.method && sent.id === frame.id)?.method;
        const method = frame.method ?? (side === this.agent ? 'session/request_permission' : answered);
        expect(schemaErrors(this.protocol === 2 ? 2 : 1, frame, method), line.slice(0, 500)).toEqual([]);
      }
    }
  }
}

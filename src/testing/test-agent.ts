import { execFile } from 'node:child_process';
import * as acp from '@agentclientprotocol/sdk';
import { arrayAt, stringAt } from '../common/json.js';

/** A tool call for the agent to make. What is left out takes the form of a current Claude adapter's MCP call. */
export interface ScriptedCall extends Partial<Omit<acp.ToolCallUpdate, 'status'>> {
  readonly options?: readonly acp.PermissionOption[];
}

export const DEFAULT_OPTIONS: readonly acp.PermissionOption[] = [
  { optionId: 'allow_always', name: 'Always allow', kind: 'allow_always' },
  { optionId: 'allow', name: 'Allow', kind: 'allow_once' },
  { optionId: 'reject', name: 'Reject', kind: 'reject_once' },
];

/** An ACP agent on the real SDK, with a test in place of the model. */
export class TestAgent {
  /** The `mcpServers` that each session was last opened with. */
  readonly sessions: Map<string, readonly acp.McpServer[]> = new Map();
  readonly connection: acp.AgentConnection;
  #calls = 0;

  constructor(stream: acp.Stream, name: string) {
    const open = async (sessionId: string, params: Partial<acp.NewSessionRequest>): Promise<void> => {
      this.sessions.set(sessionId, params.mcpServers ?? []);
      await runStartHook(params);
    };
    this.connection = acp
      .agent({ name })
      .onRequest('initialize', () => ({
        protocolVersion: acp.PROTOCOL_VERSION,
        agentInfo: { name, version: '0.0.0' },
        agentCapabilities: {
          loadSession: true,
          mcpCapabilities: { http: true, sse: true },
          sessionCapabilities: { resume: {} },
        },
      }))
      .onRequest('session/new', ({ params }) => {
        const sessionId = crypto.randomUUID();
        return open(sessionId, params).then(() => ({ sessionId }));
      })
      .onRequest('session/load', ({ params }) => open(params.sessionId, params))
      .onRequest('session/resume', ({ params }) => open(params.sessionId, params).then(() => ({})))
      .connect(stream);
  }

  /** Announces a call, asks for permission, and reports the call completed or failed. Gives the answer. */
  async callTool(sessionId: string, call: ScriptedCall): Promise<acp.RequestPermissionOutcome> {
    const { client } = this.connection;
    const { options = DEFAULT_OPTIONS, ...fields } = call;
    const toolCall = { toolCallId: `call-${++this.#calls}`, kind: 'other', title: call.name ?? 'Tool', ...fields };
    const update = (fields: object): Promise<void> =>
      client.notify<unknown>('session/update', { sessionId, update: fields });

    await update({ sessionUpdate: 'tool_call', status: 'pending', ...toolCall });
    const request = { sessionId, toolCall, options };
    const { outcome } = await client.request<acp.RequestPermissionResponse>('session/request_permission', request);
    const chosen = options.find(({ optionId }) => outcome.outcome === 'selected' && outcome.optionId === optionId);
    const status = chosen?.kind.startsWith('allow') ? 'completed' : 'failed';
    await update({ sessionUpdate: 'tool_call_update', toolCallId: toolCall.toolCallId, status });
    return outcome;
  }
}

/** As Claude does, by which the broker knows that the session has its hook. The broker's hook is the last one. */
async function runStartHook({ _meta }: Partial<acp.NewSessionRequest>): Promise<void> {
  const group = arrayAt(_meta, 'claudeCode', 'options', 'settings', 'hooks', 'SessionStart').at(-1);
  const command = stringAt(arrayAt(group, 'hooks')[0], 'command');
  if (command === undefined) return;
  await new Promise((resolve) => {
    const { stdin } = execFile('/bin/sh', ['-c', command], resolve);
    stdin!.on('error', resolve).end('{"hook_event_name":"SessionStart"}');
  });
}

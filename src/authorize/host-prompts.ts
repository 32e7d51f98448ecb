import type { ToolCallStatus, ToolCallUpdate, ToolKind } from '@agentclientprotocol/sdk';
import type { AgentView } from '../acp/connected-agent.js';
import type { HostRequests } from '../acp/host-requests.js';
import type { Notices } from '../acp/notices.js';
import { updateFrame } from '../acp/own-messages.js';
import { permissionParams, REQUEST_PERMISSION, textContent } from '../acp/permission.js';
import type { SessionsView } from '../acp/sessions.js';
import { type RequestId, requestFrame } from '../acp/wire/message.js';
import type { SessionOrderedWriter } from '../acp/wire/session-order.js';
import { quoted } from '../common/markdown.js';
import { examinesCalls } from '../policy/policy.js';
import type { Call } from './call.js';
import type { Offer } from './offers.js';
import type { PolicySource } from './policy-source.js';
import { promptText, shortNames } from './prompt-text.js';
import { type Answer, type Answerer, type PendingRequest, toolName } from './request.js';

export interface HostPromptParts {
  readonly agent: AgentView;
  readonly sessions: SessionsView;
  readonly policies: PolicySource;
  readonly toHost: SessionOrderedWriter;
  readonly hostRequests: HostRequests;
  readonly notices: Pick<Notices, 'tell' | 'tellNow'>;
}

const TOOL_KINDS: Readonly<Record<string, ToolKind>> = { shell: 'execute', read: 'read', edit: 'edit', fetch: 'fetch' };
// A host that cancels a session, or hears the agent withdraw a request, closes the agent's prompts itself.
const KNOWN_TO_HOST: readonly Answerer[] = ['session-cancel', 'agent-cancel', 'host-exit'];
const OUTCOMES = { allow: 'allowed', deny: 'rejected', cancelled: 'cancelled' } as const;
const WHERE: Partial<Record<Answerer, string>> = {
  inbox: ' in the inbox',
  rule: ' by a new rule',
  deadline: ' at the deadline',
};
const MAX_QUOTE = 80;

/** Shows a pending request in the host, and takes it away again. */
export class HostPrompts {
  readonly #parts: HostPromptParts;

  constructor(parts: HostPromptParts) {
    this.#parts = parts;
  }

  show(call: Call, request: PendingRequest, hostId: RequestId, offers: readonly Offer[]): void {
    const { agent, sessions, toHost } = this.#parts;
    const { agentPrompt } = call.request;
    const { sessionId, toolCallId, action, rawInput, locations } = request;
    const isBare = !agentPrompt && toolCallId !== undefined && request.diffs.length === 0 && !request.content;
    // A prompt's content replaces what the agent has announced of the call, so that is said again.
    const { diffs, content = [] } = isBare ? sessions.toolCalls.get(sessionId, toolCallId) : request;
    const names = shortNames(offers);
    const options =
      names.size === 0
        ? request.options
        : request.options.map((option) => ({ ...option, name: names.get(option.optionId) ?? option.name }));
    const kind = TOOL_KINDS[action.kind] ?? 'other';
    const isExecute = (agentPrompt?.kind ?? kind) === 'execute';
    const rules = names.size === 0 ? [] : offers[0]!.inWords;
    const { title, lead } = promptText({ ...request, diffs, title: titleOf(call), isExecute, rules });
    if (agentPrompt) {
      const words = this.#hasReason(call, request) ? { title, lead } : {};
      return agentPrompt.show(hostId, { ...words, options: options === agentPrompt.options ? undefined : options });
    }
    const toolCall = {
      toolCallId: toolCallIdOf(request),
      name: action.name,
      title,
      status: 'pending',
      kind,
      rawInput,
      locations,
      content: lead === undefined ? undefined : [textContent(lead), ...diffs, ...content],
    } as ToolCallUpdate & { title: string };
    const params = permissionParams(agent.profile.protocol, sessionId, toolCall, options);
    toHost.writeInOrder(orderKeyOf(call), requestFrame(hostId, REQUEST_PERMISSION, JSON.stringify(params)));
  }

  /** The request has ended, whoever ended it. Call it before the agent hears of that. */
  close(call: Call, request: PendingRequest, hostId: RequestId, answer: Answer): void {
    const { agent, hostRequests, notices, toHost } = this.#parts;
    const { session, sessionId } = call;
    const { agentPrompt, agentId } = call.request;
    const withdraw = !agentPrompt || hostId !== agentId || !KNOWN_TO_HOST.includes(answer.by);
    const tooLate = `your answer came too late, and did not count: ${nameOf(call)} was already ${OUTCOMES[answer.outcome]}${WHERE[answer.by] ?? ''}.`;
    const wasOpen = hostRequests.ended(hostId, withdraw, session && notices.tellNow.bind(notices, session, tooLate));
    const status = this.#statusAfter(request, answer, wasOpen && withdraw);
    if (status === undefined || agent.profile.protocol !== 1) return;
    const update = { sessionUpdate: 'tool_call_update', toolCallId: toolCallIdOf(request), status };
    toHost.writeInOrder(orderKeyOf(call), updateFrame(sessionId, update));
  }

  /** A broker that has no rules has nothing to say about a call, and leaves the agent's request as it is. */
  #hasReason({ action, session }: Call, { decision }: PendingRequest): boolean {
    if (decision.note !== undefined) return true;
    if (action.kind === 'question') return false;
    return decision.cause !== 'default' || examinesCalls(this.#parts.policies.policyFor(session));
  }

  /** Zed ignores `$/cancel_request`, and shows a prompt's buttons until its tool call gets another status. */
  #statusAfter(request: PendingRequest, { outcome }: Answer, isWithdrawn: boolean): ToolCallStatus | undefined {
    const { askedBy, sessionId, toolCallId } = request;
    // The broker made this tool call up, so no agent will end it.
    if (toolCallId === undefined && askedBy === 'broker')
      return outcome === 'allow' ? 'completed' : isWithdrawn ? 'failed' : undefined;
    if (!isWithdrawn || toolCallId === undefined || this.#parts.sessions.toolCalls.hasEnded(sessionId, toolCallId))
      return undefined;
    return outcome === 'allow' ? 'in_progress' : 'failed';
  }
}

export function orderKeyOf({ session, sessionId }: Call): string {
  return session?.id ?? sessionId;
}

function toolCallIdOf({ id, toolCallId }: PendingRequest): string {
  return toolCallId ?? `acp-broker-${id}`;
}

function titleOf({ action, request }: Call): string {
  return request.details?.title ?? toolName(action);
}

function nameOf(call: Call): string {
  const text = call.action.kind === 'shell' ? call.action.command : titleOf(call);
  const start = text.slice(0, MAX_QUOTE).split('\n', 1)[0]!;
  return quoted(start === text ? text : `${start}…`);
}

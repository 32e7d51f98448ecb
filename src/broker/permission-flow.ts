import {
  answerFrame,
  exactInput,
  type PermissionRequest,
  readPermissionRequest,
  repeatedKeyFlaw,
  textContent,
} from '../acp/permission.js';
import { flawOf, mergeFrame, NO_FRAMES, type ToolCall } from '../acp/tool-call.js';
import { END_STATUSES } from '../acp/tool-calls.js';
import { HeldRequest } from '../acp/wire/held-request.js';
import { elementsAt, setMember } from '../acp/wire/json-text.js';
import type { Message, RequestId } from '../acp/wire/message.js';
import { DROP, type Routing } from '../acp/wire/routing.js';
import type { AgentPrompt, PromptChanges } from '../authorize/call.js';
import type { Outcome } from '../authorize/outcome.js';
import { at, isObject, type JsonObject, stringAt } from '../common/json.js';
import type { BrokerParts } from './parts.js';

/** The entry for an agent's permission requests: in to an Action, and out from the outcome to the one answer. */
export class PermissionFlow {
  readonly #parts: BrokerParts;

  constructor(parts: BrokerParts) {
    this.#parts = parts;
  }

  toolCallUpdate(message: Message, sessionId: string, update: JsonObject): void {
    const toolCallId = stringAt(update, 'toolCallId');
    if (toolCallId === undefined) return;
    const claims = this.#parts.agent.dialect.claims(update);
    const flaw = repeatedKeyFlaw(message, 'update');
    const rawInputText = update.rawInput === undefined ? undefined : exactInput(message, ['update']);
    const size = message.text.length;
    this.#parts.sessions.toolCalls.observe({ sessionId, toolCallId, update, claims, flaw, rawInputText, size });
    if (update.rawInput !== undefined) this.#showLateInput(sessionId, toolCallId);
    const session = END_STATUSES.includes(update.status) ? this.#parts.sessions.of(sessionId) : undefined;
    if (session) for (const feature of this.#parts.features) feature.toolCallEnded?.(session, toolCallId);
  }

  request(agentId: RequestId, message: Message): Routing {
    const { agent, sessions, authorizer, toHost, toAgent, fail } = this.#parts;
    const request = readPermissionRequest(message, agent.profile.protocol);
    const { sessionId, options, toolCallId, description } = request;
    const session = sessions.of(sessionId);
    const circumstances = agent.circumstances(session, request.meta);
    const call = this.#wholeCall(request);
    const { flaw, title = request.title, rawInput, rawInputText, diffs, content, locations } = call;
    const identified = sessions.subagents.attribute(sessionId, agent.dialect.identify(call, circumstances));
    const action = flaw === undefined ? identified : { ...identified, caveat: flaw };

    const held = new HeldRequest(toHost, session?.id ?? sessionId, message);
    const agentPrompt: AgentPrompt = {
      options,
      rejection: agent.dialect.rejection(options, circumstances)?.optionId,
      kind: call.kinds.at(-1),
      show: (hostId, changes) =>
        held.decide({ text: this.#edited(message, call, hostId === agentId ? undefined : hostId, changes) }),
    };
    const deliver = (outcome: Outcome): void => {
      if (outcome.verdict !== 'pass' && !outcome.isRelayed) toAgent.send(answerFrame(agentId, outcome.optionId));
      held.decide(DROP);
    };
    const details = { title, description, rawInput, rawInputText, diffs, content, locations };
    // An inbox may be all that shows the prompt, and the session's frames must not wait for a person.
    const onPending = (): void => {
      held.decide(DROP);
      if (toolCallId !== undefined) this.#showLateInput(sessionId, toolCallId);
    };
    authorizer
      .authorize(action, session, {
        entry: 'permission',
        sessionId,
        toolCallId,
        agentId,
        flaw,
        details,
        agentPrompt,
        onPending,
        deliver,
      })
      .catch(fail);
    return held.routing();
  }

  /** OpenCode asks about an MCP call with an empty input, and gives the arguments a moment later. */
  #showLateInput(sessionId: string, toolCallId: string): void {
    const { authorizer, sessions } = this.#parts;
    const { rawInput, rawInputText } = sessions.toolCalls.get(sessionId, toolCallId);
    if (isEmpty(rawInput)) return;
    for (const request of authorizer.pending.list()) {
      const isAboutCall = request.sessionId === sessionId && request.toolCallId === toolCallId;
      if (isAboutCall && isEmpty(request.rawInput)) authorizer.pending.amend(request.id, { rawInput, rawInputText });
    }
  }

  #wholeCall({ sessionId, toolCallId, toolCall = {}, flaw, rawInputText }: PermissionRequest): ToolCall {
    const { agent, sessions } = this.#parts;
    const earlier = toolCallId === undefined ? NO_FRAMES : sessions.toolCalls.get(sessionId, toolCallId);
    const call = mergeFrame(earlier, toolCall, agent.dialect.claims(toolCall), rawInputText);
    return { ...call, flaw: flaw ?? flawOf(call) };
  }

  /** The request's text with these changes, or `undefined` if there are none. All else keeps its bytes. */
  #edited(message: Message, call: ToolCall, newId: RequestId | undefined, changes: PromptChanges): string | undefined {
    const { title, lead, options } = changes;
    let { text } = message;
    if (newId !== undefined) text = setMember(text, ['id'], newId);
    if (title !== undefined && this.#parts.agent.profile.protocol !== 1) {
      text = setMember(text, ['params', 'title'], JSON.stringify(title));
    } else if (title !== undefined && isObject(at(message.params, 'toolCall'))) {
      text = setMember(text, ['params', 'toolCall', 'title'], JSON.stringify(title));
      if (lead !== undefined) text = withLead(text, message, call, lead);
    }
    if (options !== undefined) {
      const written = elementsAt(text, ['params', 'options']);
      const textOf = (option: (typeof options)[number]): string =>
        written.find((each) => {
          const { optionId, kind } = JSON.parse(each) ?? {};
          return optionId === option.optionId && kind === option.kind;
        }) ?? JSON.stringify(option);
      text = setMember(text, ['params', 'options'], `[${options.map(textOf).join(',')}]`);
    }
    return text === message.text ? undefined : text;
  }
}

/** A request's content replaces that of the call's earlier frames, so where it has none, theirs is said again. */
function withLead(text: string, { params }: Message, { diffs, content = [] }: ToolCall, lead: string): string {
  const path = ['params', 'toolCall', 'content'];
  const others = Array.isArray(at(params, 'toolCall', 'content'))
    ? elementsAt(text, path)
    : [...diffs, ...content].map((each) => JSON.stringify(each));
  return setMember(text, path, `[${[JSON.stringify(textContent(lead)), ...others].join(',')}]`);
}

function isEmpty(input: unknown): boolean {
  return input === undefined || (isObject(input) && Object.keys(input).length === 0);
}

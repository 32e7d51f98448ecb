import { answerFrame, type PermissionRequest, readPermissionRequest, repeatedKeyFlaw } from '../acp/permission.js';
import type { Session } from '../acp/session.js';
import { flawOf, mergeFrame, NO_FRAMES, type ToolCall } from '../acp/tool-call.js';
import { setMember } from '../acp/wire/json-text.js';
import { type Message, type RequestId, requestId } from '../acp/wire/message.js';
import { DROP, type Routing } from '../acp/wire/routing.js';
import { approvingOption } from '../authorize/choose-option.js';
import { type Answer, type Ruling, toolName, withNote } from '../authorize/request.js';
import { at, type JsonObject, stringAt } from '../common/json.js';
import type { Action } from '../policy/action.js';
import { ask } from '../policy/decide.js';
import type { Core } from './core.js';
import type { Asked, Question } from './desk.js';

/** Carries each permission request of the agent's from its frame to its one answer. */
export class PermissionFlow {
  readonly #core: Core;
  /** The agent's requests that are pending, by the agent's ids. */
  readonly #waiting: Map<RequestId, Asked> = new Map();
  /** The id of the host's response that is being routed, until it is known to cross as it stands. */
  #withheld: RequestId | undefined;

  constructor(core: Core) {
    this.#core = core;
  }

  toolCallUpdate(message: Message, sessionId: string, update: JsonObject): void {
    const toolCallId = stringAt(update, 'toolCallId');
    if (toolCallId === undefined) return;
    const claims = this.#core.dialect.claims(update);
    const flaw = repeatedKeyFlaw(message, 'update');
    this.#core.toolCalls.observe({ sessionId, toolCallId, update, claims, flaw, size: message.text.length });
  }

  request(id: RequestId, message: Message): Routing | undefined {
    const { agent, desk, dialect, subagents, toAgent } = this.#core;
    const request = readPermissionRequest(message, agent.protocol);
    const { sessionId, options, toolCallId } = request;
    const session = this.#core.sessionOf(sessionId);
    const circumstances = this.#core.circumstances(session, request.meta);
    const call = this.#wholeCall(request);
    const identified = subagents.attribute(sessionId, dialect.identify(call, circumstances));
    const action = call.flaw === undefined ? identified : { ...identified, caveat: call.flaw };
    let decision = this.#rule(action, session, toolCallId, call);

    if (decision.verdict === 'allow') {
      const option = approvingOption(options, decision);
      if (desk.isClosed || session?.cancelling) decision = ask('its turn is being cancelled');
      else if (option === undefined) decision = ask('no option allows it only once');
      else if (!desk.recorder.decision(sessionId, action, decision)) decision = ask('the audit log cannot be written');
      else {
        toAgent.send(answerFrame(id, option.optionId));
        return DROP;
      }
    }
    const rejection = dialect.rejection(options, circumstances)?.optionId;
    if (decision.verdict === 'deny') {
      desk.recorder.decision(sessionId, action, decision);
      toAgent.send(answerFrame(id, session?.cancelling ? undefined : rejection));
      return DROP;
    }
    const { rawInput, diffs } = call;
    const title = withNote(call.title ?? request.title ?? toolName(action), decision);
    const shown = { toolCallId, title, rawInput, diffs };
    const question: Question = { askedBy: 'agent', sessionId, cwd: session?.cwd, action, decision, options, ...shown };
    return this.#leavePending(id, message, question, rejection);
  }

  /** Routes a response of the host's. One that is not to a prompt crosses. */
  response(id: RequestId, message: Message): Routing | undefined {
    this.#withheld = id;
    return this.#core.desk.prompts.take(id, message) && this.#withheld !== undefined ? DROP : undefined;
  }

  /** The agent's `$/cancel_request`. */
  withdrawal(message: Message): Routing | undefined {
    const id = requestId(at(message.params, 'requestId'), message.text, ['params', 'requestId']);
    const { id: pendingId, hostId } = (id === undefined ? undefined : this.#waiting.get(id)) ?? {};
    if (pendingId === undefined) return undefined;
    this.#core.desk.pending.cancel(pendingId, 'agent-cancel');
    return hostId === id ? undefined : DROP;
  }

  #wholeCall({ sessionId, toolCallId, toolCall = {}, flaw }: PermissionRequest): ToolCall {
    const earlier = toolCallId === undefined ? NO_FRAMES : this.#core.toolCalls.get(sessionId, toolCallId);
    const call = mergeFrame(earlier, toolCall, this.#core.dialect.claims(toolCall));
    return { ...call, flaw: flaw ?? flawOf(call) };
  }

  #rule(action: Action, session: Session | undefined, toolCallId: string | undefined, call: ToolCall): Ruling {
    let ruling: Ruling = this.#core.decide(action, session);
    // Not even --approve-all covers it: what is missing or ambiguous could have made it a mode switch.
    if (ruling.verdict !== 'deny' && call.flaw !== undefined) return ask(call.flaw);
    if (session === undefined || session.suspended) return ruling;
    for (const feature of this.#core.features) {
      if (ruling.verdict === 'deny') break;
      ruling = feature.review?.({ session, action, toolCallId, rawInput: call.rawInput }, ruling) ?? ruling;
    }
    return ruling;
  }

  #leavePending(
    id: RequestId,
    message: Message,
    question: Question,
    rejection: string | undefined,
  ): Routing | undefined {
    const { desk, toAgent } = this.#core;
    let asked: Asked = {};
    const deliver = ({ by, optionId }: Answer): void => {
      if (this.#waiting.get(id) === asked) this.#waiting.delete(id);
      if (by === 'host' && this.#withheld === id && asked.hostId === id) this.#withheld = undefined;
      else toAgent.send(answerFrame(id, optionId));
    };
    asked = desk.open(question, this.#core.sessionOf(question.sessionId), { rejection, deliver }, id);
    if (asked.id !== undefined) this.#waiting.set(id, asked);
    if (asked.hostId === undefined) return DROP;

    let text = asked.hostId === id ? undefined : setMember(message.text, ['id'], asked.hostId);
    if (question.decision.note !== undefined) {
      const titlePath = this.#core.agent.protocol === 1 ? ['params', 'toolCall', 'title'] : ['params', 'title'];
      text = setMember(text ?? message.text, titlePath, JSON.stringify(question.title));
    }
    return { text };
  }
}

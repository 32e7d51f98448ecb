import type * as v1 from '@agentclientprotocol/sdk';
import type * as v2 from '@agentclientprotocol/sdk/experimental/v2';
import { arrayAt, at, isObject, type JsonObject, objectAt, stringAt, type Unchecked } from '../common/json.js';
import type { PermissionOption } from '../common/permission-option.js';
import type { ProtocolVersion } from './agent-profile.js';
import { repeatsKey, textAt } from './wire/json-text.js';
import { type Message, type RequestId, resultFrame } from './wire/message.js';

export const REQUEST_PERMISSION = 'session/request_permission';

/** A permission request of either protocol version. */
export interface PermissionRequest {
  readonly sessionId: string;
  readonly options: readonly PermissionOption[];
  readonly meta: unknown;
  /** Version 2 gives the prompt a title of its own. */
  readonly title?: string;
  readonly description?: string;
  readonly toolCallId?: string;
  /** What it says about the tool call. Absent when it asks about something else. */
  readonly toolCall?: JsonObject;
  readonly flaw?: string;
  readonly rawInputText?: string;
}

export function readPermissionRequest(message: Message, protocol: ProtocolVersion): PermissionRequest {
  const params: Unchecked<v1.RequestPermissionRequest & v2.RequestPermissionRequest> = objectAt(message.params);
  const toolCall = protocol === 1 ? params.toolCall : subjectAsToolCall(params.subject);
  return {
    sessionId: stringAt(params.sessionId) ?? '',
    options: arrayAt(params.options).filter(hasId).map(readOption),
    meta: params._meta,
    title: stringAt(params.title),
    description: stringAt(params.description),
    rawInputText: exactInput(message, protocol === 1 ? ['toolCall'] : ['subject', 'toolCall']),
    toolCallId: stringAt(toolCall, 'toolCallId'),
    toolCall: isObject(toolCall) ? toolCall : undefined,
    flaw: repeatedKeyFlaw(message, protocol === 1 ? 'toolCall' : 'subject'),
  };
}

/** The JSON text of the `rawInput` of the tool call at `path` in the params, if a number in it may have been rounded. */
export function exactInput({ text }: Message, path: readonly string[]): string | undefined {
  return /[\d.]{16}|\d[eE][+-]?\d{3}[,}\]\s]/.test(text) ? textAt(text, ['params', ...path, 'rawInput']) : undefined;
}

/** With a key given twice, the agent may mean the value that the broker did not read. */
export function repeatedKeyFlaw(message: Message, member: string): string | undefined {
  if (!repeatsKey(message.text, message.value)) return undefined;
  const repeats = repeatsKey(textAt(message.text, ['params', member]) ?? '', at(message.params, member));
  return repeats ? 'one of its frames repeats a key' : undefined;
}

function subjectAsToolCall(subject: unknown): unknown {
  if (!isObject(subject)) return undefined;
  if (subject.type === 'tool_call') return subject.toolCall;
  if (subject.type !== 'command') return undefined;
  const { type: _type, toolCallId, terminalId: _terminalId, _meta, ...rawInput } = subject;
  return { toolCallId, kind: 'execute', rawInput, _meta };
}

function hasId(option: unknown): option is JsonObject & { optionId: string } {
  return isObject(option) && typeof option.optionId === 'string';
}

function readOption({ optionId, name, kind }: JsonObject & { optionId: string }): PermissionOption {
  return { optionId, name: typeof name === 'string' ? name : optionId, kind: typeof kind === 'string' ? kind : '' };
}

/** What a host's response chose: an option's id, `null` for cancelled, `undefined` for an error or nonsense. */
export function readChoice(response: JsonObject): string | null | undefined {
  if (response.error !== undefined && response.error !== null) return undefined;
  const outcome = at(response, 'result', 'outcome');
  if (at(outcome, 'outcome') === 'cancelled') return null;
  return at(outcome, 'outcome') === 'selected' ? stringAt(outcome, 'optionId') : undefined;
}

/** With no option, the answer is `cancelled`. */
export function answerFrame(id: RequestId, optionId: string | undefined): string {
  const outcome: v1.RequestPermissionOutcome =
    optionId === undefined ? { outcome: 'cancelled' } : { outcome: 'selected', optionId };
  return resultFrame(id, JSON.stringify({ outcome } satisfies v1.RequestPermissionResponse));
}

export function textContent(text: string): v1.ToolCallContent {
  return { type: 'content', content: { type: 'text', text } };
}

/** The params of a permission request of the broker's own. */
export function permissionParams(
  protocol: ProtocolVersion,
  sessionId: string,
  toolCall: v1.ToolCallUpdate & { readonly title: string },
  offered: readonly PermissionOption[],
): v1.RequestPermissionRequest | v2.RequestPermissionRequest {
  const options = offered as v1.PermissionOption[];
  if (protocol === 1) return { sessionId, toolCall, options };
  // Version 2 describes a diff in another way, and the call's input shows the same change.
  const { content: _content, ...rest } = toolCall;
  return { sessionId, title: toolCall.title, subject: { type: 'tool_call', toolCall: rest }, options };
}

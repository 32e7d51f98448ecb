import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import { arrayAt, stringAt, type Unchecked } from '../common/json.js';

/** What one frame asserts about who a tool is. `null` stands for a field of the wrong type. */
export type Claims = Readonly<Record<string, string | null | undefined>>;

/** All that the frames of one `toolCallId` have said so far. */
export interface ToolCall {
  readonly claims: Claims;
  /** Every kind that a frame gave it, the latest last. */
  readonly kinds: readonly string[];
  readonly title?: string;
  readonly rawInput?: unknown;
  /** The JSON text of `rawInput`, where parsing may have rounded a number. */
  readonly rawInputText?: string;
  readonly locations: readonly unknown[];
  readonly diffs: readonly unknown[];
  /** Its other contents, such as text, from before it began to run. */
  readonly content?: readonly unknown[];
  /** Why these frames cannot be relied on to be whole and unambiguous. */
  readonly flaw?: string;
}

/** A tool call as one frame gives it: a `session/update`, or a permission request. */
export type ToolCallFields = Unchecked<ToolCallUpdate & { sessionUpdate: string }>;

export const NO_FRAMES: ToolCall = { claims: {}, kinds: [], locations: [], diffs: [] };

const MALFORMED = '';
// More than the protocol has.
const MAX_KINDS = 16;

/** Lays a frame over the earlier ones. A claim never changes: a second, different one spoils it for good. */
export function mergeFrame(call: ToolCall, frame: ToolCallFields, claims: Claims, rawInputText?: string): ToolCall {
  const merged: Record<string, Claims[string]> = Object.assign({}, call.claims);
  for (const key in claims) {
    const claim = claims[key];
    if (claim !== undefined) merged[key] = merged[key] === undefined || merged[key] === claim ? claim : null;
  }
  const kind = frame.kind === undefined || frame.kind === null ? undefined : (stringAt(frame.kind) ?? MALFORMED);
  const contents = arrayAt(frame.content);
  const diffs = contents.filter(isDiff);
  // What a running call reports is its output, which no prompt is about.
  const isOutput = frame.status === 'in_progress' && frame.sessionUpdate === 'tool_call_update';
  const others = isOutput || diffs.length === contents.length ? undefined : contents.filter((each) => !isDiff(each));
  return {
    claims: merged,
    kinds: kind === undefined ? call.kinds : [...call.kinds.filter((seen) => seen !== kind), kind].slice(-MAX_KINDS),
    title: stringAt(frame.title) ?? call.title,
    rawInput: frame.rawInput ?? call.rawInput,
    rawInputText: frame.rawInput === undefined || frame.rawInput === null ? call.rawInputText : rawInputText,
    content: others ?? call.content,
    locations: Array.isArray(frame.locations) ? frame.locations : call.locations,
    diffs: diffs.length > 0 ? diffs : call.diffs,
    flaw: call.flaw,
  };
}

export function isDiff(content: unknown): boolean {
  return stringAt(content, 'type') === 'diff';
}

/** Reads an optional field that must be a string if it is there. */
export function claim(value: unknown): string | null | undefined {
  return value === undefined || typeof value === 'string' ? value : null;
}

export function isSpoiled(call: ToolCall): boolean {
  return Object.values(call.claims).includes(null);
}

/** Why these frames leave open what the call is, so that it could even be a mode switch. */
export function flawOf(call: ToolCall): string | undefined {
  const { claims, kinds, title, rawInput, flaw } = call;
  if (isSpoiled(call) || kinds.includes(MALFORMED)) return 'its frames disagree about the tool, or are malformed';
  const isBlank = kinds.length === 0 && (title ?? rawInput ?? claims.name ?? claims.toolName) === undefined;
  return flaw ?? (isBlank ? 'no frame says what it is about' : undefined);
}

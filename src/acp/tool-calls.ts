import { BoundedMap } from '../common/bounded-map.js';
import { KeyFilter } from './key-filter.js';
import { type Claims, isDiff, mergeFrame, NO_FRAMES, type ToolCall, type ToolCallFields } from './tool-call.js';

export const MAX_OPEN_CALLS = 2048;
const MAX_OPEN_CHARACTERS = 32 * 1024 * 1024;
const MAX_ENDED_CALLS = 512;
export const END_STATUSES: readonly unknown[] = ['completed', 'failed', 'cancelled'];
const EVICTED: ToolCall = { ...NO_FRAMES, flaw: 'its earlier frames were dropped to bound memory' };

/** A `session/update` about a tool call. */
export interface ToolCallFrame {
  readonly sessionId: string;
  readonly toolCallId: string;
  readonly update: ToolCallFields;
  readonly claims: Claims;
  /** The length of the frame's text. */
  readonly size: number;
  readonly flaw?: string;
  readonly rawInputText?: string;
}

export interface Entry {
  readonly sessionId: string;
  readonly toolCallId: string;
  readonly call: ToolCall;
  readonly size: number;
}

/** Remembers what the agent has said about each tool call, in bounded memory. */
export class ToolCalls {
  readonly #open: Map<string, Entry> = new Map();
  #openSize = 0;
  /** Claims alone, so that a late request still has to agree with them. */
  readonly #ended: BoundedMap<string, Entry> = new BoundedMap(MAX_ENDED_CALLS);
  /** A dropped frame may have held the conflict that forbids an approval, so the drop itself is remembered. */
  readonly #evicted: KeyFilter = new KeyFilter();

  get(sessionId: string, toolCallId: string): ToolCall {
    const key = keyOf(sessionId, toolCallId);
    return (
      this.#open.get(key)?.call ?? this.#ended.get(key)?.call ?? (this.#evicted.mayHave(key) ? EVICTED : NO_FRAMES)
    );
  }

  hasEnded(sessionId: string, toolCallId: string): boolean {
    return this.#ended.has(keyOf(sessionId, toolCallId));
  }

  /** The calls that have begun and not ended in the sessions that match, oldest first. */
  openIn(matches: (sessionId: string) => boolean): Entry[] {
    return [...this.#open.values()].filter((entry) => matches(entry.sessionId));
  }

  observe(frame: ToolCallFrame): void {
    const { sessionId, toolCallId, update } = frame;
    const key = keyOf(sessionId, toolCallId);
    const ends = END_STATUSES.includes(update.status);
    // Some models number their calls afresh in each turn.
    const begins =
      update.sessionUpdate === 'tool_call' || update.status === 'pending' || update.status === 'in_progress';
    if (begins) this.#ended.delete(key);

    let call = mergeFrame(this.get(sessionId, toolCallId), update, frame.claims, frame.rawInputText);
    if (frame.flaw !== undefined) call = { ...call, flaw: frame.flaw };
    if (isDiff(update.content)) {
      // The list grows in place, since copying it for each chunk would take quadratic time.
      if (call.diffs.length === 0) call = { ...call, diffs: [] };
      (call.diffs as unknown[]).push(update.content);
    }

    // A frame replaces what it repeats, and its output is not kept. Only a chunk of content adds to the rest.
    const before = this.#open.get(key)?.size ?? key.length;
    const isKept =
      update.rawInput ||
      update.title ||
      update.locations ||
      (update.content && (call.diffs.length > 0 || call.content));
    const size = isDiff(update.content) ? before + frame.size : Math.max(before, isKept ? frame.size : 0);
    this.#remove(key);
    if (ends || this.#ended.has(key)) {
      const slim = { ...NO_FRAMES, claims: call.claims, kinds: call.kinds, flaw: call.flaw };
      this.#ended.set(key, { sessionId, toolCallId, call: slim, size: 0 });
      return;
    }
    if (this.#open.size >= MAX_OPEN_CALLS || this.#openSize + size > MAX_OPEN_CHARACTERS) this.#makeRoom(size);
    this.#open.set(key, { sessionId, toolCallId, call, size });
    this.#openSize += size;
  }

  forgetSession(sessionId: string): void {
    for (const [key, entry] of this.#open) if (entry.sessionId === sessionId) this.#remove(key);
    for (const [key, entry] of this.#ended) if (entry.sessionId === sessionId) this.#ended.delete(key);
  }

  #makeRoom(size: number): void {
    for (const key of this.#open.keys()) {
      if (this.#open.size <= MAX_OPEN_CALLS * 0.9 && this.#openSize + size <= MAX_OPEN_CHARACTERS) return;
      this.#remove(key);
      this.#evicted.add(key);
    }
  }

  #remove(key: string): void {
    this.#openSize -= this.#open.get(key)?.size ?? 0;
    this.#open.delete(key);
  }
}

function keyOf(sessionId: string, toolCallId: string): string {
  return `${sessionId.length}:${sessionId}${toolCallId}`;
}

// Matches a call at the gate with what the agent's own frames say of it.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { UNKNOWN_ORIGIN } from '../acp/dialects/generic.js';
import { qualifiedName, rewriteName } from '../acp/dialects/qualified-name.js';
import { serverName } from '../acp/mcp-servers.js';
import type { Session } from '../acp/session.js';
import type { SessionsView } from '../acp/sessions.js';
import type { Call } from '../authorize/call.js';
import type { ExpectedCall } from '../authorize/earlier-answers.js';
import { callKey } from '../common/call-key.js';
import type { PendingRequest } from '../authorize/request.js';
import { BoundedMap } from '../common/bounded-map.js';
import { at, type JsonObject } from '../common/json.js';
import type { Action, Origin } from '../policy/action.js';

export interface GateCall {
  readonly server: string;
  readonly tool: string;
  readonly args: JsonObject;
}

/** What the agent's frames show of a call. */
export interface Announcement {
  readonly origin: Origin;
  readonly toolCallId?: string;
}

interface KnownCall extends Announcement {
  readonly key: string;
  origin: Origin;
}

const MAX_DEPTH = 100;
const MAX_REQUESTS = 256;
const FRAMES_MS = 200;
const POLL_MS = 20;

export class AgentCalls {
  readonly #sessions: SessionsView;
  readonly #session: Session;
  readonly #requests: Map<string | undefined, KnownCall> = new BoundedMap(MAX_REQUESTS);

  constructor(sessions: SessionsView, session: Session) {
    this.#sessions = sessions;
    this.#session = session;
  }

  /** Notes a request that was let through to the gate. It may say more of the origin than the call's updates did. */
  requested({ action, request: { details, toolCallId } }: Call): void {
    this.#requests.set(toolCallId, { key: keyOf(action, details?.rawInput), origin: action.origin, toolCallId });
  }

  /**
   * A call has come to the gate. If several announced calls are identical, it could be any of them, so it gets an
   * origin only if they all have the same one.
   */
  arrived(call: GateCall): Announcement {
    const [first, ...others] = this.#matching(call);
    if (first === undefined) return { origin: UNKNOWN_ORIGIN };
    this.#requests.delete(first.toolCallId);
    if (others.length === 0) return first;
    if (others.every(({ origin }) => isDeepStrictEqual(origin, first.origin))) return { origin: first.origin };
    for (const other of others) other.origin = UNKNOWN_ORIGIN;
    return { origin: UNKNOWN_ORIGIN };
  }

  /** The agent's frames and its calls take different ways, so the frames may be a moment behind. */
  async awaitFrames(call: GateCall): Promise<void> {
    for (let waited = 0; waited < FRAMES_MS && this.#matching(call).length === 0; waited += POLL_MS)
      await sleep(POLL_MS);
  }

  /** The call that a person's approval of the agent's request holds for, if that names its tool and its arguments. */
  expectedFor({ action, rawInput, toolCallId }: PendingRequest): ExpectedCall | undefined {
    const args = argumentsOf(action, rawInput);
    if (!action.name?.startsWith('mcp__') || action.kind === 'question' || args === undefined) return undefined;
    if (this.#serversThatFit(action.name) !== 1) return undefined;
    const [key, isAnnounced] = [callKey(action.name, args), this.#isOpen(toolCallId)];
    // An approval whose call is over is void.
    const matches = ({ request }: Call): boolean =>
      request.approvalKeys?.().includes(key) === true && (!isAnnounced || this.#isOpen(toolCallId));
    return { matches, grounds: { cause: 'kept', reason: "the agent's request was approved" } };
  }

  turnEnded(): void {
    this.#requests.clear();
  }

  /** The requests and the announced calls that could be this call, requests first. */
  #matching({ server, tool, args }: GateCall): KnownCall[] {
    const name = rewriteName(qualifiedName(server, tool));
    const announced = this.#sessions
      .openCalls(this.#session)
      .filter(({ action, toolCallId }) => rewriteName(action.name ?? '') === name && !this.#requests.has(toolCallId))
      .map(({ action, call, toolCallId }) => ({
        key: keyOf(action, call.rawInput),
        origin: action.origin,
        toolCallId,
      }));
    const all = [...this.#requests.values(), ...announced];
    const wanted = all.length > 0 ? callKey(name, args) : undefined;
    return all.filter(({ key }) => key === wanted);
  }

  #isOpen(toolCallId: string | undefined): boolean {
    return this.#sessions.openCalls(this.#session).some((open) => open.toolCallId === toolCallId);
  }

  /** How many of the session's servers could have a tool of this qualified name. */
  #serversThatFit(name: string): number {
    const prefixes = this.#session.servers.map((entry) => rewriteName(qualifiedName(serverName(entry) ?? '', '')));
    return prefixes.filter((prefix) => rewriteName(name).startsWith(prefix)).length;
  }
}

/** An approval is kept only if one server alone fits its name. Nothing shows the same of a rewritten tool name. */
export function approvalKeysOf({ server, tool, args }: GateCall): string[] {
  return [server, rewriteName(server)].map((spelling) => callKey(qualifiedName(spelling, tool), args));
}

function keyOf(action: Action, rawInput: unknown): string {
  return callKey(rewriteName(action.name ?? ''), argumentsOf(action, rawInput));
}

/** An agent that names the server and the tool in the call's input has the arguments beside them. */
function argumentsOf(action: Action, rawInput: unknown): unknown {
  const args = action.nameSource === 'mcp_call' ? (at(rawInput, 'arguments') ?? {}) : rawInput;
  return isComparable(args, MAX_DEPTH) ? args : undefined;
}

/** A number past 2^53 was rounded when the frame was parsed, and could stand for another. */
function isComparable(value: unknown, depth: number): boolean {
  if (typeof value === 'number') return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  if (typeof value !== 'object' || value === null) return true;
  return depth > 0 && Object.values(value).every((child) => isComparable(child, depth - 1));
}

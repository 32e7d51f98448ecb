import type { AgentRequestMethod, SessionUpdate } from '@agentclientprotocol/sdk/unstable';
import { reportedMode } from '../acp/mode.js';
import { REQUEST_PERMISSION } from '../acp/permission.js';
import { type Message, type RequestId, requestId, revised } from '../acp/wire/message.js';
import { DROP, type Routed, type Routing } from '../acp/wire/routing.js';
import { ANY_SESSION, type SessionKey } from '../acp/wire/session-order.js';
import { at, isObject, stringAt } from '../common/json.js';
import type { AgentLocation } from '../process/foreign-disk.js';
import { routeClientCall } from './client-flow.js';
import { ElicitationFlow } from './elicitation-flow.js';
import { Handshake } from './handshake.js';
import { HeldApprovals } from './held-approvals.js';
import type { BrokerParts } from './parts.js';
import { PermissionFlow } from './permission-flow.js';
import { SessionFlow, sessionIdOf } from './session-flow.js';
import { TurnFlow } from './turn-flow.js';

/** Of both versions, and the name that one adapter gives to `subagent_update`. */
type UpdateKind = SessionUpdate['sessionUpdate'] | 'tool_call_content_chunk' | 'state_update' | 'subagent_spawned';

const TEXT_UPDATES: readonly unknown[] = ['agent_message_chunk', 'agent_thought_chunk', 'user_message_chunk'];

/** Hands each message that the broker acts on to the flow that it belongs to. All others cross. */
export class Router {
  readonly sessions: SessionFlow;
  readonly #turns: TurnFlow;
  readonly #permissions: PermissionFlow;
  readonly #elicitations: ElicitationFlow;
  readonly #handshake: Handshake;
  readonly #approvals: HeldApprovals;
  readonly #parts: BrokerParts;

  constructor(parts: BrokerParts, agentLocation: AgentLocation) {
    this.#parts = parts;
    this.#handshake = new Handshake(parts, agentLocation);
    this.#permissions = new PermissionFlow(parts);
    this.#elicitations = new ElicitationFlow(parts);
    this.#approvals = new HeldApprovals(parts.toAgent);
    this.#turns = new TurnFlow(parts);
    this.sessions = new SessionFlow(parts);
  }

  fromHost(message: Message): Routed {
    const { id, method } = message;
    if (method === 'initialize' && id !== undefined) return void this.#handshake.begin(id, message.params);
    if (this.#handshake.isRelayOnly) return undefined;
    if (id === undefined)
      return method === 'session/cancel' ? this.#turns.cancel(message) : this.#approvals.route(message);
    switch (method as AgentRequestMethod | undefined) {
      case undefined:
        return this.#response(id, message);
      case 'session/prompt':
        return this.#turns.prompt(id, message);
      case 'session/new':
      case 'session/fork':
      case 'session/load':
      case 'session/resume': {
        // What to put in `mcpServers` depends on the agent's answer, and a host need not wait for it.
        const { pending } = this.#handshake;
        if (pending && this.sessions.editsServers) return pending.then(() => this.fromHost(message));
        return this.sessions.open(id, message, method === 'session/load' || method === 'session/resume', pending);
      }
      case 'session/close':
      case 'session/delete':
      case 'session/archive':
        return this.sessions.close(id, message);
      default:
        return void this.sessions.other(id, message);
    }
  }

  #response(id: RequestId, message: Message): Routed {
    const { hostRequests, authorizer } = this.#parts;
    // An approval that took effect only after its own response may have left one, which is not this response's.
    void authorizer.takeResponseDelay();
    const crosses = hostRequests.take(id, message);
    const delay = authorizer.takeResponseDelay();
    if (delay) return this.#approvals.hold(crosses ? message : undefined, delay);
    return crosses ? undefined : DROP;
  }

  fromAgent(original: Message): Routing | undefined {
    const { toHost, features } = this.#parts;
    let message = original;
    for (const feature of features) message = revised(message, feature.editAgentFrame?.(message));
    // Routing a response uses up the record of its session, and can itself make that session's frames wait.
    const answered = message.method === undefined ? this.#sessionAnswered(message) : undefined;
    const routing = this.#routeFromAgent(message);
    if (routing?.drop) return routing;
    const key = toHost.isHolding ? this.#sessionKeyOf(message, answered) : undefined;
    const text = routing?.text ?? (message === original ? undefined : message.text);
    if (key === undefined || !toHost.mustWait(key, isText(message)))
      return text === undefined ? routing : { ...routing, text };
    toHost.writeInOrder(key, text ?? message.line ?? message.text);
    return { drop: true, after: routing?.after };
  }

  #routeFromAgent(message: Message): Routing | undefined {
    const { id, method } = message;
    if (method === undefined) return id === undefined ? undefined : this.#parts.agentResponses.take(id, message);
    // The agent now waits for the host, whose response must not be held behind a session that waits for the agent.
    if (id !== undefined) this.#handshake.stopWaiting();
    if (this.#handshake.isRelayOnly) return undefined;
    if (method === REQUEST_PERMISSION && id !== undefined) return this.#permissions.request(id, message);
    if (id !== undefined) return this.#otherRequest(id, message);
    if (method === 'session/update') return this.#sessionUpdate(message);
    return method === '$/cancel_request' ? this.#withdrawal(message) : undefined;
  }

  #otherRequest(id: RequestId, message: Message): Routing | undefined {
    const isQuestion = message.method === 'elicitation/create';
    const routing = isQuestion ? this.#elicitations.request(id, message) : routeClientCall(id, message, this.#parts);
    if (routing === undefined) this.#parts.hostRequests.crossed(id);
    return routing;
  }

  #withdrawal({ params, text }: Message): Routing | undefined {
    const id = requestId(at(params, 'requestId'), text, ['params', 'requestId']);
    return id === undefined || (this.#parts.authorizer.withdraw(id) && this.#elicitations.withdraw(id))
      ? undefined
      : DROP;
  }

  #sessionUpdate(message: Message): Routing | undefined {
    const { sessions } = this.#parts;
    const sessionId = stringAt(message.params, 'sessionId');
    const update = at(message.params, 'update');
    if (sessionId === undefined || !isObject(update)) return undefined;
    switch (update.sessionUpdate as UpdateKind) {
      case 'tool_call':
      case 'tool_call_update':
      case 'tool_call_content_chunk':
        return void this.#permissions.toolCallUpdate(message, sessionId, update);
      case 'subagent_update':
      case 'subagent_spawned': {
        const root = sessions.of(sessionId);
        return root && void sessions.subagents.observe(root, sessionId, update);
      }
      case 'state_update':
        return void this.#turns.stateChanged(sessionId, update.state);
      case 'current_mode_update':
      case 'config_option_update':
        return void this.sessions.modeReported(sessionId, reportedMode(update));
      case 'available_commands_update':
        return {
          text: this.#parts.commands.editCommands(sessionId, message, ['params', 'update', 'availableCommands']),
        };
      default:
        return undefined;
    }
  }

  #sessionAnswered({ id }: Message): string | undefined {
    return id === undefined ? undefined : this.#parts.agentResponses.sessionOf(id);
  }

  /** The session whose order a frame keeps. A request or a response that belongs to none waits for nothing. */
  #sessionKeyOf(message: Message, answered: string | undefined): SessionKey {
    const { sessions } = this.#parts;
    const { id, method } = message;
    const sessionId = method === undefined && id !== undefined ? answered : sessionIdOf(message);
    if (sessionId) return sessions.of(sessionId)?.id ?? sessionId;
    // A withdrawal waits only where it could overtake its own request.
    if (method === '$/cancel_request' && !this.#parts.toHost.holdsFrames) return '';
    return id === undefined ? ANY_SESSION : '';
  }
}

function isText({ params }: Message): boolean {
  return TEXT_UPDATES.includes(at(params, 'update', 'sessionUpdate'));
}

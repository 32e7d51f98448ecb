import { reportedMode } from '../acp/mode.js';
import { Session } from '../acp/session.js';
import { errorFrame, INTERNAL_ERROR, type Message, type RequestId } from '../acp/wire/message.js';
import { DROP, type Routed, type Routing } from '../acp/wire/routing.js';
import { messageOf } from '../common/errors.js';
import { isObject, stringAt } from '../common/json.js';
import { hasRestrictions } from '../policy/policy.js';
import type { BrokerParts } from './parts.js';
import { applyTrust, checkDisk, noteLookAlikes, prepareRequest } from './session-setup.js';

const MAX_SESSIONS = 10_000;

/** Follows each session from its opening to its end. */
export class SessionFlow {
  readonly #parts: BrokerParts;

  constructor(parts: BrokerParts) {
    this.#parts = parts;
  }

  /** Whether the servers that a session gets depend on the agent's answer to `initialize`. */
  get editsServers(): boolean {
    const { config, features } = this.#parts;
    return config.inject.length > 0 || config.config !== undefined || features.some((each) => each.prepareSession);
  }

  /** `session/new` and `fork` make a session; `load` and `resume` reopen the one that they name. */
  open(id: RequestId, request: Message, reopens: boolean, handshake: Promise<void> | undefined): Routed {
    if (!isObject(request.params)) return undefined;
    const { sessions, agentResponses, config, policies } = this.#parts;
    const session = new Session(reopens ? sessionIdOf(request) : '', request.params);
    session.source = sessions.byId.get(sessionIdOf(request));
    const earlier = reopens ? session.source : undefined;
    if (earlier) earlier.suspended = true;
    // Of two openings that overlap, the broker cannot tell which one the agent ends up with.
    const rivals = reopens ? [...sessions.opening].filter((other) => other.id === session.id) : [];
    for (const rival of rivals) rival.suspended = session.suspended = true;

    const loading = policies.open?.(session);
    applyTrust(session, earlier, request, this.#parts);
    noteLookAlikes(session, earlier, config);
    sessions.opening.add(session);
    const prepared = Promise.resolve(loading).then(async () => {
      // This also settles the session's presets and folders, before the agent can write a file.
      const policy = policies.policyFor(session);
      // Which hook the session gets depends on who the agent is.
      if (config.enforce === 'all' || hasRestrictions(policy)) await handshake;
      return prepareRequest(session, request, this.#parts);
    });
    return prepared.then(
      (text) => {
        agentResponses.expect(id, session.id, (response) => this.#opened(session, response));
        return { text };
      },
      (error: unknown) => {
        this.#abandon(session);
        return refuse(id, error, this.#parts);
      },
    );
  }

  /** `session/close`, `session/delete` and `session/archive`. */
  close(id: RequestId, request: Message): Routing | undefined {
    const { sessions, agentResponses, authorizer } = this.#parts;
    const session = sessions.byId.get(sessionIdOf(request));
    if (session === undefined) return undefined;
    const wasSuspended = session.suspended;
    session.suspended = true;
    agentResponses.expect(id, session.id, (response) => {
      if (!('result' in response.value)) session.suspended = wasSuspended;
      else if (sessions.byId.get(session.id) === session) this.#end(session);
      return undefined;
    });
    return { after: () => authorizer.cancel('session-end', ({ sessionId }) => sessions.of(sessionId) === session) };
  }

  /** Any other request of the host's. Its response keeps its place in the session's order, and may show a new mode. */
  other(id: RequestId, request: Message): void {
    const sessionId = sessionIdOf(request);
    if (!this.#parts.sessions.byId.has(sessionId)) return;
    const wanted = request.method === 'session/set_mode' ? stringAt(request.params, 'modeId') : undefined;
    this.#parts.agentResponses.expect(id, sessionId, ({ value }) => {
      if ('result' in value) this.modeReported(sessionId, reportedMode(value.result) ?? wanted);
      return undefined;
    });
  }

  modeReported(sessionId: string, mode: string | undefined): void {
    const session = this.#parts.sessions.byId.get(sessionId);
    if (session === undefined || mode === undefined || mode === session.mode) return;
    session.mode = mode;
    for (const feature of this.#parts.features) feature.modeChanged?.(session);
  }

  endAll(): void {
    for (const session of this.#parts.sessions.opening) this.#abandon(session);
    for (const session of this.#parts.sessions.all()) this.#end(session);
  }

  #opened(session: Session, response: Message): Routing | undefined {
    const { sessions, agent, commands, features } = this.#parts;
    const { byId } = sessions;
    const reopens = session.id !== '';
    session.id ||= stringAt(response.value, 'result', 'sessionId') ?? '';
    if (!('result' in response.value) || session.id === '') return void this.#abandon(session);
    if (!sessions.opening.delete(session)) return undefined;

    const displaced = byId.get(session.id) ?? (byId.size >= MAX_SESSIONS ? byId.values().next().value : undefined);
    if (displaced) this.#end(displaced, displaced.id === session.id);
    // A replayed history names calls that are long over.
    if (reopens) sessions.toolCalls.forgetSession(session.id);
    session.shellReturns = agent.dialect.shellReturns === true;
    session.mode = reportedMode(response.value.result);
    checkDisk(session, this.#parts);
    byId.set(session.id, session);

    const text = commands.editCommands(session.id, response, ['result', 'availableCommands']);
    const after = (): void => {
      for (const feature of features) feature.sessionOpened?.(session);
      commands.sessionOpened(session);
      session.source = undefined;
    };
    return { text, after };
  }

  #end(session: Session, isReopened: boolean = false): void {
    const { sessions, authorizer, commands, features } = this.#parts;
    session.suspended = true;
    sessions.byId.delete(session.id);
    sessions.toolCalls.forgetSession(session.id);
    // An agent that reopens a live session may still wait for its own requests, which the host can still answer.
    authorizer.cancel(
      'session-end',
      ({ sessionId, request }) => sessionId === session.id && !(isReopened && request.agentPrompt),
    );
    commands.sessionClosed(session);
    for (const feature of features) feature.sessionClosed?.(session);
  }

  #abandon(session: Session): void {
    session.suspended = true;
    if (this.#parts.sessions.opening.delete(session))
      for (const feature of this.#parts.features) feature.sessionClosed?.(session);
  }
}

export function sessionIdOf(message: Message): string {
  return stringAt(message.params, 'sessionId') ?? '';
}

/** Fails a request of the host's in the agent's place. */
export function refuse(id: RequestId, error: unknown, { log, toHost }: BrokerParts): Routing {
  log.error({ cause: messageOf(error) }, 'refused a request of the host');
  toHost.send(errorFrame(id, INTERNAL_ERROR, messageOf(error)));
  return DROP;
}

import { ownTurnFrames } from '../acp/own-messages.js';
import type { Session } from '../acp/session.js';
import { type Message, type RequestId, revised } from '../acp/wire/message.js';
import { DROP, type Routed, type Routing } from '../acp/wire/routing.js';
import type { BrokerParts } from './parts.js';
import { refuse, sessionIdOf } from './session-flow.js';

/** Follows each turn of a session from its start, through a cancel, to its end. */
export class TurnFlow {
  readonly #parts: BrokerParts;
  readonly #editsPrompts: boolean;

  constructor(parts: BrokerParts) {
    this.#parts = parts;
    this.#editsPrompts = parts.features.some((feature) => feature.editPrompt);
  }

  prompt(id: RequestId, request: Message): Routed {
    const session = this.#parts.sessions.byId.get(sessionIdOf(request));
    if (session === undefined) return undefined;
    if (this.#answer(id, session, request)) return DROP;
    if (!this.#editsPrompts) return void this.#begin(id, session);
    return this.#editPrompt(session, request).then(
      (text) => {
        this.#begin(id, session);
        return { text };
      },
      (error: unknown) => refuse(id, error, this.#parts),
    );
  }

  cancel(notification: Message): Routing {
    const { sessions, authorizer, features } = this.#parts;
    const id = sessionIdOf(notification);
    const session = sessions.byId.get(id);
    if (session && session.turns > 0) session.cancelling = true;
    sessions.subagents.cancel(id);
    const after = (): void => {
      authorizer.cancelSession(id, session);
      if (session) for (const feature of features) feature.turnEnded?.(session);
    };
    return { after };
  }

  /** Version 2's `state_update`. There an agent can also start a turn by itself, with no prompt. */
  stateChanged(sessionId: string, state: unknown): void {
    const session = this.#parts.sessions.byId.get(sessionId);
    if (session === undefined) this.#parts.sessions.subagents.stateChanged(sessionId, state);
    else if (state === 'idle') this.#end(session);
    else session.turns ||= 1;
  }

  /** Says whether a feature answers the prompt in the agent's place. */
  #answer(id: RequestId, session: Session, request: Message): boolean {
    const { agent, features, toHost, fail } = this.#parts;
    for (const feature of features) {
      const reply = feature.answerPrompt?.(session, request);
      if (reply === undefined) continue;
      const frames = reply.then((text) => ownTurnFrames(agent, id, request, text));
      frames.then((all) => all.forEach((frame) => toHost.writeInOrder(session.id, frame))).catch(fail);
      return true;
    }
    return false;
  }

  #begin(id: RequestId, session: Session): void {
    session.turns++;
    session.cancelling = false;
    this.#parts.notices.turnBegan(session);
    this.#parts.agentResponses.expect(id, session.id, (response) => {
      // In version 2 a result only acknowledges the prompt, and the turn runs until the agent is idle.
      const acknowledged = this.#parts.agent.profile.protocol === 2 && 'result' in response.value;
      if (!acknowledged && --session.turns <= 0) this.#end(session);
      return undefined;
    });
  }

  #end(session: Session): void {
    session.turns = 0;
    session.cancelling = false;
    this.#parts.authorizer.turnEnded(session);
    for (const feature of this.#parts.features) feature.turnEnded?.(session);
  }

  async #editPrompt(session: Session, request: Message): Promise<string | undefined> {
    let edited = request;
    for (const feature of this.#parts.features) edited = revised(edited, await feature.editPrompt?.(session, edited));
    return edited === request ? undefined : edited.text;
  }
}

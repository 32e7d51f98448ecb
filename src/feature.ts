import type { Session } from './acp/session.js';
import type { Message } from './acp/wire/message.js';
import type { Ruling } from './authorize/request.js';
import type { Action } from './policy/action.js';
import type { Core } from './broker/core.js';

/** A request of the agent's, on its way to a decision. */
export interface AgentRequest {
  readonly session: Session;
  readonly action: Action;
  readonly toolCallId?: string;
  readonly rawInput?: unknown;
}

/**
 * A part of the broker that an option switches on. It is loaded only then, and is told of each session's life.
 * A hook that returns a promise holds back the frames behind its own, so it must settle soon.
 */
export interface Feature {
  /** Before the agent hears of the session. May replace `session.servers`. A throw fails the host's request. */
  prepareSession?(session: Session): void | Promise<void>;
  /** After the agent's answer has crossed. `session.id` is now known. */
  sessionOpened?(session: Session): void;
  /** Once for every prepared session: it was closed, was replaced by a load or resume, or never opened. */
  sessionClosed?(session: Session): void;
  /** At a turn's end, and at `session/cancel`. */
  turnEnded?(session: Session): void;
  /** Gives the JSON text to send in place of a `session/prompt`. A throw fails the host's request. */
  editPrompt?(session: Session, prompt: Message): string | undefined | Promise<string | undefined>;
  /**
   * Gives the JSON text to send in place of a frame that lists the agent's commands at `path`. A list may come before
   * the answer to `session/new`, and then has no session yet.
   */
  editCommands?(sessionId: string, frame: Message, path: readonly string[]): string | undefined;
  /** May change the ruling on an agent's request. It is not asked about a `deny`. */
  review?(request: AgentRequest, ruling: Ruling): Ruling;
  /** After every session was closed. Settles when nothing that it started is left. */
  close?(): void | Promise<void>;
}

/** Starts a feature for one broker. */
export type FeatureFactory = (core: Core) => Feature | Promise<Feature>;

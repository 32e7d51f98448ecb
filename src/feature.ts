// The contract between the broker and the features that options switch on.
import type { CommandList } from './acp/command-list.js';
import type { AgentView } from './acp/connected-agent.js';
import type { Notices } from './acp/notices.js';
import type { Session } from './acp/session.js';
import type { SessionsView } from './acp/sessions.js';
import type { Message } from './acp/wire/message.js';
import type { SessionOrderedWriter } from './acp/wire/session-order.js';
import type { Authorizer } from './authorize/authorizer.js';
import type { Log } from './common/log.js';
import type { Config } from './config/config.js';

/** What a feature may use. None of it can be replaced. */
export interface FeatureContext {
  readonly config: Config;
  readonly log: Log;
  readonly agent: AgentView;
  readonly sessions: SessionsView;
  readonly authorizer: Pick<
    Authorizer,
    | 'authorize'
    | 'addReview'
    | 'expectApproved'
    | 'checkpointWith'
    | 'addOffers'
    | 'onRecord'
    | 'policyFor'
    | 'provesRead'
    | 'changesOf'
    | 'pending'
    | 'isClosed'
  >;
  readonly toHost: Pick<SessionOrderedWriter, 'writeInOrder' | 'reserve'>;
  /** The slash commands that the host is shown. */
  readonly commands: CommandList;
  readonly notices: Pick<Notices, 'tell'>;
  /** Sends the agent a request of the broker's own, and gives its result. The host sees neither. */
  readonly askAgent: (method: string, params: unknown) => Promise<unknown>;
  /** Tells the agent to stop the session's turn. */
  readonly cancelTurn: (session: Session) => void;
}

/**
 * A part of the broker that an option switches on. It is loaded only then, and is told of each session's life.
 * A method that returns a promise holds back the host's later frames, so it must settle soon.
 */
export interface Feature {
  /** The agent has answered `initialize`. A throw fails that request and stops the broker. */
  agentMet?(): void;
  /** Before the agent hears of the session. May replace `session.servers`. A throw fails the host's request. */
  prepareSession?(session: Session): void | Promise<void>;
  /** After every feature has prepared. Gives the JSON text to send in place of the request that opens the session. */
  editSession?(session: Session, request: Message): string | undefined | Promise<string | undefined>;
  /** After the agent's answer has crossed. `session.id` is now known. */
  sessionOpened?(session: Session): void;
  /** `session.mode` has changed since the session opened. */
  modeChanged?(session: Session): void;
  /** Once for every prepared session: it was closed, was replaced by a load or resume, or never opened. */
  sessionClosed?(session: Session): void;
  /** The agent reports that a tool call has completed or failed. */
  toolCallEnded?(session: Session, toolCallId: string): void;
  /** At a turn's end, and at `session/cancel`. */
  turnEnded?(session: Session): void;
  /** Gives the reply to a prompt that is a command of the feature's own. The agent never gets that prompt. */
  answerPrompt?(session: Session, prompt: Message): Promise<string> | undefined;
  /** Gives the JSON text to send in place of a `session/prompt`. A throw fails the host's request. */
  editPrompt?(session: Session, prompt: Message): string | undefined | Promise<string | undefined>;
  /** Gives the JSON text that the broker and the host read in place of a frame of the agent's. Streamed text is skipped. */
  editAgentFrame?(frame: Message): string | undefined;
  /** After every request was answered and every session closed. Settles when nothing that it started is left. */
  close?(): void | Promise<void>;
}

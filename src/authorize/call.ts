import type { Session } from '../acp/session.js';
import type { RequestId } from '../acp/wire/message.js';
import type { PermissionOption } from '../common/permission-option.js';
import type { Action } from '../policy/action.js';
import type { Outcome } from './outcome.js';
import type { CallDetails, ReviewCause, Ruling } from './request.js';

/**
 * The way by which a call came: an agent's pre-tool `hook`, its `permission` request, an `fs/*`, `terminal/create` or
 * `mcp/message` request to the `client`, the MCP `gate`, a `command` that a person typed, or a `dry` run.
 */
export type Entry = 'hook' | 'permission' | 'client' | 'gate' | 'command' | 'dry';

/** What an entry says about a call besides its action. */
export interface Request {
  readonly entry: Entry;
  /** This hook runs after the agent's own permission request, and not before it. */
  readonly afterPermission?: boolean;
  /** The id that the agent used, which may be a subagent's. By default, the session's own. */
  readonly sessionId?: string;
  readonly toolCallId?: string;
  /** What a person is shown. The title is by default the name of the tool. */
  readonly details?: Partial<CallDetails>;
  /** Why the call's frames cannot be relied on. It can then be denied, but only a person approves it. */
  readonly flaw?: string;
  /** The JSON-RPC id under which the agent waits for the outcome, and by which it can withdraw the call. */
  readonly agentId?: RequestId;
  /** Aborts when the caller has gone. */
  readonly signal?: AbortSignal;

  /** Only deny and ask rules count. A call that meets none gets the outcome `pass`. */
  readonly restrictionsOnly?: boolean;
  /** Proven reads are approved, as they are under `--allow-reads`. */
  readonly allowReads?: boolean;
  /** The tool only keeps the agent's own books, as a to-do list does, and changes no file. */
  readonly isBookkeeping?: boolean;
  /** Other readings of the same call, which the walls and the deny and ask rules also hold for. */
  readonly aliases?: readonly Action[] | undefined;
  /** At the gate: the keys under which a person's approval of the agent's own request holds for this call. */
  readonly approvalKeys?: () => readonly string[];
  /** The entry's own review. It comes before those of the features. */
  readonly review?: Review;

  /** The agent's own permission request. Without one, the broker writes the prompt. */
  readonly agentPrompt?: AgentPrompt;
  /** Keeps the prompt open when the caller gives up, so that an identical retry gets the answer. */
  readonly retries?: Retries;
  /** Called once the call has been put to a person. The answer may have come already. */
  readonly onPending?: () => void;
  /** Gets the outcome the moment that it is known, for an entry whose answer has to keep its place among frames. */
  readonly deliver?: (outcome: Outcome) => void;
}

export interface AgentPrompt {
  readonly options: readonly PermissionOption[];
  /** The option that refuses the call and lets the turn go on. */
  readonly rejection: string | undefined;
  /** The tool call's ACP `kind`, by which a host lays the prompt out. */
  readonly kind: string | undefined;
  /** Puts the request to the host under this id. */
  show(hostId: RequestId, changes: PromptChanges): void;
}

/** Where a prompt differs from the agent's request. */
export interface PromptChanges {
  readonly title?: string;
  /** Markdown that goes before the call's content. */
  readonly lead?: string;
  readonly options?: readonly PermissionOption[];
}

export interface Retries {
  /** The same for identical calls. */
  readonly key: () => string;
  /** Whether an approval holds for later calls too, as consent to a skill does, and so for all that wait. */
  readonly isLasting?: (ruling: Ruling) => boolean;
}

/** One call on its way to an outcome. `session` is absent if the broker never saw it opened. */
export interface Call {
  readonly action: Action;
  readonly session: Session | undefined;
  readonly sessionId: string;
  readonly request: Request;
}

export interface Grounds {
  readonly cause: ReviewCause | 'confined';
  /** Goes into logs, so it never quotes the call's arguments. */
  readonly reason: string;
}

/** What a review makes of a call. */
export type Opinion =
  | { readonly effect: 'deny'; readonly grounds: Grounds }
  /**
   * A person must answer, and is shown `note`. Without `grounds`, the ruling's own reason stays. `offer` has rules that
   * the feature itself honours, for the person to have remembered.
   */
  | { readonly effect: 'ask'; readonly grounds?: Grounds; readonly note?: string; readonly offer?: readonly string[] }
  /** The feature vouches for a call that nothing approves. This lifts no ask rule, question or other review's `ask`. */
  | { readonly effect: 'vouch'; readonly grounds: Grounds }
  /** A person has answered for this very call, or will before it runs. Nobody is asked here, whatever asks. */
  | { readonly effect: 'answered-elsewhere'; readonly grounds: Grounds };

export interface Reviewed extends Call {
  readonly session: Session;
  /** The ruling so far. It is never a denial. */
  readonly ruling: Ruling;
  /** A deny or ask rule applies or may apply, or an earlier review asks. */
  readonly isRestricted: boolean;
}

/** Looks at each call in a live session after the policy has. It must be quick: it runs on the relay's thread. */
export type Review = (call: Reviewed) => Opinion | undefined;

import type { AgentView } from '../../acp/connected-agent.js';
import type { Session } from '../../acp/session.js';
import type { Message } from '../../acp/wire/message.js';
import type { JsonObject } from '../../common/json.js';
import type { Action } from '../../policy/action.js';
import type { Reply } from '../channel/listener.js';

export type Environment = Readonly<Record<string, string | undefined>>;

/** A tool call that a hook has stopped, in terms that belong to no agent. */
export interface HookedCall {
  readonly action: Action;
  /** What a command is for the broker's sandbox, where some of its input has no effect there. */
  readonly inSandbox?: Action;
  /** What else the call may do, which the walls and the deny and ask rules also hold for. */
  readonly aliases: readonly Action[];
  readonly toolCallId: string | undefined;
  /** The agent's own permission request, if it makes one, has already been answered. */
  readonly afterPermission?: boolean;
  /** The folder that the agent is in, if the hook says. */
  readonly cwd?: string | undefined;
  /** The tool's own input. */
  readonly input: JsonObject;
  /** The agent is in its plan mode. */
  readonly planning: boolean;
  /** It only keeps the agent's own books, as a to-do list does. */
  readonly isBookkeeping: boolean;
}

export type Verdict =
  /** The call takes the agent's usual course, with this input if one is given. */
  | { readonly kind: 'pass'; readonly input?: JsonObject; readonly skipPrompt?: boolean | undefined }
  | { readonly kind: 'block'; readonly message: string };

export interface EnvironmentSetup {
  readonly port: number;
  /** What the agent would get without the hook. */
  readonly env: Environment;
  /** The agent's command, if the broker starts it. An embedder does that itself. */
  readonly command?: readonly string[] | undefined;
  /** Whether the policy lets every web search pass. If not, one that no hook sees has to be turned off. */
  readonly searchesWeb: boolean;
  /** The broker takes checkpoints, and may have to tell the model what a call deleted. */
  readonly takesCheckpoints: boolean;
  /** The words that start each replaced command, if commands are to be confined. */
  readonly confinedBy?: string | undefined;
}

export interface SessionSetup {
  /** The hook's shell command. */
  readonly command: string;
  readonly cwd: string;
  readonly agent: AgentView;
  /** The broker may have something to tell the model after a call: that no person refused it, or what it deleted. */
  readonly speaksAfterCalls: boolean;
  /** Whether an allow rule is just this tool's name. */
  readonly allows: (tool: string) => boolean;
}

/** How one agent is made to run a hook before each tool call, and what it and that hook say to each other. */
export interface AgentHook {
  /** For an agent that takes the hook from its environment: the variables to set. */
  environment?(setup: EnvironmentSetup): Record<string, string>;
  /** The words to add to a command, if it starts this agent and the hook needs any. */
  arguments?(command: readonly string[]): string[];
  /** For an agent that takes the hook with each session: the text to send in place of the host's request. */
  editSession?(request: Message, setup: SessionSetup): string;
  /** Why the agent will not run the hook, as far as its environment and this machine show. */
  obstacle?(agent: AgentView): string | undefined;
  /** Asks the agent itself whether it will run the hook. Gives the reason if it will not. */
  confirm?(ask: AskAgent, port: number, cwd: string): Promise<string | undefined>;
  /** Whether a session that is still live keeps its old settings when the host loads it again. */
  keepsSettings?(agent: AgentView): boolean;
  /** Its hook reports that a session starts: before the agent has opened it, or only before its first tool call. */
  readonly reportsBefore: 'opening' | 'first-call';
  /** Its hook starts once for each folder, and not for each session. */
  readonly startsPerFolder?: true;
  /** Its hook takes guarded files out of the result of a search. */
  readonly filtersSearches?: true;
  /** The input of a search, changed so that it leaves out what these globs match. If that cannot be done, advice for the model. */
  excludeFromSearch?(input: JsonObject, globs: readonly string[]): JsonObject | string;
  /**
   * `PreToolUse` comes after the agent's own request, so restrictions are also held at `PermissionRequest`.
   * Only there can a command be replaced.
   */
  readonly runsAfterRequest?: true;
  /** Whether the agent's turn would end if its own request about this call were refused. */
  refusalEndsTurn?(call: HookedCall, session: Session): boolean;
  /** The kinds of call that do not pass the hook. */
  readonly unseen: readonly string[];
  /** For an agent whose own ask rules do not apply to a replaced command: whether one of them could match. */
  mayAskAbout?(command: string, session: Session, agent: AgentView): boolean;
  /** The ACP session that a request is about, where that is not its `session_id`. */
  sessionIdOf?(input: JsonObject): string | undefined;
  read(input: JsonObject, session: Session, agent: AgentView): HookedCall;
  reply(verdict: Verdict): Reply;
}

export type AskAgent = (method: string, params: JsonObject) => Promise<unknown>;

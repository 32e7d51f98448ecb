import { randomBytes } from 'node:crypto';
import type { Session } from '../acp/session.js';
import type { Message } from '../acp/wire/message.js';
import { messageOf } from '../common/errors.js';
import { type JsonObject, stringAt } from '../common/json.js';
import { within } from '../common/within.js';
import { approvesChanges } from '../config/checkpoints.js';
import type { Config } from '../config/config.js';
import type { FeatureContext } from '../feature.js';
import { realOrUndefined } from '../workspace/worktree-records.js';
import type { AgentHook, AskAgent } from './agents/agent-hook.js';
import { hookOf, obstacleOf } from './agents/index.js';
import { hookCommand } from './channel/command.js';
import { portHandedOut, portIn, processPort } from './channel/port.js';
import { Confirmations } from './confirmation.js';
import { rejectsUnanswered } from './rejection-notes.js';

const CONFIRM_MS = 20_000;
const NOT_IN_ENVIRONMENT =
  'the agent was started without the hook, which it takes only from its environment. Restart it; an embedder passes it agentEnvironment()';
const NOT_IN_SESSION = 'the session was opened without the hook. Open a new one';
const UNCONFIRMED = 'the agent does not confirm its hook before the first turn (Codex can do so only on ACP version 1)';

/** Puts the hook into each session, and knows whether it is in force there. */
export class HookInstallation {
  /** The port that the agent's environment names, if the hook was put there. */
  readonly environmentPort: number | undefined;
  readonly #confirmations: Confirmations = new Confirmations((session) => this.#keyOf(session));
  readonly #context: FeatureContext;
  readonly #obstacles: WeakMap<Session, string> = new WeakMap();
  /** A hook that comes with a session names it by a tag, since Claude's own id for a session can change. */
  readonly #tags: WeakMap<Session, string> = new WeakMap();
  readonly #byTag: Map<string, Session> = new Map();

  constructor(context: FeatureContext) {
    this.#context = context;
    this.environmentPort = context.agent.env ? portIn(context.agent.env) : portHandedOut();
  }

  get port(): number {
    return this.environmentPort ?? processPort();
  }

  get hook(): AgentHook | undefined {
    return hookOf(this.#context.agent.dialect);
  }

  /** Why calls do not pass the hook in this session or, without one, in any. */
  whyNotInForce(session?: Session): string | undefined {
    const { hook } = this;
    const obstacle = obstacleOf(this.#context.agent);
    if (obstacle !== undefined) return obstacle;
    if (hook?.environment && this.environmentPort === undefined) return NOT_IN_ENVIRONMENT;
    if (session === undefined) return undefined;
    const notAdded = hook?.editSession && !this.#tags.has(session) ? NOT_IN_SESSION : undefined;
    return this.#obstacles.get(session) ?? notAdded ?? this.#confirmations.whyOverdue(session);
  }

  /** Gives the request with the hook in it, unless something stands in the way. */
  addTo(session: Session, request: Message): string | undefined {
    const { agent, authorizer, config } = this.#context;
    const earlier = session.source?.id === session.id ? session.source : undefined;
    // The same tag leaves the settings as they were, so the agent need not start the session afresh.
    const kept = earlier && this.#tags.get(earlier);
    if (earlier && kept === undefined && this.hook?.keepsSettings?.(agent)) return undefined;
    const tag = kept ?? randomBytes(16).toString('hex');
    try {
      const command = hookCommand(this.port, tag);
      const policy = authorizer.policyFor(session);
      const speaksAfterCalls = rejectsUnanswered(config) || approvesChanges(config, policy);
      const allows = (tool: string): boolean =>
        policy.rules.some((rule) => rule.verdict === 'allow' && rule.text.trim() === tool);
      const text = this.hook?.editSession?.(request, { command, cwd: session.cwd, agent, speaksAfterCalls, allows });
      this.#tags.set(session, tag);
      return text;
    } catch (error) {
      return void this.#obstacles.set(session, messageOf(error));
    }
  }

  /** A session that is loaded again keeps its hook, which an agent that ignores the new settings goes on running. */
  hadHook({ source, id }: Session): boolean {
    return source?.id === id && this.#tags.has(source);
  }

  /** Asks the agent whether it will run the hook, if it is one that can tell. If it cannot now, its first turn shows. */
  async confirm(session: Session): Promise<void> {
    if (this.hook?.confirm === undefined) return;
    const obstacle = await confirmedObstacle(this.hook, this.#context.askAgent, this.environmentPort, session.cwd);
    if (obstacle === undefined) this.#confirmations.confirm(session);
    else if (obstacle !== UNCONFIRMED || insistsOnHook(this.#context.config)) this.#obstacles.set(session, obstacle);
  }

  /** The agent begins a tool call. Says whether that is the first sign that the hook is missing. */
  callBegan(session: Session): boolean {
    return this.#confirmations.reached(session, 'first-call', this.hook);
  }

  opened(session: Session): void {
    const tag = this.#tags.get(session);
    if (tag !== undefined) this.#byTag.set(tag, session);
    this.#confirmations.reached(session, 'opening', this.hook);
  }

  closed(session: Session): void {
    const tag = this.#tags.get(session) ?? '';
    if (this.#byTag.get(tag) === session) this.#byTag.delete(tag);
  }

  /** Takes in a hook's request. Gives the session that it is about, if that is one of this broker's. */
  heard(tag: string, input: JsonObject): Session | undefined {
    const { hook } = this;
    const id = hook?.sessionIdOf?.(input) ?? stringAt(input, 'session_id') ?? '';
    if (input.hook_event_name === 'SessionStart') return void this.#confirmations.reported(reportKey(hook, tag, input));
    const session = tag === '' ? hook?.environment && this.#context.sessions.of(id) : this.#byTag.get(tag);
    if (session) this.#confirmations.confirm(session);
    return session;
  }

  #keyOf(session: Session): string {
    return reportKey(this.hook, this.#tags.get(session) ?? '', { session_id: session.id, cwd: session.cwd });
  }
}

function reportKey(hook: AgentHook | undefined, tag: string, input: JsonObject): string {
  if (hook?.editSession) return tag;
  const name = stringAt(input, hook?.startsPerFolder ? 'cwd' : 'session_id') ?? '';
  return hook?.startsPerFolder ? (realOrUndefined(name) ?? name) : name;
}

/** Whether the options refuse a session that has no hook. */
export function insistsOnHook({ enforce, confine }: Config): boolean {
  return enforce === 'all' || confine === true;
}

/** Why the agent itself says that it will not run the hook. One that ought to know and does not answer counts too. */
export async function confirmedObstacle(
  hook: AgentHook | undefined,
  ask: AskAgent,
  port: number | undefined,
  cwd: string,
): Promise<string | undefined> {
  if (hook?.confirm === undefined || port === undefined) return undefined;
  let obstacle: string | undefined = UNCONFIRMED;
  await within(
    CONFIRM_MS,
    hook.confirm(ask, port, cwd).then((answer) => (obstacle = answer)),
  );
  return obstacle;
}

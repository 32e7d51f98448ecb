// `--enforce`: the agent runs a hook before each tool call, so the policy holds whether or not the agent asks.
import { REQUEST_PERMISSION } from '../acp/permission.js';
import type { Session } from '../acp/session.js';
import type { Message } from '../acp/wire/message.js';
import { UsageError } from '../common/errors.js';
import { arrayAt, at, type JsonObject, stringAt } from '../common/json.js';
import type { Feature, FeatureContext } from '../feature.js';
import { hookOutput, PASS } from './agents/pre-tool-use.js';
import { bindProcessPort, type Receiver, receiveOn, type Reply } from './channel/listener.js';
import { needsHook } from './environment.js';
import { hooksOf } from './index.js';
import { type HookInstallation, insistsOnHook } from './installation.js';
import { HookedCalls } from './hooked-calls.js';
import { RejectionNotes } from './rejection-notes.js';
import { Warnings } from './warnings.js';

export async function start(context: FeatureContext): Promise<Feature> {
  const feature = new Enforcement(context);
  await feature.start();
  return feature;
}

class Enforcement implements Feature {
  readonly #context: FeatureContext;
  readonly #installation: HookInstallation;
  readonly #calls: HookedCalls;
  readonly #warnings: Warnings;
  readonly #rejections: RejectionNotes;
  #listening: Promise<() => void> | undefined;

  constructor(context: FeatureContext) {
    const hooks = hooksOf(context);
    this.#context = context;
    this.#installation = hooks.installation;
    this.#calls = new HookedCalls(context, hooks);
    this.#rejections = new RejectionNotes(context);
    this.#warnings = new Warnings(context, hooks.installation);
  }

  async start(): Promise<void> {
    if (this.#installation.environmentPort !== undefined) await this.#listen();
  }

  agentMet(): void {
    this.#check(undefined);
  }

  editSession(session: Session, request: Message): Promise<string | undefined> | undefined {
    const { config, authorizer } = this.#context;
    const isNeeded = needsHook(config, authorizer.policyFor(session)) || this.#installation.hadHook(session);
    return isNeeded && this.#installation.whyNotInForce() === undefined ? this.#install(session, request) : undefined;
  }

  sessionOpened(session: Session): void {
    this.#installation.opened(session);
    this.#warnings.check(session);
  }

  modeChanged(session: Session): void {
    this.#warnings.check(session);
  }

  /** Restrictions may have come since the session was opened. */
  editPrompt(session: Session): undefined {
    this.#check(session);
  }

  /** An agent whose hook reports only in the first turn shows here that it has none. */
  editAgentFrame({ method, params }: Message): undefined {
    if (this.#installation.hook?.reportsBefore !== 'first-call') return;
    const isCall = method === REQUEST_PERMISSION || at(params, 'update', 'toolCallId') !== undefined;
    const { config, sessions, notices, cancelTurn } = this.#context;
    const session = isCall ? sessions.of(stringAt(params, 'sessionId') ?? '') : undefined;
    if (!session?.turns || !this.#installation.callBegan(session)) return;
    const cause = this.#installation.whyNotInForce(session);
    if (insistsOnHook(config)) {
      cancelTurn(session);
      notices.tell(session, `the turn was stopped, and its first call may have run unchecked: ${cause}.`);
    } else {
      this.#warnings.check(session);
      hooksOf(this.#context).onMissing?.(session);
    }
  }

  sessionClosed(session: Session): void {
    this.#installation.closed(session);
  }

  async close(): Promise<void> {
    (await this.#listening)?.();
  }

  async #install(session: Session, request: Message): Promise<string | undefined> {
    const { config } = this.#context;
    await this.#listen();
    const text = this.#installation.addTo(session, request);
    const confirmed = this.#installation.confirm(session);
    // Where no more than a warning depends on the agent's answer, the session does not wait for it.
    if (config.enforce === 'all' || config.confine) await confirmed;
    else void confirmed.then(() => session.id !== '' && this.#warnings.check(session));
    this.#refuseIfUnenforced(session);
    return text;
  }

  #check(session: Session | undefined): void {
    this.#refuseIfUnenforced(session);
    this.#warnings.check(session);
  }

  #refuseIfUnenforced(session: Session | undefined): void {
    const cause = this.#context.config.enforce === 'all' ? this.#installation.whyNotInForce(session) : undefined;
    if (cause !== undefined) throw new UsageError(`--enforce all cannot hold: ${cause}`);
  }

  async #listen(): Promise<void> {
    if (this.#installation.environmentPort === undefined) await bindProcessPort();
    await (this.#listening ??= receiveOn(this.#installation.port, this.#receive));
  }

  readonly #receive: Receiver = (tag, input) => {
    const session = this.#installation.heard(tag, input);
    return session && ((signal) => this.#answer(input, session, signal));
  };

  async #answer(input: JsonObject, session: Session, signal: AbortSignal): Promise<Reply> {
    const hook = this.#installation.hook!;
    const asked = { call: hook.read(input, session, this.#context.agent), session, signal };
    switch (input.hook_event_name) {
      case 'PermissionRequest': {
        const endsTurn = hook.refusalEndsTurn?.(asked.call, session) === true;
        return hook.reply(endsTurn ? await this.#calls.beforePrompt(asked) : { kind: 'pass' });
      }
      case 'PostToolBatch':
      case 'PostToolUse': {
        const ids = [input, ...arrayAt(input, 'tool_calls')].flatMap((call) => stringAt(call, 'tool_use_id') ?? []);
        const notes = [this.#rejections.take(session), await hooksOf(this.#context).afterCalls?.(session, ids)];
        const additionalContext = notes.filter(Boolean).join(' ');
        return additionalContext ? hookOutput({ hookEventName: input.hook_event_name, additionalContext }) : PASS;
      }
      case 'PreSkillShellCommand': {
        const verdict = await this.#calls.beforeUnconfinable(asked);
        if (verdict.kind === 'pass') return PASS;
        const permissionDecisionReason = `acp-broker: ${verdict.message}`;
        return hookOutput({
          hookEventName: input.hook_event_name,
          permissionDecision: 'deny',
          permissionDecisionReason,
        });
      }
      case 'SearchResult': {
        const paths = arrayAt(input, 'paths').map(String);
        return { code: 0, text: JSON.stringify(await this.#calls.guardedAmong(paths, asked)) };
      }
      default:
        return hook.reply(await this.#calls.beforeCall(asked));
    }
  }
}

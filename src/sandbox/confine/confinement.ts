import { setTimeout } from 'node:timers/promises';
import type { Session } from '../../acp/session.js';
import type { Message, RequestId } from '../../acp/wire/message.js';
import type { Call, Grounds } from '../../authorize/call.js';
import { UsageError } from '../../common/errors.js';
import { at } from '../../common/json.js';
import type { FeatureContext } from '../../feature.js';
import { type HookAnswer, type HookedCommand, hooksOf } from '../../hooks/index.js';
import type { Sandboxes } from '../sandboxes.js';
import { claudeDenials, claudeMayAsk } from './claude-denials.js';
import { CLIENT_COMMAND } from './client-command.js';
import { ConfinedShell, type OwnRules } from './confined-shell.js';
import { Replacements } from './replacements.js';

export const NOT_CONFINED = 'commands are not confined, and are decided as without confine';
const REMEDY = 'To go on without the sandbox, set "confine: auto" in the config';
const IGNORED =
  'the agent has run a command without the sandbox, although its hook had replaced it. Another hook may change commands too, or this release ignores the change. Run acp-broker doctor';
const COPIED = `The command has not run. Write it plainly: acp-broker adds "${CLIENT_COMMAND}" by itself.`;
/** An agent reports a background command as completed before its shell has started. */
const START_MS = 15_000;
const APPROVED_AT_HOOK: Grounds = { cause: 'confined', reason: 'it was approved at the hook, and the broker runs it' };

/** `--confine`: takes the shell commands that the agent's hook stops, in each session where that is certain to work. */
export class Confinement {
  readonly replacements: Replacements;
  readonly #shells: Map<Session, ConfinedShell> = new Map();
  /** Settles once it is known whether each completed command of the session went through the broker. */
  readonly #checked: WeakMap<Session, Promise<void>> = new WeakMap();
  readonly #disobedient: WeakSet<Session> = new WeakSet();
  readonly #warned: Set<string> = new Set();

  constructor(
    private readonly context: FeatureContext,
    private readonly sandboxes: Sandboxes,
  ) {
    this.replacements = new Replacements(context.sessions, {
      requested: (...request) => this.#expectRequest(...request),
      completed: (session, started) => this.#expectStart(session, started),
    });
    hooksOf(context).handleShell((call) => this.#handle(call));
    hooksOf(context).onMissing = (session) => this.check(session);
  }

  /** Under `--confine`, throws if commands would not be confined in this session or, without one, in any. */
  check(session?: Session): void {
    const { config, log, notices } = this.context;
    const cause = this.#obstacle(session);
    if (cause === undefined) return;
    if (config.confine === true) throw new UsageError(`--confine cannot hold: ${cause}${session ? '' : `. ${REMEDY}`}`);
    if (!this.#warned.has(cause)) log.warn({}, `${NOT_CONFINED}: ${cause}`);
    if (session) notices.tell(session, `${NOT_CONFINED}: ${cause}.`);
    this.#warned.add(cause);
  }

  /** `request` is the one that opens the session. */
  open(session: Session, request: Message): void {
    this.check(session);
    const hostOptions = at(request.value, 'params', '_meta', 'claudeCode', 'options');
    const env = this.context.agent.env ?? process.env;
    const isClaude = this.#agent === 'claude';
    const own: OwnRules = {
      denials: () => (isClaude ? claudeDenials(session.cwd, hostOptions, env) : []),
      mayAsk: () => !isClaude || claudeMayAsk(session.cwd, hostOptions, env),
    };
    this.#shells.set(session, new ConfinedShell(session, this.sandboxes, this.replacements, this.#agent, own));
  }

  close(session: Session): void {
    this.#shells.get(session)?.close();
    this.#shells.delete(session);
  }

  #obstacle(session: Session | undefined): string | undefined {
    const { context } = this;
    return (
      hooksOf(context).whyNotInForce(session) ??
      context.agent.foreignDisk ??
      (session && this.#disobedient.has(session) ? IGNORED : undefined) ??
      (session && this.sandboxes.of(session).obstacle)
    );
  }

  get #agent(): string {
    return this.context.agent.dialect.name;
  }

  async #handle(call: HookedCommand): Promise<HookAnswer | undefined> {
    const { session } = call;
    await this.#checked.get(session);
    const cause = this.#obstacle(session);
    if (cause === undefined && call.action.command.includes(CLIENT_COMMAND)) return { kind: 'block', message: COPIED };
    if (cause === undefined) return this.#shells.get(session)!.handle(call);
    if (this.context.config.confine === true) return { kind: 'block', message: `The command has not run: ${cause}.` };
    return void this.check(session);
  }

  /** If the replacement never starts, the agent has run something else in its place. */
  #expectStart(session: Session, started: Promise<void>): void {
    const { config, notices } = this.context;
    const checked = Promise.race([started.then(() => true), setTimeout(START_MS, false, { ref: false })]).then(
      (isRun) => {
        if (isRun) return;
        this.#disobedient.add(session);
        if (config.confine === true) notices.tell(session, `no more commands run in this session: ${IGNORED}.`);
        else if (this.#shells.has(session)) this.check(session);
      },
    );
    this.#checked.set(
      session,
      Promise.all([this.#checked.get(session), checked]).then(() => {}),
    );
  }

  /**
   * Codex asks again when the model wants to leave Codex's own sandbox, and for the likes of `rm -rf`. Claude does in plan
   * mode, since it cannot see that the replacement only reads.
   */
  #expectRequest(session: Session, id: RequestId, toolCallId: string, onlyLooks: boolean): void {
    // Where one of the user's Codex rules says to ask, it offers no "always", and that question stands.
    const matches = ({ action, request }: Call): boolean => {
      const offersAlways = request.agentPrompt?.options.some(({ kind }) => kind === 'allow_always') === true;
      return (
        (offersAlways || onlyLooks) &&
        action.kind === 'shell' &&
        request.agentId === id &&
        request.toolCallId === toolCallId
      );
    };
    if (['codex', 'copilot'].includes(this.#agent) || onlyLooks)
      this.context.authorizer.expectApproved(session, { matches, grounds: APPROVED_AT_HOOK });
  }
}

import type { Session } from '../../acp/session.js';
import type { Message, RequestId } from '../../acp/wire/message.js';
import type { Call, Grounds } from '../../authorize/call.js';
import { UsageError } from '../../common/errors.js';
import { at } from '../../common/json.js';
import type { FeatureContext } from '../../feature.js';
import { type HookAnswer, type HookedCommand, hooksOf } from '../../hooks/index.js';
import type { Sandboxes } from '../sandboxes.js';
import { claudeDenials, claudeMayAsk } from './claude-denials.js';
import { ConfinedShell, type OwnRules } from './confined-shell.js';
import { Replacements } from './replacements.js';

export const NOT_CONFINED = 'commands are not confined, and are decided as without confine';
const REMEDY =
  'Use a current Claude or Codex adapter, or set "confine: auto" in the config to go on without the sandbox';
const APPROVED_AT_HOOK: Grounds = { cause: 'confined', reason: 'it was approved at the hook, and the broker runs it' };

/** `--confine`: takes the shell commands that the agent's hook stops, in each session where that is certain to work. */
export class Confinement {
  readonly replacements: Replacements;
  readonly #shells: Map<Session, ConfinedShell> = new Map();
  readonly #warned: Set<string> = new Set();

  constructor(
    private readonly context: FeatureContext,
    private readonly sandboxes: Sandboxes,
  ) {
    this.replacements = new Replacements(context.sessions, (...request) => this.#expectRequest(...request));
    hooksOf(context).handleShell((call) => this.#handle(call));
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
      (session && this.sandboxes.of(session).obstacle)
    );
  }

  get #agent(): 'claude' | 'codex' {
    return this.context.agent.dialect.name === 'codex' ? 'codex' : 'claude';
  }

  async #handle(call: HookedCommand): Promise<HookAnswer | undefined> {
    const { session } = call;
    this.check(session);
    return this.#obstacle(session) === undefined ? this.#shells.get(session)!.handle(call) : undefined;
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
    if (this.#agent === 'codex' || onlyLooks)
      this.context.authorizer.expectApproved(session, { matches, grounds: APPROVED_AT_HOOK });
  }
}

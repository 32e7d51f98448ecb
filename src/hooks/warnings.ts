import type { Session } from '../acp/session.js';
import type { FeatureContext } from '../feature.js';
import { hasRestrictions, restrictionsOf } from '../policy/policy.js';
import type { HookInstallation } from './installation.js';

const MEANWHILE = 'Until then, keep the agent in a mode in which it asks before it acts.';

/** Says when restrictions cannot hold for every call: once to the person, and in the log whenever the mode changes. */
export class Warnings {
  readonly #context: FeatureContext;
  readonly #installation: HookInstallation;
  readonly #last: WeakMap<object, string> = new WeakMap();

  constructor(context: FeatureContext, installation: HookInstallation) {
    this.#context = context;
    this.#installation = installation;
  }

  check(session: Session | undefined): void {
    const { agent, authorizer, config, log, notices } = this.#context;
    const policy = authorizer.policyFor(session);
    if (config.enforce === 'off' || !hasRestrictions(policy)) return;
    const cause = this.#installation.whyNotInForce(session);
    if (cause === undefined) return;
    const limit = `${restrictionsOf(policy)} hold only for the calls that the agent asks about: ${cause}.`;
    if (session) notices.tell(session, `${limit} ${MEANWHILE}`);
    const mode = session?.mode;
    const unasked = mode === undefined ? undefined : agent.dialect.unasked?.get(mode);
    const inMode =
      mode === undefined ? '' : ` In the mode ${mode}, ${unasked ?? 'the broker cannot tell what'} may run unasked.`;
    const warning = limit + inMode;
    if (warning === (this.#last.get(session ?? this) ?? this.#last.get(this))) return;
    this.#last.set(session ?? this, warning);
    log.warn({ sessionId: session?.id, mode }, warning);
  }
}

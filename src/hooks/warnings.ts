import type { Session } from '../acp/session.js';
import type { FeatureContext } from '../feature.js';
import { hasRestrictions } from '../policy/policy.js';
import type { HookInstallation } from './installation.js';

/** Says when deny and ask rules cannot hold for every call: at the start, and again whenever the mode changes. */
export class Warnings {
  readonly #context: FeatureContext;
  readonly #installation: HookInstallation;
  readonly #last: WeakMap<object, string> = new WeakMap();

  constructor(context: FeatureContext, installation: HookInstallation) {
    this.#context = context;
    this.#installation = installation;
  }

  check(session: Session | undefined): void {
    const { agent, authorizer, config, log } = this.#context;
    if (config.enforce === 'off' || !hasRestrictions(authorizer.policyFor(session))) return;
    const cause = this.#installation.whyNotInForce(session);
    if (cause === undefined) return;
    const mode = session?.mode;
    const unasked = mode === undefined ? undefined : agent.dialect.unasked?.get(mode);
    const inMode =
      mode === undefined ? '' : ` In the mode ${mode}, ${unasked ?? 'the broker cannot tell what'} may run unasked.`;
    const warning = `deny and ask rules hold only for the calls that the agent asks about: ${cause}.${inMode}`;
    if (warning === (this.#last.get(session ?? this) ?? this.#last.get(this))) return;
    this.#last.set(session ?? this, warning);
    log.warn({ sessionId: session?.id, mode }, warning);
  }
}

import type { Session } from '../acp/session.js';
import type { PolicySource } from '../authorize/policy-source.js';
import type { Ruling } from '../authorize/request.js';
import type { Policy } from '../policy/policy.js';
import { offeredRules, type ProjectRules, RememberedRules, type StoredRule } from '../remember/index.js';

/** Stands in for the file of a rule that was remembered during a replay. */
const IN_MEMORY = 'replay';
const NONE: readonly StoredRule[] = [];

/** A person who starts with no remembered rules, and accepts every offer for the project. Nothing is stored. */
export class AcceptingPerson {
  readonly policies: RememberedRules;
  readonly #accepts: boolean;
  readonly #rules: Map<string, readonly StoredRule[]> = new Map();

  /** With `accepts` false, offers are still worked out, for suggestions, and none is taken. */
  constructor(written: PolicySource, accepts: boolean) {
    const store: ProjectRules = {
      rulesOf: (project) => this.#rules.get(project) ?? NONE,
      add: (project, rule) => {
        this.#rules.set(project, [...store.rulesOf(project), { project, rule, added: '', file: IN_MEMORY }]);
      },
    };
    this.policies = new RememberedRules(withOffers(written), store);
    this.#accepts = accepts;
  }

  get rememberedRules(): number {
    return [...this.#rules.values()].reduce((sum, rules) => sum + rules.length, 0);
  }

  answer(ruling: Ruling, session: Session): void {
    if (this.#accepts) this.policies.addForProject(session, offeredRules(ruling));
  }

  /** The rules beyond the config's that approve this call, or would: those remembered, and those on offer. */
  rulesNeeded(ruling: Ruling): string[] {
    const offered = offeredRules(ruling);
    if (ruling.verdict !== 'allow' && offered.length === 0) return [];
    const used = [ruling, ...(ruling.parts ?? [])].flatMap(({ rule }) => (rule?.file === IN_MEMORY ? [rule.text] : []));
    return [...new Set([...used, ...offered])];
  }
}

function withOffers(source: PolicySource): PolicySource {
  const known = new WeakMap<Policy, Policy>();
  return {
    open: (session) => source.open?.(session),
    policyFor(session): Policy {
      const policy = source.policyFor(session);
      if (!known.has(policy)) known.set(policy, { ...policy, settings: { ...policy.settings, remember: true } });
      return known.get(policy)!;
    },
  };
}

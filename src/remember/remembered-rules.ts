import type { Session } from '../acp/session.js';
import type { PolicySource } from '../authorize/policy-source.js';
import { SESSION_RULES } from '../config/remembered-location.js';
import type { Policy, WrittenRule } from '../policy/policy.js';
import { projectOf } from './project.js';
import type { RuleStore, StoredRule } from './store.js';

export type ProjectRules = Pick<RuleStore, 'rulesOf' | 'add'>;

interface SessionMemory {
  readonly project: string;
  own: readonly string[];
  /** The last policy that was put together, and its three parts. */
  last?: { readonly parts: readonly unknown[]; readonly policy: Policy };
}

/** Adds the rules that a person had remembered to another source's policy, wherever that has `remember` on. */
export class RememberedRules implements PolicySource {
  readonly #base: PolicySource;
  readonly #store: ProjectRules;
  readonly #sessions: WeakMap<Session, SessionMemory> = new WeakMap();

  constructor(base: PolicySource, store: ProjectRules) {
    this.#base = base;
    this.#store = store;
  }

  open(session: Session): Promise<void> | undefined {
    // The project is settled before the agent can change what its folder looks like.
    this.#memoryOf(session);
    return this.#base.open?.(session);
  }

  policyFor(session: Session | undefined): Policy {
    const base = this.#base.policyFor(session);
    if (session === undefined || !base.settings.remember) return base;
    const memory = this.#memoryOf(session);
    const stored = this.#store.rulesOf(memory.project);
    const parts = [base, stored, memory.own];
    if (!memory.last?.parts.every((part, index) => part === parts[index])) {
      const rules = [...base.rules, ...stored.map(projectRule), ...memory.own.map(sessionRule)];
      memory.last = { parts, policy: { ...base, rules } };
    }
    return memory.last.policy;
  }

  addForSession(session: Session, rules: readonly string[]): void {
    const memory = this.#memoryOf(session);
    memory.own = [...new Set([...memory.own, ...rules])];
  }

  /** Throws if the rules cannot be stored. */
  addForProject(session: Session, rules: readonly string[]): void {
    for (const rule of rules) this.#store.add(this.#memoryOf(session).project, rule);
  }

  #memoryOf(session: Session): SessionMemory {
    const memory = this.#sessions.get(session) ?? { project: projectOf(session.cwd), own: [] };
    this.#sessions.set(session, memory);
    return memory;
  }
}

function projectRule({ rule, file }: StoredRule): WrittenRule {
  return { text: rule, verdict: 'allow', routineOnly: true, file, line: 1, reason: 'remembered for this project' };
}

function sessionRule(rule: string, index: number): WrittenRule {
  const reason = 'remembered for this session';
  return { text: rule, verdict: 'allow', routineOnly: true, file: SESSION_RULES, line: index + 1, reason };
}

// An agent skips a hook without a word when a setting, an administrator or a new release says so. So the hook also runs
// when a session starts, and counts as in force only where the broker has heard from it.
import type { Session } from '../acp/session.js';
import { BoundedMap } from '../common/bounded-map.js';
import type { AgentHook } from './agents/agent-hook.js';

const MAX_REPORTS = 20_000;
const NOT_HEARD =
  "the agent has not run the broker's hook in this session. Its settings or its administrator may turn hooks off, or this release takes them in another way. Run acp-broker doctor";

/** Which sessions have confirmed their hook. A `key` is what a hook's report names a session by. */
export class Confirmations {
  /** A report can come before the agent has told the broker the session's id. */
  readonly #reports: BoundedMap<string, true> = new BoundedMap(MAX_REPORTS);
  readonly #confirmed: WeakSet<Session> = new WeakSet();
  readonly #due: WeakSet<Session> = new WeakSet();

  constructor(private readonly keyOf: (session: Session) => string) {}

  reported(key: string): void {
    this.#reports.set(key, true);
  }

  confirm(session: Session): void {
    this.#confirmed.add(session);
  }

  /** The session has come to this point. Says whether that makes its hook overdue, for the first time. */
  reached(session: Session, point: AgentHook['reportsBefore'], hook: AgentHook | undefined): boolean {
    if (hook?.reportsBefore !== point || this.#due.has(session)) return false;
    this.#due.add(session);
    return this.whyOverdue(session) !== undefined;
  }

  whyOverdue(session: Session): string | undefined {
    if (!this.#due.has(session) || this.#confirmed.has(session)) return undefined;
    return this.#reports.has(this.keyOf(session)) ? void this.confirm(session) : NOT_HEARD;
  }
}

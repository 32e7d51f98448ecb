import type { Session } from '../acp/session.js';
import type { AuditRecord } from '../authorize/audit/record.js';
import { GO_ON } from '../authorize/outcome.js';
import type { Config } from '../config/config.js';
import type { FeatureContext } from '../feature.js';

const CAUSES: ReadonlyMap<string, string> = new Map([
  ['unattended', 'it needs approval, and nobody is there to give it'],
  ['deadline', 'nobody approved it before the deadline'],
]);

/** Whether the broker may have to refuse a request in a person's place. */
export function rejectsUnanswered({ unattended, deadlineMs }: Config): boolean {
  return unattended || deadlineMs !== undefined;
}

/**
 * An answer to the agent's own request has no room for a reason, so Claude tells its model that the user refused. Where
 * the broker refused in a person's place, a hook that runs after the call puts that right.
 */
export class RejectionNotes {
  readonly #notes: WeakMap<Session, Set<string>> = new WeakMap();

  constructor({ authorizer, sessions }: FeatureContext) {
    authorizer.onRecord((record) => this.#note(record, sessions.of(record.sessionId)));
  }

  /** What the model has not yet been told, if anything. */
  take(session: Session): string | undefined {
    const notes = this.#notes.get(session);
    this.#notes.delete(session);
    return notes && `acp-broker: ${[...notes].join(' ')} ${GO_ON}`;
  }

  #note({ event, decidedBy, tool }: AuditRecord, session: Session | undefined): void {
    const cause = event === 'answer' ? CAUSES.get(decidedBy) : undefined;
    if (cause === undefined || session === undefined) return;
    const notes = this.#notes.get(session) ?? new Set();
    this.#notes.set(session, notes.add(`No person refused the call to ${tool}: ${cause}.`));
  }
}

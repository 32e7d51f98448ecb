import type { Action, NameSource } from '../../policy/action.js';
import type { RuleReference } from '../../policy/decision.js';

export const AUDIT_VERSION = 1;

/** One line of the audit log. It holds no arguments. */
export interface AuditRecord {
  readonly version: typeof AUDIT_VERSION;
  readonly time: string;
  /** Every request has a `decision`. One whose outcome is `ask` later has an `answer` with the same `request`. */
  readonly event: 'decision' | 'answer';
  readonly request?: string;
  readonly sessionId: string;
  readonly tool: string;
  readonly kind: Action['kind'];
  readonly nameSource: NameSource;
  readonly outcome: 'allow' | 'deny' | 'ask' | 'cancelled';
  /** The cause of a decision (`injected`, `rule`, `gate`, ...), or who gave an answer (`host`, `deadline`, ...). */
  readonly decidedBy: string;
  readonly reason?: string;
  readonly rule?: RuleReference;
  /** The kind of the option that an answer chose. Its id and name can quote a command. */
  readonly optionKind?: string;
  /** The public key that signed an answer from the inbox. */
  readonly approver?: string;
}

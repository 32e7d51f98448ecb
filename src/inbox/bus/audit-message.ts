import type { AuditRecord } from '../../authorize/audit/record.js';
import type { Sealer } from '../keys/sealing.js';
import type { Decided } from '../protocol.js';

/** An audit record as the stream holds it. Anyone on the bus can read all but `sealed`. */
export interface AuditMessage extends Omit<AuditRecord, keyof Private> {
  /** The same each time that the record is sent. */
  readonly id: string;
  readonly machine: string;
  /** A `Private`, sealed for the `id`, in base64. */
  readonly sealed: string;
}

/** What could quote a command: a rule may be the command itself, and the page's history shows titles. */
export interface Private extends Pick<AuditRecord, 'reason' | 'rule'> {
  readonly decided?: Decided;
}

export interface Entry {
  readonly id: string;
  readonly machine: string;
  readonly record: AuditRecord;
  readonly decided?: Decided;
}

export function auditMessage({ id, machine, record, decided }: Entry, sealer: Sealer): AuditMessage {
  const { reason, rule, ...open } = record;
  const sealed = sealer.seal(JSON.stringify({ reason, rule, decided } satisfies Private), id).toString('base64');
  return { ...open, id, machine, sealed };
}

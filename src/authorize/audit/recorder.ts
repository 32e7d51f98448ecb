import { messageOf } from '../../common/errors.js';
import type { Log } from '../../common/log.js';
import { forLogs } from '../../config/remembered-location.js';
import type { Action } from '../../policy/action.js';
import { type Answer, type PendingRequest, type Ruling, toolName } from '../request.js';
import type { AuditLog } from './audit-log.js';
import { AUDIT_VERSION, type AuditRecord } from './record.js';

type Fields = Omit<AuditRecord, 'version' | 'time' | 'sessionId' | 'tool' | 'kind' | 'nameSource'>;

// Answers that a user did not give and would want to find explained on stderr.
const SURPRISING: readonly string[] = ['rule', 'unattended', 'deadline', 'host-error', 'audit-failure'];
const DECIDED = { allow: 'approved', ask: 'left pending', deny: 'denied' } as const;
const ANSWERED = { allow: 'approved', deny: 'rejected', cancelled: 'cancelled' } as const;
const MAX_BACKLOG = 10_000;
const RETRY_MS = 500;

/**
 * Puts decisions and answers on record, in the audit log and on stderr. Each method says whether the log took the
 * record: an approval that it did not take must not be given. Other records wait here until it can be written again.
 */
export class Recorder {
  readonly #audit: AuditLog | undefined;
  readonly #log: Log;
  readonly #listeners: ((record: AuditRecord) => void)[] = [];
  readonly #backlog: AuditRecord[] = [];
  #retry: NodeJS.Timeout | undefined;

  constructor(audit: AuditLog | undefined, log: Log) {
    this.#audit = audit;
    this.#log = log;
  }

  onRecord(listener: (record: AuditRecord) => void): void {
    this.#listeners.push(listener);
  }

  decision(sessionId: string, action: Action, ruling: Ruling, request?: string): boolean {
    const { verdict, cause, reason } = ruling;
    const rule = ruling.rule && forLogs(ruling.rule);
    const notable = verdict === 'deny' || (verdict === 'ask' && action.caveat !== undefined);
    this.#log[notable ? 'info' : 'debug'](
      { sessionId, tool: toolName(action), reason, rule: rule?.text },
      DECIDED[verdict],
    );
    return this.#record(sessionId, action, {
      event: 'decision',
      request,
      outcome: verdict,
      decidedBy: cause,
      reason,
      rule,
    });
  }

  answer(request: PendingRequest, { outcome, optionId, by, approver, ruling }: Answer): boolean {
    const { id, sessionId, action, options, decision } = request;
    const fields = { sessionId, tool: toolName(action), by, reason: (ruling ?? decision).reason };
    this.#log[SURPRISING.includes(by) ? 'info' : 'debug'](fields, ANSWERED[outcome]);
    const optionKind = options.find((option) => option.optionId === optionId)?.kind;
    return this.#record(sessionId, action, {
      event: 'answer',
      request: id,
      outcome,
      decidedBy: by,
      optionKind,
      approver,
      ...(ruling && { reason: fields.reason, rule: ruling.rule && forLogs(ruling.rule) }),
    });
  }

  close(): void {
    clearTimeout(this.#retry);
    if (this.#writeBacklog() !== undefined) this.#reportLoss(this.#backlog.length);
    this.#audit?.close();
  }

  #record(sessionId: string, action: Action, { event, ...fields }: Fields): boolean {
    if (this.#audit === undefined && this.#listeners.length === 0) return true;
    const [time, tool, { kind, nameSource }] = [new Date().toISOString(), toolName(action), action];
    const record: AuditRecord = { version: AUDIT_VERSION, time, event, sessionId, tool, kind, nameSource, ...fields };
    this.#backlog.push(record);
    const cause = this.#writeBacklog();
    if (cause !== undefined) {
      this.#log.error({ cause }, 'cannot write the audit log; nothing is approved until it can be');
      if (record.outcome === 'allow') this.#backlog.pop();
      this.#retryLater();
      if (record.outcome === 'allow') return false;
    }
    for (const listener of this.#listeners) listener(record);
    return cause === undefined;
  }

  /** Gives the cause if a record could not be written. It and those behind it then stay. */
  #writeBacklog(): string | undefined {
    try {
      for (; this.#backlog.length > 0; this.#backlog.shift()) this.#audit?.append(this.#backlog[0]!);
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  }

  #retryLater(): void {
    if (this.#backlog.length > MAX_BACKLOG) this.#reportLoss(this.#backlog.splice(0, MAX_BACKLOG / 10).length);
    clearTimeout(this.#retry);
    this.#retry = setTimeout(() => this.#writeBacklog() && this.#retryLater(), RETRY_MS).unref();
  }

  #reportLoss(count: number): void {
    this.#log.error({ count }, 'records of prompts and refusals are lost, since the audit log stayed unwritable');
  }
}

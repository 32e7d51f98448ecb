import { type Answer, type PendingRequest, type Ruling, toolName } from '../request.js';
import type { AuditLog } from './audit-log.js';
import type { AuditRecord } from './record.js';
import { messageOf } from '../../common/errors.js';
import type { Log } from '../../common/log.js';
import type { Action } from '../../policy/action.js';

type Entry = Omit<AuditRecord, 'version' | 'time' | 'sessionId' | 'tool' | 'kind' | 'nameSource'>;

// Answers that a user did not give and would want to find explained on stderr.
const SURPRISING: readonly string[] = ['unattended', 'deadline', 'host-error', 'audit-failure'];

/** Puts decisions and answers on record, in the audit log and on stderr. Each method says whether the audit took it. */
export class Recorder {
  readonly #audit: AuditLog | undefined;
  readonly #log: Log;

  constructor(audit: AuditLog | undefined, log: Log) {
    this.#audit = audit;
    this.#log = log;
  }

  decision(sessionId: string, action: Action, ruling: Ruling, request?: string): boolean {
    const { verdict, cause, reason, rule } = ruling;
    const notable = verdict === 'deny' || (verdict === 'ask' && action.caveat !== undefined);
    const message = { allow: 'approved', ask: 'left pending', deny: 'denied' }[verdict];
    this.#log[notable ? 'info' : 'debug']({ sessionId, tool: toolName(action), reason, rule: rule?.text }, message);
    return this.#append(sessionId, action, {
      event: 'decision',
      request,
      outcome: verdict,
      decidedBy: cause,
      reason,
      rule,
    });
  }

  answer(request: PendingRequest, { outcome, optionId, by }: Answer): boolean {
    const { id, sessionId, action, options, decision } = request;
    const fields = { sessionId, tool: toolName(action), by, reason: decision.reason };
    const message = { allow: 'approved', deny: 'rejected', cancelled: 'cancelled' }[outcome];
    this.#log[SURPRISING.includes(by) ? 'info' : 'debug'](fields, message);
    const optionKind = options.find((option) => option.optionId === optionId)?.kind;
    return this.#append(sessionId, action, { event: 'answer', request: id, outcome, decidedBy: by, optionKind });
  }

  #append(sessionId: string, action: Action, { event, ...entry }: Entry): boolean {
    if (this.#audit === undefined) return true;
    const { kind, nameSource } = action;
    try {
      this.#audit.append({ event, sessionId, tool: toolName(action), kind, nameSource, ...entry });
      return true;
    } catch (error) {
      this.#log.error({ cause: messageOf(error) }, 'cannot write the audit log; nothing is approved until it can be');
      return false;
    }
  }
}

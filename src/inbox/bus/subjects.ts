// The NATS subjects that brokers and commands use. docs/bus.md lists who needs which.

/** Queries to all brokers. They hold nothing but an operation and perhaps a request's id. */
export const ALL_BROKERS = 'acp-broker.all';
/** A broker says here that it has changed, has connected, or still has requests. */
export const NEWS = 'acp-broker.news';
/** On `ALL_BROKERS`, asks every broker to send news: to the reply subject if there is one, and otherwise to all. */
export const ROLL_CALL = 'roll-call';
/** NATS's usual prefix. A broker replies nowhere else, so that a query cannot make it write to the audit stream. */
export const REPLY_PREFIX = '_INBOX.';

export const AUDIT_STREAM = 'ACP_BROKER_AUDIT';

/** Queries to one broker, encrypted with its key. */
export function brokerSubject(id: string): string {
  return `acp-broker.broker.${id}`;
}

export function auditSubject(event: 'decision' | 'answer' | '*'): string {
  return `acp-broker.audit.${event}`;
}

/** What a query is encrypted for. Its reply is encrypted for the reply's subject alone. */
export function queryContext(replySubject: string): string {
  return `query ${replySubject}`;
}

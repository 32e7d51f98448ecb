import type { KeyObject } from 'node:crypto';
import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/transport-node';
import { UsageError } from '../../common/errors.js';
import { at, isObject, type JsonObject, stringAt, tryParse } from '../../common/json.js';
import { DECIDED } from '../client/replies.js';
import { Opener } from '../keys/sealing.js';
import type { Decided } from '../protocol.js';
import type { BusAddress } from './address.js';
import { isMissingStream } from './audit-stream.js';
import { causeOf, connectOrFail } from './connect.js';
import { AUDIT_STREAM, auditSubject } from './subjects.js';

const BATCH = 2000;
const BATCH_MS = 5000;
/** The page's history is the last answers among this many records. */
const HISTORY = { answers: 100, records: 50_000 };
const NO_STREAM =
  `this server has no stream ${AUDIT_STREAM}. The first broker with a request makes it, or says on stderr why it ` +
  'cannot. Brokers on a leaf node that has JetStream make it there';

/** The stream as the lines of an audit log, each record once. With an approver's key, they have their rules too. */
export async function* readAuditLines(address: BusAddress, approver?: KeyObject): AsyncGenerator<string> {
  const connection = await connectOrFail(address);
  try {
    yield* uniqueLines(connection, approver && new Opener(approver));
  } catch (error) {
    throw new UsageError(`cannot read the audit stream of ${address.name}: ${causeOf(error)}`);
  } finally {
    await connection.close();
  }
}

async function* uniqueLines(connection: NatsConnection, opener?: Opener): AsyncGenerator<string> {
  // The stream itself drops a repeat only if it comes within two minutes.
  const seen = new Map<string, Set<string>>();
  for await (const line of readStream(connection, auditSubject('*'), Infinity)) {
    const message = tryParse(line);
    const [broker, number] = stringAt(message, 'id')?.split('.') ?? [];
    if (broker !== undefined && number !== undefined) {
      const numbers = seen.get(broker) ?? new Set();
      if (numbers.has(number)) continue;
      seen.set(broker, numbers.add(number));
    }
    const sealed = opener && (await openPrivate(message, opener));
    yield sealed && isObject(message) ? JSON.stringify({ ...message, rule: sealed.rule, reason: sealed.reason }) : line;
  }
}

/** The latest answers that are sealed to this approver. */
export async function readDecisions(connection: NatsConnection, opener: Opener): Promise<Decided[]> {
  const lines: string[] = [];
  for await (const line of readStream(connection, auditSubject('answer'), HISTORY.records)) lines.push(line);
  const decisions: Decided[] = [];
  for (const line of lines.toReversed()) {
    const { data } = DECIDED.safeParse(at(await openPrivate(tryParse(line), opener), 'decided'));
    if (data && decisions.push(data) === HISTORY.answers) break;
  }
  return decisions;
}

async function openPrivate(message: unknown, opener: Opener): Promise<JsonObject | undefined> {
  const sealed = Buffer.from(stringAt(message, 'sealed') ?? '', 'base64');
  const opened = await opener.open(sealed, stringAt(message, 'id') ?? '').catch(() => undefined);
  const value = opened && tryParse(opened.text);
  return isObject(value) ? value : undefined;
}

/** The messages of one subject among the stream's `last` ones, as it stands now. */
async function* readStream(connection: NatsConnection, subject: string, last: number): AsyncGenerator<string> {
  const { streams } = await jetstreamManager(connection);
  const info = await streams.info(AUDIT_STREAM).catch((error: unknown) => {
    throw isMissingStream(error) ? new Error(NO_STREAM) : error;
  });
  const start = Math.max(1, info.state.last_seq - last + 1);
  const options = { filter_subjects: subject, opt_start_seq: start, inactive_threshold: 30_000 };
  const consumer = await jetstream(connection).consumers.get(AUDIT_STREAM, options);
  for (let left = (await consumer.info(true)).num_pending; left > 0;) {
    const before = left;
    for await (const message of await consumer.fetch({ max_messages: Math.min(left, BATCH), expires: BATCH_MS })) {
      left = Math.min(left - 1, message.info.pending);
      yield message.string();
    }
    if (left === before) throw new Error('the stream stopped before its end');
  }
}

import { DiscardPolicy, jetstream, JetStreamApiCodes, JetStreamApiError, jetstreamManager } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/transport-node';
import type { AuditMessage } from './audit-message.js';
import { AUDIT_STREAM, auditSubject } from './subjects.js';

const TIMEOUT_MS = 3000;
const CLUSTER_REPLICAS = 3;
/** For an account that requires a limit on the size. */
const SIZE = { most: 2 ** 30, least: 2 ** 20 };

// JetStream's error codes.
const NOT_CLUSTERED = 10_074;
const NEEDS_MAX_BYTES = 10_113;
/** Over the account's room, the server's, or the account's limit for one stream. */
const TOO_LARGE: readonly number[] = [10_002, 10_047, 10_122];

interface Limits {
  readonly num_replicas: number;
  readonly max_bytes?: number;
  readonly discard?: DiscardPolicy;
}

/** Settles when the stream has stored the record. It makes the stream if there is none yet. */
export async function store(connection: NatsConnection, message: AuditMessage): Promise<void> {
  const publish = (): Promise<unknown> =>
    jetstream(connection).publish(auditSubject(message.event), JSON.stringify(message), {
      msgID: message.id,
      timeout: TIMEOUT_MS,
    });
  try {
    await publish();
  } catch {
    // Also when the stream exists by now: another broker may have just made it.
    await createIfMissing(connection);
    await publish();
  }
}

export function isMissingStream(error: unknown): boolean {
  return error instanceof JetStreamApiError && error.code === JetStreamApiCodes.StreamNotFound;
}

async function createIfMissing(connection: NatsConnection): Promise<void> {
  const { streams } = await jetstreamManager(connection, { checkAPI: false, timeout: TIMEOUT_MS });
  try {
    await streams.info(AUDIT_STREAM);
    return;
  } catch (error) {
    if (!isMissingStream(error)) throw error;
  }
  const stream = { name: AUDIT_STREAM, subjects: [auditSubject('*')], deny_delete: true, deny_purge: true };
  // A leaf node names a cluster although it is in none, so only the server's refusal tells what it can hold.
  for (let limits: Limits = { num_replicas: CLUSTER_REPLICAS }; ;) {
    try {
      return void (await streams.add({ ...stream, ...limits }));
    } catch (error) {
      const lower = error instanceof JetStreamApiError ? lowered(limits, error.code) : undefined;
      if (lower === undefined) throw error;
      limits = lower;
    }
  }
}

/** What to ask for after a refusal, if anything could help. */
function lowered(limits: Limits, code: number): Limits | undefined {
  const { num_replicas, max_bytes } = limits;
  if (code === NOT_CLUSTERED && num_replicas > 1) return { ...limits, num_replicas: 1 };
  // When it is full it refuses records, which their brokers then keep. By default it would drop the oldest unnoticed.
  if (code === NEEDS_MAX_BYTES && !max_bytes) return { ...limits, max_bytes: SIZE.most, discard: DiscardPolicy.New };
  const canShrink = TOO_LARGE.includes(code) && max_bytes !== undefined && max_bytes > SIZE.least;
  return canShrink ? { ...limits, max_bytes: max_bytes / 2 } : undefined;
}

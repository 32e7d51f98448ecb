import { jetstream, JetStreamApiCodes, JetStreamApiError, jetstreamManager } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/transport-node';
import type { AuditMessage } from './audit-message.js';
import { AUDIT_STREAM, auditSubject } from './subjects.js';

const TIMEOUT_MS = 3000;
const CLUSTER_REPLICAS = 3;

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
  await streams.add({
    name: AUDIT_STREAM,
    subjects: [auditSubject('*')],
    num_replicas: connection.info?.cluster ? CLUSTER_REPLICAS : 1,
    deny_delete: true,
    deny_purge: true,
  });
}

import { connect, type Socket } from 'node:net';
import type { z } from 'zod';
import { codeOf } from '../../common/errors.js';
import { removeIfOrphaned, withShortPath } from '../socket/folder.js';
import { PROTOCOL_VERSION, type Query, readMessage } from '../socket/protocol.js';

/** `gone`: nothing listens there. `silent`: something does, and gave no reply that makes sense in time. */
export type NoReply = 'gone' | 'silent';

const QUICK = { ms: 2000, bytes: 12 * 1024 * 1024 };
const PATIENT = { ms: 15_000, bytes: 256 * 1024 * 1024 };

/** Puts one query to one socket. It never rejects and never waits long, whatever is at the other end. */
export async function askBroker<T extends object>(
  path: string,
  query: Query,
  shape: z.ZodType<T>,
): Promise<T | NoReply> {
  const limits = query.op === 'answer' || (query.op === 'get' && query.withDetails) ? PATIENT : QUICK;
  let socket: Socket | undefined;
  // A reply that came while this process was busy is read first.
  const timer = setTimeout(() => setImmediate(() => socket?.destroy()), limits.ms);
  try {
    socket = withShortPath(path, (short) => connect(short));
    socket.write(`${JSON.stringify({ version: PROTOCOL_VERSION, ...query })}\n`);
    return shape.parse(await readMessage(socket, limits.bytes));
  } catch (error) {
    const code = codeOf(error);
    if (code === 'ECONNREFUSED') removeIfOrphaned(path);
    return code === 'ECONNREFUSED' || code === 'ENOENT' ? 'gone' : 'silent';
  } finally {
    clearTimeout(timer);
    socket?.destroy();
  }
}

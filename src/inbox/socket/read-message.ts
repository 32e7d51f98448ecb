// One connection carries one query and one reply, each a line of JSON.
import type { Socket } from 'node:net';

/** Reads one line of JSON. Rejects if the line is too long, is not JSON, or never ends. */
export async function readMessage(socket: Socket, maxBytes: number): Promise<unknown> {
  const line = await new Promise<Buffer>((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const take = (chunk: Buffer): void => {
      const end = chunk.indexOf('\n');
      chunks.push(end < 0 ? chunk : chunk.subarray(0, end));
      size += chunk.length;
      if (size <= maxBytes && end < 0) return;
      socket.off('data', take);
      if (size > maxBytes) reject(new Error('the message is too long'));
      else resolve(Buffer.concat(chunks));
    };
    socket.on('data', take).on('error', reject);
    for (const event of ['end', 'close']) socket.on(event, () => reject(new Error('the connection closed early')));
  });
  return JSON.parse(line.toString());
}

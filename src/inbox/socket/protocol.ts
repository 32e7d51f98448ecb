// One connection carries one query and one reply, each a line of JSON.
import { createHash } from 'node:crypto';
import type { Socket } from 'node:net';
import type { Answer } from '../../authorize/request.js';
import type { SignedAnswer } from '../keys/signed-answer.js';

export const PROTOCOL_VERSION = 1;

export type Query =
  /** With the `revision` of an earlier reply, the reply is `unchanged` if nothing has happened since. */
  | { readonly op: 'list'; readonly revision?: number }
  | { readonly op: 'get'; readonly id: string; readonly withDetails: boolean }
  | { readonly op: 'answer'; readonly answer: SignedAnswer };

/** A request on the wire. Both parts are JSON texts, so that each side takes the digest of the same bytes. */
export interface Sealed {
  /** A `Summary`. It holds the digest of the details, so its own digest covers both. */
  readonly summary: string;
  /** A list of `Block`s. A listing leaves out large ones. */
  readonly details?: string;
}

/** A request that has ended. */
export interface Decided extends Pick<Answer, 'outcome'> {
  readonly request: string;
  readonly by: string;
  readonly at: string;
  readonly tool: string;
  readonly title: string;
  readonly cwd: string | null;
}

export const FAILURES = [
  'audit_failed',
  'option_not_offered',
  'bad_signature',
  'already_resolved',
  'stale',
  'not_found',
] as const;
export type Result = 'resolved' | (typeof FAILURES)[number];

export type Reply =
  | { readonly revision: number; readonly requests: readonly Sealed[]; readonly recent: readonly Decided[] }
  | { readonly unchanged: true }
  | { readonly request: Sealed }
  | { readonly result: Result }
  | { readonly error: string };

export function digestOf(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

/**
 * The id that a person copies from `pending` to `resolve`. It ends in a part of the digest, so it names what was shown:
 * a false broker that shows something harmless under a real request's id gets another id.
 */
export function inboxId(request: string, digest: string): string {
  return `${request}-${digest.slice(0, 16)}`;
}

/** The broker's own id for the request, which the audit log has too. */
export function requestOf(id: string): string | undefined {
  return /^(\w+)-[0-9a-f]{16}$/.exec(id)?.[1];
}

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
    socket.on('close', () => reject(new Error('the connection closed early')));
  });
  return JSON.parse(line.toString());
}

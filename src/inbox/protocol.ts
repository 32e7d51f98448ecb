// What brokers and commands say to each other, over a socket or the bus. Within a version, fields and operations are
// only ever added, and each side ignores what it does not know.
import { createHash } from 'node:crypto';
import type { Answer, Remembered } from '../authorize/request.js';
import type { PermissionOption } from '../common/permission-option.js';
import type { SignedAnswer } from './keys/signed-answer.js';

export const PROTOCOL_VERSION = 1;
/** How often a watcher asks each socket for news. */
export const POLL_MS = 400;
/** An answer that somebody held back must not come true later. */
export const SIGNATURE_LIFE_MS = 60_000;
/** The `origin` of a request whose agent does not tell a subagent from the main one. */
export const UNKNOWN_ORIGIN = 'origin unknown';

export type Query =
  /** A watcher gives the `revision` of its last reply, or -1. If nothing has happened since, the reply is `unchanged`. */
  | { readonly op: 'list'; readonly revision?: number }
  | { readonly op: 'get'; readonly id: string; readonly withDetails: boolean }
  /** Asks for the details without masks, which come sealed to the approvers. */
  | { readonly op: 'reveal'; readonly id: string }
  | { readonly op: 'answer'; readonly answer: SignedAnswer };

/** A request on the wire. Both parts are JSON texts, so that each side takes the digest of the same bytes. */
export interface RequestTexts {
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
  readonly machine?: string;
  readonly sessionTag?: string;
  /** How long the answer holds. `session` and `project` are remembered by the broker, `always` by the agent. */
  readonly scope?: string;
  /** The public key that answered. */
  readonly approver?: string;
  readonly remembered?: Remembered;
  /** The name of the chosen option, if its scope is `always`. Only that says how long the agent means it to hold. */
  readonly option?: string;
  /** The rule that ended it in a person's place. */
  readonly rule?: string;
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

export interface AnswerReply {
  readonly result: Result;
  /** How the request ended, by this answer or before it. */
  readonly decided?: Decided;
  /** Comes with `stale` if only the signature's time is wrong. A signature with this nonce counts as made just now. */
  readonly nonce?: string;
}

/** `now` is the broker's clock, by which the reply's times go. */
export type Reply =
  | {
      readonly now: number;
      readonly revision: number;
      readonly requests: readonly RequestTexts[];
      readonly recent: readonly Decided[];
    }
  | { readonly unchanged: true }
  | { readonly now: number; readonly request: RequestTexts }
  /** In base64. */
  | { readonly sealed: string }
  | AnswerReply
  | { readonly error: string };

export function digestOf(text: string | Uint8Array): string {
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

/** The `scope` that an option promises. */
export function scopeOf(option: PermissionOption | undefined): string | undefined {
  const [, remembered] = /^acp-broker:(session|project)$/.exec(option?.optionId ?? '') ?? [];
  return remembered ?? /^(?:allow|reject)_(once|always)$/.exec(option?.kind ?? '')?.[1];
}

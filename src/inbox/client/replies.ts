// Any process of the user's can put a socket in the folder, so nothing that a broker says is believed unchecked.
import { z } from 'zod';
import { type Decided, digestOf, FAILURES, inboxId, type Sealed } from '../socket/protocol.js';
import type { Block } from '../view/block.js';
import type { Summary } from '../view/summary.js';

/** A waiting request. Its id and digest are worked out here, from the very text that is shown. */
export interface Entry extends Omit<Summary, 'request' | 'detailsDigest'> {
  readonly id: string;
  readonly digest: string;
  /** `null` when they are too large for a listing. */
  readonly details: readonly Block[] | null;
}

const text = z.string().max(8192);
const time = z.iso.datetime({ precision: 3 });
const request = z.string().regex(/^\w{1,64}$/);

const SUMMARY: z.ZodType<Summary> = z.object({
  request,
  createdAt: time,
  expiresAt: time.nullable(),
  sessionId: text,
  cwd: text.nullable(),
  agent: text.nullable(),
  origin: text,
  kind: text,
  tool: text,
  title: text,
  reason: text,
  parts: listOf(z.object({ text, reason: text }), 64),
  options: listOf(z.object({ optionId: text, name: text, kind: text }), 64),
  detailsBytes: z.number().nonnegative(),
  detailsDigest: text,
});
const DETAILS: z.ZodType<Block[]> = listOf(
  z.object({ kind: z.enum(['command', 'diff', 'text']), label: z.string(), text: z.string() }),
  100_000,
);
const DECIDED: z.ZodType<Decided> = z.object({
  request,
  at: time,
  outcome: z.enum(['allow', 'deny', 'cancelled']),
  by: text,
  tool: text,
  title: text,
  cwd: z.string().nullable(),
});
const ENTRY = z.object({ summary: z.string(), details: z.string().optional() }).transform(unseal);

export const LIST_REPLY = z.union([
  z.object({ revision: z.number(), requests: listOf(ENTRY, 10_000), recent: listOf(DECIDED, 100) }),
  z.object({ unchanged: z.literal(true) }),
]);
export const ANSWER_REPLY = z.object({ result: z.enum(['resolved', ...FAILURES]) });
export const GET_REPLY = z.union([z.object({ request: ENTRY }), z.object({ result: z.enum(FAILURES) })]);

/** Throws at the first fault. `z.array` would collect one for each of a million items. */
function listOf<T>(item: z.ZodType<T>, max: number): z.ZodType<T[]> {
  const list = z.custom<unknown[]>((value) => Array.isArray(value) && value.length <= max);
  return list.transform((items) => items.map((value) => item.parse(value)));
}

function unseal(sealed: Sealed): Entry {
  const { request: own, detailsDigest, ...summary } = SUMMARY.parse(JSON.parse(sealed.summary));
  if (sealed.details !== undefined && digestOf(sealed.details) !== detailsDigest) {
    throw new Error('the details are not those of the request');
  }
  const digest = digestOf(sealed.summary);
  const details = sealed.details === undefined ? null : DETAILS.parse(JSON.parse(sealed.details));
  return { id: inboxId(own, digest), ...summary, details, digest };
}

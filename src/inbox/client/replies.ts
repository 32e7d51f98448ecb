// Any process of the user's can put a socket in the folder, and anyone on the bus can reply, so
// nothing that a broker says is believed unchecked.
import * as z from 'zod';
import { type AnswerReply, type Decided, digestOf, FAILURES, inboxId, type RequestTexts } from '../protocol.js';
import type { Block } from '../view/block.js';
import type { Summary } from '../view/summary.js';

/** A waiting request. Its id and digest are worked out here, from the very text that is shown. */
export interface Entry extends Omit<Summary, 'request' | 'detailsDigest' | 'salt' | 'machine'> {
  readonly id: string;
  readonly sessionTag: string;
  /** `null` from a broker too old to say. */
  readonly machine: string | null;
  readonly digest: string;
  /** `null` when they are too large for a listing. */
  readonly details: readonly Block[] | null;
}

/** A smaller difference between two clocks could be the time that a reply took. */
const CLOCK_TOLERANCE_MS = 5000;

const text = z.string().max(8192);
const time = z.iso.datetime({ precision: 3 });
const rules = listOf(text, 64);
const request = z.string().regex(/^\w{1,64}$/);

const SUMMARY: z.ZodType<Summary> = z.object({
  request,
  createdAt: time,
  expiresAt: time.nullable(),
  sessionId: text,
  sessionTag: text.optional(),
  machine: text.optional(),
  cwd: text.nullable(),
  agent: text.nullable(),
  origin: text,
  kind: text,
  tool: text,
  title: text,
  titleNote: text.optional(),
  reason: text,
  parts: listOf(z.object({ text, reason: text, why: text.optional() }), 64),
  moreParts: z.number().optional(),
  options: listOf(z.object({ optionId: text, name: text, kind: text, rules: rules.optional() }), 64),
  noOffer: text.optional(),
  detailsBytes: z.number().nonnegative(),
  detailsDigest: text,
  revealedDigest: text.optional(),
});
const DETAILS: z.ZodType<Block[]> = listOf(
  z.object({ kind: z.enum(['command', 'diff', 'text']), label: z.string(), text: z.string() }),
  100_000,
);
export const REVEALED = z.object({ details: DETAILS });
export const DECIDED: z.ZodType<Decided> = z.object({
  request,
  at: time,
  outcome: z.enum(['allow', 'deny', 'cancelled']),
  by: text,
  tool: text,
  title: text,
  cwd: z.string().nullable(),
  machine: text.optional(),
  sessionTag: text.optional(),
  scope: text.optional(),
  approver: text.optional(),
  remembered: z.object({ forSession: rules, forProject: rules, fault: text.optional() }).optional(),
  option: text.optional(),
  rule: text.optional(),
});
const ENTRY = z.object({ summary: z.string(), details: z.string().optional() }).transform(readEntry);

const now = z.number().min(0).max(1e14).optional();

export const LIST_REPLY = z.union([
  z
    .object({ now, revision: z.number(), requests: listOf(ENTRY, 10_000), recent: listOf(DECIDED, 100) })
    .transform(({ now, revision, requests, recent }) => ({
      revision,
      requests: requests.map((entry) => withOurTimes(entry, now)),
      recent: recent.map((decided) => ({ ...decided, at: byOurClock(decided.at, now) })),
    })),
  z.object({ unchanged: z.literal(true) }),
]);
export const ANSWER_REPLY: z.ZodType<AnswerReply> = z.object({
  result: z.enum(['resolved', ...FAILURES]),
  decided: DECIDED.optional(),
  nonce: z.string().max(64).optional(),
});
const FAILED = z.object({ result: z.enum(FAILURES), decided: DECIDED.optional() });
export const GET_REPLY = z.union([
  z.object({ now, request: ENTRY }).transform(({ now, request }) => ({ request: withOurTimes(request, now) })),
  FAILED,
]);
export const REVEAL_REPLY = z.union([z.object({ sealed: z.string() }), FAILED]);

function withOurTimes(entry: Entry, brokersNow: number | undefined): Entry {
  const { createdAt, expiresAt } = entry;
  return {
    ...entry,
    createdAt: byOurClock(createdAt, brokersNow),
    expiresAt: expiresAt && byOurClock(expiresAt, brokersNow),
  };
}

/** Ages, deadlines and their order would be wrong by as much as the broker's clock differs from ours. */
function byOurClock(moment: string, brokersNow: number = Date.now()): string {
  const ahead = brokersNow - Date.now();
  return Math.abs(ahead) < CLOCK_TOLERANCE_MS ? moment : new Date(Date.parse(moment) - ahead).toISOString();
}

/** Throws at the first fault. `z.array` would collect one for each of a million items. */
function listOf<T>(item: z.ZodType<T>, max: number): z.ZodType<T[]> {
  const list = z.custom<unknown[]>((value) => Array.isArray(value) && value.length <= max);
  return list.transform((items) => items.map((value) => item.parse(value)));
}

function readEntry(texts: RequestTexts): Entry {
  const { request: own, detailsDigest, ...summary } = SUMMARY.parse(JSON.parse(texts.summary));
  if (texts.details !== undefined && digestOf(texts.details) !== detailsDigest) {
    throw new Error('the details are not those of the request');
  }
  const digest = digestOf(texts.summary);
  const details = texts.details === undefined ? null : DETAILS.parse(JSON.parse(texts.details));
  const { machine = null, sessionTag = digestOf(summary.sessionId).slice(0, 4) } = summary;
  return { id: inboxId(own, digest), ...summary, sessionTag, machine, details, digest };
}

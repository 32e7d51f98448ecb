import type { KeyObject } from 'node:crypto';
import { signAnswer } from '../keys/signed-answer.js';
import { listSockets } from '../socket/folder.js';
import { FAILURES, type Result } from '../socket/protocol.js';
import { askBroker } from './ask-broker.js';
import { ANSWER_REPLY, type Entry, GET_REPLY, LIST_REPLY } from './replies.js';

export type Failure = Exclude<Result, 'resolved'> | 'no_reply';

export const EXPLANATIONS: Readonly<Record<Failure, string>> = {
  not_found: 'no broker that replied knows this id',
  already_resolved: 'the request was answered already',
  stale: 'the request was cancelled, or is not what was shown',
  option_not_offered: 'the request does not offer this option',
  bad_signature: "this key is not the one in the broker's --approver",
  audit_failed: 'the broker cannot write its audit log, so nothing was allowed; the request still waits',
  no_reply: 'the broker did not confirm the answer; see whether the request still waits',
};

export interface Listing {
  readonly entries: readonly Entry[];
  /** The sockets that gave no usable reply. */
  readonly silent: readonly string[];
}

/** A waiting request, and the sockets that say it is theirs. */
export interface Located {
  readonly entry: Entry;
  readonly sockets: readonly string[];
}

/** Asks every broker at once. */
export async function listRequests(folder: string): Promise<Listing> {
  const sockets = listSockets(folder);
  const replies = await Promise.all(sockets.map((socket) => askBroker(socket, { op: 'list' }, LIST_REPLY)));
  const entries = replies.flatMap((reply) => (typeof reply === 'object' && 'requests' in reply ? reply.requests : []));
  return { entries: oldestFirst(entries), silent: sockets.filter((_, index) => replies[index] === 'silent') };
}

/** Ties go by id, and a request that two sockets list is there once. */
export function oldestFirst(entries: readonly Entry[]): Entry[] {
  const order = ({ createdAt, id }: Entry): string => createdAt + id;
  const unique = new Map(entries.map((entry) => [entry.id, entry]));
  return [...unique.values()].toSorted((first, second) => (order(first) < order(second) ? -1 : 1));
}

export async function locate(folder: string, id: string): Promise<Located | Failure> {
  const sockets = listSockets(folder);
  const query = { op: 'get', id, withDetails: false } as const;
  const replies = await Promise.all(sockets.map((socket) => askBroker(socket, query, GET_REPLY)));
  const entries = replies.map((reply) => entryIn(reply, id));
  const entry = entries.find((found) => found !== undefined);
  if (entry) return { entry, sockets: sockets.filter((_, index) => entries[index]) };
  return failureIn(replies) ?? 'not_found';
}

export async function showRequest(folder: string, id: string): Promise<Entry | Failure> {
  const located = await locate(folder, id);
  return typeof located === 'string' ? located : fetchWhole(located);
}

/** The request with its details, however large. */
export async function fetchWhole({ entry: { id }, sockets }: Located): Promise<Entry | Failure> {
  const replies = [];
  for (const socket of sockets) {
    const reply = await askBroker(socket, { op: 'get', id, withDetails: true }, GET_REPLY);
    const entry = entryIn(reply, id);
    if (entry?.details) return entry;
    replies.push(reply);
  }
  return failureIn(replies) ?? 'no_reply';
}

/** Every socket that claims the request gets the answer, so one that copies a real broker cannot swallow it. */
export async function answer(located: Located, optionId: string, key: KeyObject): Promise<'resolved' | Failure> {
  const { id, digest } = located.entry;
  const query = { op: 'answer', answer: signAnswer({ id, optionId, digest }, key) } as const;
  const replies = await Promise.all(located.sockets.map((socket) => askBroker(socket, query, ANSWER_REPLY)));
  if (replies.some((reply) => resultIn(reply) === 'resolved')) return 'resolved';
  return failureIn(replies) ?? (replies.includes('silent') ? 'no_reply' : 'not_found');
}

/** A failure's code word, and what it means. */
export function explain(failure: Failure, entry?: Entry): string {
  const offered = entry?.options.map(({ optionId }) => optionId).join(', ');
  const hint = failure === 'option_not_offered' && offered ? `; it offers ${offered}` : '';
  return `${failure}: ${EXPLANATIONS[failure]}${hint}`;
}

function entryIn(reply: string | { request: Entry } | { result: Result }, id: string): Entry | undefined {
  return typeof reply === 'object' && 'request' in reply && reply.request.id === id ? reply.request : undefined;
}

function resultIn(reply: string | object): unknown {
  return typeof reply === 'object' && 'result' in reply ? reply.result : undefined;
}

/** The one that says most: all brokers but one say `not_found`. */
function failureIn(replies: readonly (string | object)[]): Failure | undefined {
  return FAILURES.find((failure) => replies.some((reply) => resultIn(reply) === failure));
}

import type { KeyObject } from 'node:crypto';
import { signAnswer } from '../keys/signed-answer.js';
import { type Decided, digestOf, FAILURES, requestOf, type Result } from '../protocol.js';
import type { Failure } from './failures.js';
import { ANSWER_REPLY, type Entry, GET_REPLY, LIST_REPLY, REVEAL_REPLY, REVEALED } from './replies.js';
import type { NoReply, Transport } from './transport.js';

/** A shorter start of an id would too often fit a request that came after the person looked. */
const MIN_PREFIX = 4;

export interface Listing {
  readonly entries: readonly Entry[];
  readonly recent: readonly Decided[];
  /** The brokers that gave no usable reply. */
  readonly silent: readonly string[];
  /** The brokers on the bus that have other approvers. */
  readonly foreign: readonly string[];
}

/** A waiting request, and the brokers that say it is theirs. */
export interface Located {
  readonly entry: Entry;
  readonly brokers: readonly string[];
}

/** What a person or a supervising tool can do with the waiting requests, over either transport. */
export class Inbox {
  readonly transport: Transport;

  constructor(transport: Transport) {
    this.transport = transport;
  }

  /** Asks every broker at once. */
  async list(): Promise<Listing> {
    const replies = await this.transport.askAll({ op: 'list' }, LIST_REPLY);
    const listings = [...replies.values()].filter((reply) => typeof reply === 'object' && 'requests' in reply);
    const brokersThatAre = (what: NoReply): string[] => [...replies.keys()].filter((key) => replies.get(key) === what);
    return {
      entries: oldestFirst(listings.flatMap(({ requests }) => requests)),
      recent: listings.flatMap(({ recent }) => recent),
      silent: brokersThatAre('silent'),
      foreign: brokersThatAre('foreign'),
    };
  }

  /** Takes an id, or the start of exactly one. */
  async locate(id: string): Promise<Located | Failure> {
    if (requestOf(id) === undefined) return this.#locateByPrefix(id);
    const query = { op: 'get', id, withDetails: false } as const;
    const replies = await this.transport.askAll(query, GET_REPLY, (reply) => entryIn(reply, id) !== undefined);
    const claims = [...replies].flatMap(([broker, reply]) => {
      const entry = entryIn(reply, id);
      return entry ? [{ broker, entry }] : [];
    });
    if (claims[0]) return { entry: claims[0].entry, brokers: claims.map(({ broker }) => broker) };
    return failureIn([...replies.values()]) ?? 'not_found';
  }

  /** The request with its details, however large. With an approver's key, nothing in them is masked. */
  async show({ entry, brokers }: Located, key?: KeyObject): Promise<Entry | Failure> {
    const failures: Failure[] = [];
    for (const broker of brokers) {
      const shown = await (key && entry.revealedDigest ? this.#reveal(broker, entry, key) : this.#fetch(broker, entry));
      if (typeof shown === 'object') return shown;
      failures.push(shown);
    }
    return FAILURES.find((failure) => failures.includes(failure)) ?? 'no_reply';
  }

  /** Every broker that claims the request gets the answer, so one that copies a real broker cannot swallow it. */
  async answer({ entry, brokers }: Located, optionId: string, key: KeyObject): Promise<'resolved' | Failure> {
    const query = { op: 'answer', answer: signAnswer({ id: entry.id, optionId, digest: entry.digest }, key) } as const;
    const replies = await Promise.all(brokers.map((broker) => this.transport.ask(broker, query, ANSWER_REPLY)));
    if (replies.some((reply) => resultIn(reply) === 'resolved')) return 'resolved';
    return failureIn(replies) ?? (replies.includes('silent') ? 'no_reply' : 'not_found');
  }

  async #locateByPrefix(prefix: string): Promise<Located | Failure> {
    const { entries, recent, silent } = await this.list();
    const [own = ''] = prefix.split('-');
    const waiting = entries.filter(({ id }) => id.startsWith(prefix));
    // One that has just ended counts too: it may be the one that the person saw.
    const ended = recent.filter(({ request }) => request.startsWith(own));
    const [entry] = waiting;
    if (waiting.length + ended.length > 1) return 'ambiguous';
    if (ended[0]) return ended[0].outcome === 'cancelled' ? 'stale' : 'already_resolved';
    if (entry === undefined) return 'not_found';
    const couldFitAnother = prefix.length < MIN_PREFIX || (silent.length > 0 && own !== requestOf(entry.id));
    return couldFitAnother ? 'ambiguous' : this.locate(entry.id);
  }

  async #fetch(broker: string, { id }: Entry): Promise<Entry | Failure> {
    const reply = await this.transport.ask(broker, { op: 'get', id, withDetails: true }, GET_REPLY);
    const entry = entryIn(reply, id);
    return entry?.details ? entry : (failureIn([reply]) ?? 'no_reply');
  }

  async #reveal(broker: string, { revealedDigest, ...entry }: Entry, key: KeyObject): Promise<Entry | Failure> {
    const reply = await this.transport.ask(broker, { op: 'reveal', id: entry.id }, REVEAL_REPLY);
    if (typeof reply === 'string' || 'result' in reply) return failureIn([reply]) ?? 'no_reply';
    const { Opener } = await import('../keys/sealing.js');
    try {
      const opened = await new Opener(key).open(Buffer.from(reply.sealed, 'base64'), entry.id);
      if (opened === undefined) return 'bad_signature';
      // Anyone can seal a text to a public key. Only the digest in the summary shows that it is this request's.
      return digestOf(opened.text) === revealedDigest
        ? { ...entry, ...REVEALED.parse(JSON.parse(opened.text)) }
        : 'stale';
    } catch {
      return 'no_reply';
    }
  }
}

/** Ties go by id, and a request that two brokers list is there once. */
export function oldestFirst(entries: readonly Entry[]): Entry[] {
  const unique = new Map(entries.map((entry) => [entry.id, entry]));
  const isEarlier = (first: Entry, second: Entry): boolean =>
    first.createdAt === second.createdAt ? first.id < second.id : first.createdAt < second.createdAt;
  return [...unique.values()].toSorted((first, second) => (isEarlier(first, second) ? -1 : 1));
}

function entryIn(reply: NoReply | { request: Entry } | { result: Result }, id: string): Entry | undefined {
  return typeof reply === 'object' && 'request' in reply && reply.request.id === id ? reply.request : undefined;
}

function resultIn(reply: NoReply | object): unknown {
  if (reply === 'foreign') return 'bad_signature';
  return typeof reply === 'object' && 'result' in reply ? reply.result : undefined;
}

/** The one that says most: all brokers but one say `not_found`. */
function failureIn(replies: readonly (NoReply | object)[]): Failure | undefined {
  return FAILURES.find((failure) => replies.some((reply) => resultIn(reply) === failure));
}

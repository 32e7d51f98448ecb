import type { KeyObject } from 'node:crypto';
import { signAnswer } from '../keys/signed-answer.js';
import { type AnswerReply, type Decided, digestOf, FAILURES, requestOf } from '../protocol.js';
import type { Failed } from './failures.js';
import { ANSWER_REPLY, type Entry, GET_REPLY, LIST_REPLY, REVEAL_REPLY, REVEALED } from './replies.js';
import type { NoReply, Transport } from './transport.js';

/** A shorter start of an id would too often fit a request that came after the person looked. */
const MIN_PREFIX = 4;

type Refusal = NoReply | AnswerReply;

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

/** The broker took the answer. One of an earlier release does not say what came of it. */
export interface Resolved {
  readonly failure?: undefined;
  readonly decided?: Decided;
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
    const brokersThatAre = (...states: unknown[]): string[] =>
      [...replies.keys()].filter((key) => states.includes(replies.get(key)));
    return {
      entries: oldestFirst(listings.flatMap(({ requests }) => requests)),
      recent: listings.flatMap(({ recent }) => recent),
      silent: brokersThatAre('silent', 'busy'),
      foreign: brokersThatAre('foreign'),
    };
  }

  /** Takes an id, or the start of exactly one. */
  async locate(id: string): Promise<Located | Failed> {
    if (requestOf(id) === undefined) return this.#locateByPrefix(id);
    const query = { op: 'get', id, withDetails: false } as const;
    const replies = await this.transport.askAll(query, GET_REPLY, (reply) => entryIn(reply, id) !== undefined);
    const claims = [...replies].flatMap(([broker, reply]) => {
      const entry = entryIn(reply, id);
      return entry ? [{ broker, entry }] : [];
    });
    if (claims[0]) return { entry: claims[0].entry, brokers: claims.map(({ broker }) => broker) };
    return failureIn([...replies.values()].filter((reply) => typeof reply === 'object' || reply === 'foreign'));
  }

  /** The request with its details, however large. With an approver's key, nothing in them is masked. */
  async show({ entry, brokers }: Located, key?: KeyObject): Promise<Entry | Failed> {
    const replies: Refusal[] = [];
    for (const broker of brokers) {
      const shown = await (key && entry.revealedDigest ? this.#reveal(broker, entry, key) : this.#fetch(broker, entry));
      if (typeof shown === 'object' && 'id' in shown) return shown;
      replies.push(shown);
    }
    return failureIn(replies);
  }

  /** Every broker that claims the request gets the answer, so one that copies a real broker cannot swallow it. */
  async answer({ entry, brokers }: Located, optionId: string, key: KeyObject): Promise<Resolved | Failed> {
    const choice = { id: entry.id, optionId, digest: entry.digest };
    const answer = signAnswer(choice, key);
    const send = async (broker: string): Promise<Refusal> => {
      const reply = await this.transport.ask(broker, { op: 'answer', answer }, ANSWER_REPLY);
      if (typeof reply === 'string' || reply.nonce === undefined) return reply;
      // The two clocks differ, so the broker's nonce has to date the signature.
      return this.transport.ask(broker, { op: 'answer', answer: signAnswer(choice, key, reply.nonce) }, ANSWER_REPLY);
    };
    const replies = await Promise.all(brokers.map(send));
    const taken = replies.filter((reply) => typeof reply === 'object').find(({ result }) => result === 'resolved');
    return taken ? { decided: taken.decided } : failureIn(replies);
  }

  async #locateByPrefix(prefix: string): Promise<Located | Failed> {
    const { entries, recent, silent } = await this.list();
    const [own = ''] = prefix.split('-');
    const waiting = entries.filter(({ id }) => id.startsWith(prefix));
    // One that has just ended counts too: it may be the one that the person saw.
    const ended = recent.filter(({ request }) => request.startsWith(own));
    const [[entry], [decided]] = [waiting, ended];
    if (waiting.length + ended.length > 1) return { failure: 'ambiguous' };
    if (decided) return { failure: decided.outcome === 'cancelled' ? 'stale' : 'already_resolved', decided };
    if (entry === undefined) return { failure: 'not_found' };
    const couldFitAnother = prefix.length < MIN_PREFIX || (silent.length > 0 && own !== requestOf(entry.id));
    return couldFitAnother ? { failure: 'ambiguous' } : this.locate(entry.id);
  }

  async #fetch(broker: string, { id }: Entry): Promise<Entry | Refusal> {
    const reply = await this.transport.ask(broker, { op: 'get', id, withDetails: true }, GET_REPLY);
    if (typeof reply === 'string' || 'result' in reply) return reply;
    const entry = entryIn(reply, id);
    return entry?.details ? entry : 'silent';
  }

  async #reveal(broker: string, { revealedDigest, ...entry }: Entry, key: KeyObject): Promise<Entry | Refusal> {
    const reply = await this.transport.ask(broker, { op: 'reveal', id: entry.id }, REVEAL_REPLY);
    if (typeof reply === 'string' || 'result' in reply) return reply;
    const { Opener } = await import('../keys/sealing.js');
    try {
      const opened = await new Opener(key).open(Buffer.from(reply.sealed, 'base64'), entry.id);
      if (opened === undefined) return 'foreign';
      // Anyone can seal a text to a public key. Only the digest in the summary shows that it is this request's.
      return digestOf(opened.text) === revealedDigest
        ? { ...entry, ...REVEALED.parse(JSON.parse(opened.text)) }
        : { result: 'stale' };
    } catch {
      return 'silent';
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

function entryIn(reply: Refusal | { request: Entry }, id: string): Entry | undefined {
  return typeof reply === 'object' && 'request' in reply && reply.request.id === id ? reply.request : undefined;
}

/** The one that says most. All brokers but one say `not_found`, so that holds only if all have replied. */
function failureIn(replies: readonly (Refusal | { request: Entry })[]): Failed {
  const results = replies.flatMap((reply): AnswerReply[] => {
    if (reply === 'foreign') return [{ result: 'bad_signature' }];
    return typeof reply === 'object' && 'result' in reply ? [reply] : [];
  });
  for (const failure of FAILURES) {
    const found = results.find(({ result }) => result === failure);
    if (found && failure !== 'not_found') return { failure, decided: found.decided };
  }
  if (replies.includes('silent')) return { failure: 'no_reply' };
  return { failure: replies.includes('unreachable') || replies.includes('busy') ? 'not_sent' : 'not_found' };
}

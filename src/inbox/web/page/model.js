// All that the page knows. The rest of the page draws it, and infers nothing.
/**
 * @import { Decided, Ending, Entry, Option, Update } from './api.js'
 *
 * Only with `replying` is a request known to be waiting. With `no-server`, the page has lost `acp-broker ui` itself.
 * @typedef {'replying' | 'silent' | 'unreachable' | 'no-server'} Reach
 *
 * An answer that has not ended its request. It is `unconfirmed` if it was sent and nothing came back, `expired` once it
 * is too old to take effect, and `refused` if the broker said no.
 * @typedef {'sending' | 'not-sent' | 'unconfirmed' | 'expired' | 'refused'} Fate
 * @typedef {{ option: Option, at: Date, fate: Fate, why?: string }} Attempt
 */
import { isServerThere, sendAnswer } from './api.js';

/** How long an answer may go unconfirmed before the card says so. */
const CONFIRM_MS = 1500;
/** A signature is good for a minute, by a clock that may be up to a minute behind. */
const EXPIRY_MS = 120_000;
/** @type {Ending} */
const UNEXPLAINED = { outcome: 'unknown', text: 'No longer waiting', notes: [] };

/** What is known of one request. */
export class Tracked {
  /** @type {Reach} */
  reach = 'replying';
  /** @type {Ending | undefined} */
  ending;
  /** Oldest first. @type {Attempt[]} */
  attempts = [];
  onChange = () => {};

  /** @param {Entry} entry */
  constructor(entry) {
    this.entry = entry;
  }

  get isSending() {
    return this.attempts.some(({ fate }) => fate === 'sending');
  }

  /** Nothing is ever sent again by itself. Gives the cause if the broker refuses the answer. @param {Option} option */
  async answer(option) {
    /** @type {Attempt} */
    const attempt = { option, at: new Date(), fate: 'sending' };
    this.attempts = [...this.attempts.filter(({ fate }) => fate === 'unconfirmed'), attempt];
    this.onChange();
    if (!(await isServerThere())) return this.#settle(attempt, 'not-sent');

    const slow = setTimeout(() => this.#settle(attempt, 'unconfirmed'), CONFIRM_MS);
    const { failure, message, ending } = await sendAnswer(this.entry, option);
    clearTimeout(slow);
    if (failure === 'not_sent') return this.#settle(attempt, 'not-sent');
    if (failure === 'no_reply') {
      setTimeout(() => this.#settle(attempt, 'expired'), EXPIRY_MS);
      return this.#settle(attempt, 'unconfirmed');
    }
    if (ending) {
      this.attempts = [];
      this.ending = ending;
      return this.onChange();
    }
    attempt.why = message;
    this.#settle(attempt, 'refused');
    return message;
  }

  /** @param {Attempt} attempt @param {Fate} fate */
  #settle(attempt, fate) {
    attempt.fate = fate;
    this.onChange();
  }
}

export class Model {
  /** By id, with the ended ones that are still on the page. @type {Map<string, Tracked>} */
  requests = new Map();
  /** @type {Decided[]} */
  recent = [];
  /** Why more may be waiting than the page has. @type {string[]} */
  gaps = [];
  /** Until each broker has had the time to reply. */
  isLooking = true;

  /**
   * Gives the requests that are new. One `replaces` another if it is the same request, and what it shows has changed.
   * @param {Update} update
   */
  apply({ open, unheard, added, ended, recent, gaps, isLooking }) {
    Object.assign(this, { recent, gaps, isLooking });
    const isOpen = new Set(open);
    const unlisted = [...this.requests.values()].filter(({ entry, ending }) => !ending && !isOpen.has(entry.id));
    const news = added
      .filter(({ id }) => !this.requests.has(id))
      .map((entry) => ({
        request: new Tracked(entry),
        replaces: unlisted.find((old) => requestOf(old.entry.id) === requestOf(entry.id)),
      }));
    for (const { request, replaces } of news) {
      if (replaces) this.requests.delete(replaces.entry.id);
      this.requests.set(request.entry.id, request);
    }
    for (const [id, request] of this.requests) {
      const told = ended[id] ?? recent.find((decided) => decided.request === requestOf(id));
      if (!isOpen.has(id)) request.ending = told ?? request.ending ?? UNEXPLAINED;
      else if (request.ending?.outcome === 'unknown') request.ending = undefined;
      request.reach = unheard[id] ?? 'replying';
    }
    return news;
  }

  loseServer() {
    this.gaps = ['not connected to acp-broker ui. If it has ended, start it again and open the address that it prints'];
    this.isLooking = false;
    for (const request of this.requests.values()) request.reach = 'no-server';
  }
}

/** The part of an id that stays when what is shown changes. @param {string} id */
function requestOf(id) {
  return id.split('-')[0];
}

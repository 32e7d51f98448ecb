/** @import { Entry, Update } from './api.js' */
import { Card } from './card.js';
import { byId, element } from './dom.js';

const LINGER_MS = 3000;

/**
 * The cards, kept still. A new one goes to the end, and one that has ended keeps its place until the person clears it,
 * looks away, or has nothing left to answer. The selection never passes to another request by itself:
 * only a request that arrives on an empty page is selected unasked.
 */
export class List {
  /** @type {Map<string, Card>} */
  #cards = new Map();
  /** @type {Card | undefined} */
  selected;
  #isFirstUpdate = true;
  /** @type {number | undefined} */
  #lingering;

  constructor() {
    document.addEventListener('visibilitychange', () => (document.hidden ? this.clear() : this.#holdAll()));
  }

  /** Gives the cards that are news. @param {Update} update */
  apply({ waiting, added, recent }) {
    const wasEmpty = this.#cards.size === 0;
    const stillWaiting = new Set(waiting);
    const outdated = [...this.#cards.values()].filter((card) => card.isWaiting && !stillWaiting.has(card.entry.id));
    const fresh = [];
    for (const entry of added) {
      const known = this.#cards.get(entry.id);
      const earlier = outdated.find((card) => requestOf(card.entry.id) === requestOf(entry.id));
      if (known?.isLost) known.revive();
      else if (!known && earlier) this.#replace(earlier, entry);
      else if (!known) fresh.push(this.#add(entry));
    }
    for (const [id, card] of this.#cards) {
      if (!stillWaiting.has(id)) card.end(recent.find(({ request }) => request === requestOf(id)));
    }
    if (document.hidden) this.clear();
    this.#refresh();
    if (fresh[0] && fresh.length === this.#countWaiting()) this.#welcome(fresh[0], wasEmpty);
    const news = this.#isFirstUpdate ? [] : fresh;
    this.#isFirstUpdate = false;
    return news;
  }

  /** @param {Card | undefined} card */
  select(card) {
    this.selected?.element.removeAttribute('aria-current');
    this.selected = card;
    card?.element.setAttribute('aria-current', 'true');
  }

  /** @param {Card} card */
  goTo(card) {
    const before = scrollY;
    this.select(card);
    card.element.focus({ preventScroll: true });
    card.scrollIntoView();
    if (scrollY !== before) card.hold();
  }

  /** Selects the next waiting request, or the previous one. @param {1 | -1} direction */
  step(direction) {
    const cards = direction === 1 ? [...this.#cards.values()] : [...this.#cards.values()].toReversed();
    const ahead = this.selected ? cards.slice(cards.indexOf(this.selected) + 1) : cards;
    const next = ahead.find((card) => card.isWaiting && !card.isSending);
    if (next) this.goTo(next);
  }

  clear() {
    const ended = [...this.#cards.values()].filter((card) => !card.isWaiting);
    for (const card of ended) {
      card.element.remove();
      this.#cards.delete(card.entry.id);
      if (card === this.selected) this.select(undefined);
    }
    if (ended.length === 0) return;
    // The history can keep the page long, which would leave the window over a blank column.
    const { bottom } = byId('requests').getBoundingClientRect();
    if (bottom < innerHeight / 2) scrollBy(0, bottom - innerHeight);
    this.#holdAll();
    this.#refresh();
  }

  /** @param {Entry} entry */
  #add(entry) {
    const card = new Card(entry, (change) => (change === 'resized' ? this.#holdAll() : this.#refresh()));
    card.element.addEventListener('focusin', () => this.select(card));
    this.#cards.set(entry.id, card);
    byId('requests').append(card.element);
    return card;
  }

  /** The agent has sent more about a request. @param {Card} old @param {Entry} entry */
  #replace(old, entry) {
    const card = this.#add(entry);
    old.element.replaceWith(card.element);
    const cards = [...this.#cards.values()].filter((each) => each !== card).map((each) => (each === old ? card : each));
    this.#cards = new Map(cards.map((each) => [each.entry.id, each]));
    if (this.selected === old) this.select(card);
    this.#holdAll();
  }

  /** Brings a new request into view when no older one waits. @param {Card} card @param {boolean} wasEmpty */
  #welcome(card, wasEmpty) {
    if (!wasEmpty) return card.scrollIntoView();
    this.select(card);
    scrollTo(0, 0);
  }

  #countWaiting() {
    return [...this.#cards.values()].filter((card) => card.isWaiting).length;
  }

  #holdAll() {
    for (const card of this.#cards.values()) card.hold();
  }

  #refresh() {
    const waiting = this.#countWaiting();
    document.title = `${waiting > 0 ? `(${waiting}) ` : ''}Inbox · acp-broker`;
    byId('count').replaceChildren(...(waiting > 0 ? [String(waiting), element('span', 'wide', ' waiting')] : []));
    byId('empty').hidden = this.#cards.size > 0;
    byId('clear').hidden = this.#cards.size === waiting;
    if (waiting === 0 && this.#cards.size > 0) this.#lingering ??= setTimeout(() => this.clear(), LINGER_MS);
    else {
      clearTimeout(this.#lingering);
      this.#lingering = undefined;
    }
  }
}

/** The part of an id that stays when what is shown changes. @param {string} id */
function requestOf(id) {
  return id.split('-')[0];
}

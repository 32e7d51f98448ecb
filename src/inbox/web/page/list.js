/** @import { Update } from './api.js' */
import { Card } from './card.js';
import { byId, element } from './dom.js';

const LINGER_MS = 3000;

/**
 * The cards, kept still. A new one goes to the end, and one that has ended keeps its place until the person clears it,
 * looks away, or has nothing left to answer. The selection never passes to another request by itself.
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
    const fresh = [];
    for (const entry of added) {
      const known = this.#cards.get(entry.id);
      if (!known) fresh.push(this.#add(entry));
      else if (known.element.dataset.outcome === 'gone') known.revive();
    }
    const stillWaiting = new Set(waiting);
    for (const [id, card] of this.#cards) {
      if (!stillWaiting.has(id)) card.end(recent.find(({ request }) => id.startsWith(`${request}-`)));
    }
    if (document.hidden) this.clear();
    this.#refresh();
    if (!this.#isFirstUpdate) return fresh;
    this.#isFirstUpdate = false;
    this.select(fresh[0]);
    return [];
  }

  /** @param {Card | undefined} card */
  select(card) {
    this.selected?.element.removeAttribute('aria-current');
    this.selected = card;
    card?.element.setAttribute('aria-current', 'true');
  }

  /** @param {Card} card */
  reveal(card) {
    const before = scrollY;
    this.select(card);
    card.element.focus({ preventScroll: true });
    card.element.scrollIntoView({ block: card.element.offsetHeight > innerHeight ? 'start' : 'nearest' });
    if (scrollY !== before) card.hold();
  }

  /** Selects the next waiting request, or the previous one. @param {1 | -1} direction */
  step(direction) {
    const cards = direction === 1 ? [...this.#cards.values()] : [...this.#cards.values()].toReversed();
    const ahead = this.selected ? cards.slice(cards.indexOf(this.selected) + 1) : cards;
    const next = ahead.find((card) => card.isWaiting && !card.isSending);
    if (next) this.reveal(next);
  }

  clear() {
    const ended = [...this.#cards.values()].filter((card) => !card.isWaiting);
    for (const card of ended) {
      card.element.remove();
      this.#cards.delete(card.entry.id);
      if (card === this.selected) this.select(undefined);
    }
    if (ended.length === 0) return;
    this.#holdAll();
    this.#refresh();
  }

  /** @param {import('./api.js').Entry} entry */
  #add(entry) {
    const card = new Card(entry, (change) => (change === 'opened' ? this.#holdAll() : this.#refresh()));
    card.element.addEventListener('focusin', () => this.select(card));
    this.#cards.set(entry.id, card);
    byId('requests').append(card.element);
    return card;
  }

  #holdAll() {
    for (const card of this.#cards.values()) card.hold();
  }

  #refresh() {
    const waiting = [...this.#cards.values()].filter((card) => card.isWaiting).length;
    document.title = `${waiting > 0 ? `(${waiting}) ` : ''}Inbox · acp-broker`;
    byId('count').replaceChildren(...(waiting > 0 ? [String(waiting), element('span', 'wide', ' waiting')] : []));
    byId('empty').hidden = this.#cards.size > 0;
    byId('clear').hidden = this.#cards.size === waiting;
    clearTimeout(this.#lingering);
    if (waiting === 0) this.#lingering = setTimeout(() => this.clear(), LINGER_MS);
  }
}

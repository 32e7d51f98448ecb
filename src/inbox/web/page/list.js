/** @import { Model, Tracked } from './model.js' */
import { Card } from './card.js';
import { byId } from './dom.js';
import { showOverview } from './overview.js';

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
  #isHoldQueued = false;
  #model;

  /** @param {Model} model */
  constructor(model) {
    this.#model = model;
    document.addEventListener('visibilitychange', () => (document.hidden ? this.clear() : this.#holdAll()));
  }

  /** Gives the cards that are news. @param {ReturnType<Model['apply']>} added */
  draw(added) {
    const wasEmpty = this.#cards.size === 0;
    const fresh = [];
    for (const { request, replaces } of added) {
      const earlier = replaces && this.#cards.get(replaces.entry.id);
      if (earlier) this.#replace(earlier, request);
      else fresh.push(this.#add(request));
    }
    for (const card of this.#cards.values()) card.draw();
    if (document.hidden) this.clear();
    this.#refresh();
    if (fresh[0] && fresh.length === this.#open().length) this.#welcome(fresh[0], wasEmpty);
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
    const next = ahead.find((card) => card.isOpen && !card.request.isSending);
    if (next) this.goTo(next);
  }

  clear() {
    const ended = [...this.#cards.values()].filter((card) => !card.isOpen);
    for (const card of ended) {
      card.element.remove();
      this.#cards.delete(card.entry.id);
      this.#model.requests.delete(card.entry.id);
      if (card === this.selected) this.select(undefined);
    }
    if (ended.length === 0) return;
    // The history can keep the page long, which would leave the window over a blank column.
    const { bottom } = byId('requests').getBoundingClientRect();
    if (bottom < innerHeight / 2) scrollBy(0, bottom - innerHeight);
    this.#holdAll();
    this.#refresh();
  }

  /** @param {Tracked} request */
  #add(request) {
    const card = new Card(request, () => this.#holdAllSoon());
    request.onChange = () => {
      card.draw();
      this.#refresh();
    };
    card.element.addEventListener('focusin', () => this.select(card));
    this.#cards.set(request.entry.id, card);
    byId('requests').append(card.element);
    return card;
  }

  /** What a request shows has changed. @param {Card} old @param {Tracked} request */
  #replace(old, request) {
    const card = this.#add(request);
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

  #open() {
    return [...this.#cards.values()].filter((card) => card.isOpen);
  }

  /** Once, however many cards have changed their size, and before the next click or key. */
  #holdAllSoon() {
    if (this.#isHoldQueued) return;
    this.#isHoldQueued = true;
    queueMicrotask(() => {
      this.#isHoldQueued = false;
      this.#holdAll();
    });
  }

  #holdAll() {
    for (const card of this.#cards.values()) card.hold();
  }

  #refresh() {
    showOverview(this.#model);
    if (this.#open().length === 0 && this.#cards.size > 0)
      this.#lingering ??= setTimeout(() => this.clear(), LINGER_MS);
    else {
      clearTimeout(this.#lingering);
      this.#lingering = undefined;
    }
  }
}

/** @import { Ending, Entry, Option } from './api.js' */
import { sendAnswer } from './api.js';
import { Details } from './details.js';
import { byId, element, toast } from './dom.js';
import { heading, reasons } from './heading.js';
import { isRejection, Options } from './options.js';
import { endingText, scopeOf } from './words.js';

/** How long a card takes no answer after it has appeared or moved: the hand was aiming at something else. */
const SETTLE_MS = 700;
/** How long an answer may go unconfirmed before the card says so. */
const CONFIRM_MS = 1500;
/** How much of a card must show above its buttons for a key to answer it. */
const IN_SIGHT_PX = 200;

/** One request. Its height changes only by what the person does with it. */
export class Card {
  isWaiting = true;
  isSending = false;
  /** @type {number | undefined} */
  #settling;
  /** The answers that were sent and never confirmed, in order. @type {Set<Option>} */
  #unconfirmed = new Set();
  #outcome = element('p', 'outcome');
  #status = element('p', 'status');
  #options;
  #onChange;

  /** @param {Entry} entry @param {(change: 'resized' | 'ended') => void} onChange */
  constructor(entry, onChange) {
    this.entry = entry;
    this.#onChange = onChange;
    this.details = new Details(entry, () => onChange('resized'));
    this.#options = new Options(entry.options, (option) => this.#answer(option));
    this.#status.role = 'status';
    const footer = element('footer', '', this.#options.element, this.#outcome, this.#status);
    this.element = element('article', 'card', ...heading(entry), this.details.element, reasons(entry), footer);
    this.element.tabIndex = -1;
    this.element.dataset.id = entry.id;
    this.element.ariaLabel = `${entry.tool}: ${entry.title}`;
    this.hold();
  }

  /** Whether it ended without a word from its broker, which may come back. */
  get isLost() {
    return this.element.dataset.outcome === 'unknown';
  }

  hold() {
    clearTimeout(this.#settling);
    this.#settling = setTimeout(() => {
      this.#settling = undefined;
      this.#enable();
    }, SETTLE_MS);
    this.#enable();
  }

  scrollIntoView() {
    this.element.scrollIntoView({ block: this.element.offsetHeight > innerHeight ? 'start' : 'nearest' });
  }

  /** A key answers only what is in sight. Otherwise it brings the request into sight. @param {string} key */
  press(key) {
    const button = this.#options.buttonFor(key);
    if (!button || !this.isWaiting) return;
    if (this.#isInSight(button)) return button.click();
    this.element.scrollIntoView({ block: 'nearest' });
    if (!this.#isInSight(button)) button.scrollIntoView({ block: 'end' });
    this.hold();
  }

  /** @param {Ending | undefined} ending */
  end(ending) {
    const wasWaiting = this.isWaiting;
    this.isWaiting = false;
    if (ending || wasWaiting) {
      this.element.dataset.outcome = ending?.outcome ?? 'unknown';
      this.#outcome.textContent = ending ? endingText(ending) : 'No longer waiting';
    }
    // Hidden and not removed, so that the cards below stay where they are.
    if (!this.isLost) this.#status.style.visibility = 'hidden';
    this.#enable();
  }

  /** Its broker was out of reach, and is back. */
  revive() {
    this.isWaiting = true;
    delete this.element.dataset.outcome;
    this.#outcome.textContent = '';
    this.hold();
  }

  /** The button, and the request above it, lie between the top bar and the window's edge. @param {Element} button */
  #isInSight(button) {
    const ceiling = byId('bar').getBoundingClientRect().bottom;
    const { top, bottom } = button.getBoundingClientRect();
    const needed = Math.min(IN_SIGHT_PX, (innerHeight - ceiling) / 4, top - this.element.getBoundingClientRect().top);
    return top - ceiling >= needed && bottom <= innerHeight + 1;
  }

  /** @param {Option} option */
  async #answer(option) {
    this.isSending = true;
    this.#enable();
    const slow = setTimeout(() => {
      this.isSending = false;
      this.#markUnconfirmed(option);
    }, CONFIRM_MS);
    const { failure, message } = await sendAnswer(this.entry, option);
    clearTimeout(slow);
    this.isSending = false;
    this.#enable();
    if (failure === 'no_reply') return this.#markUnconfirmed(option);
    if (failure) return toast(`“${option.name}” was not taken: ${message}.`);
    this.end({ outcome: isRejection(option) ? 'deny' : 'allow', by: 'inbox', scope: scopeOf(option) });
    this.#onChange('ended');
  }

  /** @param {Option} option */
  #markUnconfirmed(option) {
    if (!this.isWaiting || this.#unconfirmed.has(option)) return this.#enable();
    this.#unconfirmed.add(option);
    const names = [...this.#unconfirmed].map(({ name }) => `“${name}”`).join(', then ');
    const order = this.#unconfirmed.size > 1 ? 'The first one counts.' : 'A later answer cannot take it back.';
    this.#status.textContent = `Sent, and may still take effect: ${names}. The broker has not replied. ${order}`;
    this.#onChange('resized');
  }

  #enable() {
    const isReady = this.isWaiting && !this.isSending && this.#settling === undefined;
    this.#options.enable((option) => isReady && (this.entry.details !== null || isRejection(option)));
  }
}

/** @import { Option } from './api.js' */
/** @import { Tracked } from './model.js' */
import { dismiss } from './api.js';
import { Details } from './details.js';
import { byId, element, toast } from './dom.js';
import { heading, reasons } from './heading.js';
import { isRejection, Options } from './options.js';
import { attemptsText, reachText, refusalText } from './status.js';

/** How long a card takes no answer after it has appeared or moved: the hand was aiming at something else. */
const SETTLE_MS = 700;
/** How much of a card must show above its buttons for a key to answer it. */
const IN_SIGHT_PX = 200;
/** For how many frames a scroll to the buttons follows them. */
const SCROLL_FRAMES = 20;

/** Draws one request. It keeps its height when the request ends. */
export class Card {
  /** @type {number | undefined} */
  #settling;
  #outcome = element('div', 'outcome');
  #reach = element('span', '');
  #dismiss = element('button', '', 'Dismiss');
  #attempts = element('span', '');
  #retry = element('button', '', 'Try again');
  #options;
  #onResize;

  /** @param {Tracked} request @param {() => void} onResize */
  constructor(request, onResize) {
    const { entry } = request;
    this.request = request;
    this.entry = entry;
    this.#onResize = onResize;
    this.details = new Details(entry, onResize);
    this.#options = new Options(entry, (option) => this.#answer(option));
    this.#dismiss.title = 'Takes the card away without answering. It comes back if its broker does.';
    this.#dismiss.onclick = () => dismiss(entry);
    this.#retry.onclick = () => this.#unsent && this.#answer(this.#unsent);
    const notices = [
      element('p', 'status reach', this.#reach, this.#dismiss),
      element('p', 'status attempts', this.#attempts, this.#retry),
    ];
    for (const notice of notices) notice.role = 'status';
    const footer = element('footer', '', this.#options.element, this.#outcome, ...notices);
    this.element = element('article', 'card', ...heading(entry), this.details.element, reasons(entry), footer);
    this.element.tabIndex = -1;
    this.element.dataset.id = entry.id;
    this.element.ariaLabel = `${entry.tool}: ${entry.title}`;
    this.hold();
  }

  /** Whether it has not been heard to end. */
  get isOpen() {
    return this.request.ending === undefined;
  }

  get #unsent() {
    return this.request.attempts.find(({ fate }) => fate === 'not-sent')?.option;
  }

  draw() {
    const { ending, reach, isSending } = this.request;
    this.#enable();
    if (ending) {
      const warnings = ending.notes.filter(({ isWarning }) => isWarning);
      this.element.dataset.outcome = ending.outcome;
      this.#outcome.replaceChildren(
        element('b', '', ending.text),
        ...warnings.map(({ text }) => element('p', '', text)),
      );
      // Its notices are hidden and not removed, so that the cards below stay where they are.
      return this.details.conceal();
    }
    const wasEnded = this.element.dataset.outcome !== undefined;
    delete this.element.dataset.outcome;
    this.#outcome.replaceChildren();
    if (wasEnded) this.#onResize();
    if (isSending) return;
    const [reachNow, attemptsNow] = [reachText(this.request), attemptsText(this.request)];
    this.#dismiss.hidden = reach === 'no-server';
    this.#retry.hidden = this.#unsent === undefined;
    if (reachNow === this.#reach.textContent && attemptsNow === this.#attempts.textContent) return;
    this.#reach.textContent = reachNow;
    this.#attempts.textContent = attemptsNow;
    this.#onResize();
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
  async press(key) {
    const button = this.#options.buttonFor(key);
    if (!button || !this.isOpen) return;
    if (this.#isInSight(button)) return button.click();
    this.element.scrollIntoView({ block: 'nearest' });
    // A large text is laid out only as it comes into sight, and then pushes the buttons further down.
    for (let frame = 0; frame < SCROLL_FRAMES; frame++) {
      if (!this.#isInSight(button)) {
        this.#options.element.scrollIntoView({ block: 'end' });
        if (!this.#isInSight(button)) button.scrollIntoView({ block: 'end' });
        this.hold();
      } else if (frame === 0) this.hold();
      if (!this.element.querySelector('.lazy')) return;
      await new Promise(requestAnimationFrame);
    }
  }

  /** The button, and the request above it, lie between the top bar and the window's edge. @param {Element} button */
  #isInSight(button) {
    const ceiling = byId('bar').getBoundingClientRect().bottom;
    const { top, bottom } = button.getBoundingClientRect();
    const needed = Math.min(IN_SIGHT_PX, (innerHeight - ceiling) / 4, top - this.element.getBoundingClientRect().top);
    return top - ceiling >= needed && bottom <= innerHeight + 1;
  }

  /** The card may be gone before a refusal can be read on it. @param {Option} option */
  async #answer(option) {
    const refusal = await this.request.answer(option);
    if (refusal) toast(refusalText(option.name, refusal));
  }

  #enable() {
    const isReady = this.isOpen && !this.request.isSending && this.#settling === undefined;
    this.#options.enable((option) => isReady && (this.entry.details !== null || isRejection(option)));
    this.#retry.disabled = this.#dismiss.disabled = !isReady;
  }
}

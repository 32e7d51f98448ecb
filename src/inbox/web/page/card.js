/** @import { Ending, Entry, Option } from './api.js' */
import { fetchDetails, sendAnswer } from './api.js';
import { renderBlock } from './blocks.js';
import { element, marked, toast } from './dom.js';
import { clock, endingText, lastPart, sizeText } from './words.js';

/** How long a card takes no answer after it has appeared or moved: the hand was aiming at something else. */
const SETTLE_MS = 700;

/** One request. Its height changes only when the person opens it. */
export class Card {
  isWaiting = true;
  isSending = false;
  /** @type {number | undefined} */
  #settling;
  #outcome = element('p', 'outcome');
  #details = element('div', 'details');
  #opener = element('button', 'opener');
  #buttons;
  #footer;
  #onChange;

  /** @param {Entry} entry @param {(change: 'opened' | 'ended') => void} onChange */
  constructor(entry, onChange) {
    this.entry = entry;
    this.#onChange = onChange;
    this.#buttons = new Map(entry.options.map((option) => [option, this.#button(option)]));
    this.#footer = element('footer', '', element('div', 'options', ...this.#buttons.values()), this.#outcome);
    this.element = element('article', 'card', ...heading(entry), this.#details, reasons(entry), this.#footer);
    this.element.tabIndex = -1;
    this.element.dataset.id = entry.id;
    this.element.ariaLabel = `${entry.tool}: ${entry.title}`;
    this.#opener.append(`Show all ${sizeText(entry.detailsBytes)} to allow it`, element('kbd', '', 'o'));
    this.#opener.onclick = () => this.open();
    this.#details.append(...(entry.details?.map(renderBlock) ?? [this.#opener]));
    this.hold();
  }

  hold() {
    clearTimeout(this.#settling);
    this.#settling = setTimeout(() => {
      this.#settling = undefined;
      this.#enable();
    }, SETTLE_MS);
    this.#enable();
  }

  /** Loads the details that were too large for the list. */
  async open() {
    if (this.entry.details || this.#opener.disabled || !this.isWaiting) return;
    this.#opener.disabled = true;
    const { details, message } = await fetchDetails(this.entry);
    this.#opener.disabled = false;
    if (!details) return toast(`Cannot show it: ${message}.`);
    this.entry.details = details;
    this.#details.replaceChildren();
    for (const block of details) this.#details.append(renderBlock(block));
    this.#onChange('opened');
  }

  /** A key answers only what is in sight. Otherwise it brings the options into sight. @param {string} key */
  press(key) {
    const { options } = this.entry;
    const option = options[Number(key) - 1] ?? options.find((offered) => shortcutOf(offered, options) === key);
    if (!option || !this.isWaiting) return;
    const { top, bottom } = this.#footer.getBoundingClientRect();
    if (top >= 0 && bottom <= innerHeight + 1) this.#buttons.get(option)?.click();
    else {
      this.#footer.scrollIntoView({ block: 'nearest' });
      this.hold();
    }
  }

  /** @param {Ending | undefined} ending */
  end(ending) {
    const wasWaiting = this.isWaiting;
    this.isWaiting = false;
    if (ending || wasWaiting) {
      this.element.dataset.outcome = ending?.outcome ?? 'gone';
      this.#outcome.textContent = ending ? endingText(ending) : 'No longer waiting';
    }
    this.#enable();
  }

  /** Its broker was out of reach, and is back. */
  revive() {
    this.isWaiting = true;
    delete this.element.dataset.outcome;
    this.#outcome.textContent = '';
    this.hold();
  }

  /** @param {Option} option */
  async #answer(option) {
    this.isSending = true;
    this.#enable();
    const { failure, message } = await sendAnswer(this.entry, option);
    this.isSending = false;
    if (failure) {
      toast(`Not answered: ${message} (${failure}).`);
      return this.#enable();
    }
    this.end({ outcome: isRejection(option) ? 'deny' : 'allow', by: 'inbox' });
    this.#onChange('ended');
  }

  /** @param {Option} option */
  #button(option) {
    const key = shortcutOf(option, this.entry.options);
    const button = element('button', isRejection(option) ? 'reject' : key ? 'allow' : '', marked(option.name));
    button.title = option.kind;
    if (key) {
      button.append(Object.assign(element('kbd', '', key), { ariaHidden: 'true' }));
      button.ariaKeyShortcuts = key;
    }
    button.onclick = () => this.#answer(option);
    return button;
  }

  #enable() {
    const isReady = this.isWaiting && !this.isSending && this.#settling === undefined;
    for (const [option, button] of this.#buttons) {
      button.disabled = !isReady || (this.entry.details === null && !isRejection(option));
    }
  }
}

/** @param {Option} option */
function isRejection({ kind }) {
  return kind.startsWith('reject_');
}

/** By kind, never by label. @param {Option} option @param {Option[]} options */
function shortcutOf(option, options) {
  if (option === options.find(({ kind }) => kind === 'allow_once')) return 'a';
  const rejections = options.filter(({ kind }) => kind === 'reject_once');
  // Where there are two, the one called `cancel` ends the whole turn.
  return option === (rejections.find(({ optionId }) => optionId !== 'cancel') ?? rejections[0]) ? 'r' : undefined;
}

/** @param {Entry} entry */
function heading({ tool, title, cwd, agent, origin, sessionId, createdAt, expiresAt, details }) {
  const times = element('span', 'times', ...(expiresAt ? [clock(expiresAt, { until: true })] : []), clock(createdAt));
  const workspace = element('h2', '', marked(cwd === null ? 'Unknown workspace' : lastPart(cwd)));
  const facts = [lastPart(agent ?? 'unnamed agent'), origin, ...(cwd === null ? [] : [cwd])];
  const source = element('p', 'source', ...facts.map((fact) => element('span', '', marked(fact))));
  source.title = `${agent ?? 'An unnamed agent'}, session ${sessionId}`;
  const repeats = title === tool || title === details?.[0]?.text.replaceAll('\n', '\\n');
  return [
    element('header', '', element('div', 'names', workspace, element('span', 'tool', marked(tool))), times),
    source,
    ...(repeats ? [] : [element('p', 'title', marked(title))]),
  ];
}

/** @param {Entry} entry */
function reasons({ reason, parts }) {
  const items = parts.map((part) =>
    element('li', '', element('code', '', marked(part.text)), ' ', marked(part.reason)),
  );
  return element('div', 'why', element('b', '', 'Not approved: '), marked(reason), element('ul', '', ...items));
}

/** @import { Entry, Option } from './api.js' */
import { element, marked, shortcut } from './dom.js';

/** A request's buttons. Those whose answer outlasts this request stand in a row of their own. */
export class Options {
  element = element('div', '');
  /** In the order in which they are drawn, which the number keys follow. */
  #options;
  #buttons;

  /** @param {Entry} entry @param {(option: Option) => void} choose */
  constructor({ options, noOffer }, choose) {
    const lasting = options.filter(({ kind }) => kind.endsWith('_always'));
    const once = options.filter((option) => !lasting.includes(option));
    this.#options = [...once, ...lasting];
    this.#buttons = new Map(this.#options.map((option) => [option, this.#button(option, choose)]));
    const buttons = [...this.#buttons.values()];
    this.element.append(element('div', 'options', ...buttons.splice(0, once.length)));
    if (buttons.length > 0) {
      this.element.append(element('div', 'options lasting', element('span', '', 'Don’t ask again:'), ...buttons));
    }
    if (noOffer) this.element.append(element('p', 'no-offer', marked(`Cannot be remembered: ${noOffer}.`)));
  }

  /** The button that a key stands for. @param {string} key */
  buttonFor(key) {
    const option = this.#options[Number(key) - 1] ?? this.#options.find((each) => this.#letterOf(each) === key);
    return option && this.#buttons.get(option);
  }

  /** @param {(option: Option) => boolean} isEnabled */
  enable(isEnabled) {
    for (const [option, button] of this.#buttons) button.disabled = !isEnabled(option);
  }

  /** @param {Option} option @param {(option: Option) => void} choose */
  #button(option, choose) {
    const letter = this.#letterOf(option);
    const place = this.#options.indexOf(option) + 1;
    const key = letter ?? (place <= 9 ? String(place) : undefined);
    const button = element('button', isRejection(option) ? 'reject' : letter ? 'allow' : '', labelOf(option));
    if (key) {
      button.append(shortcut(key));
      button.ariaKeyShortcuts = key;
    }
    button.onclick = () => choose(option);
    return button;
  }

  /** By kind, never by label. @param {Option} option */
  #letterOf(option) {
    if (option === this.#options.find(({ kind }) => kind === 'allow_once')) return 'a';
    const rejections = this.#options.filter(({ kind }) => kind === 'reject_once');
    // Where there are two, the one called `cancel` ends the whole turn.
    return option === (rejections.find(({ optionId }) => optionId !== 'cancel') ?? rejections[0]) ? 'r' : undefined;
  }
}

/** The broker's own options show each rule as it would be stored. @param {Option} option */
function labelOf({ optionId, name, rules }) {
  const scope = /^acp-broker:(session|project)$/.exec(optionId)?.[1];
  if (!rules || !scope) return marked(name);
  const codes = rules.flatMap((rule) => [' ', element('code', '', marked(rule))]);
  return element(
    'span',
    rules.length > 1 ? 'rules several' : 'rules',
    'In this ',
    element('b', '', scope),
    ', allow',
    ...codes,
  );
}

/** @param {Option} option */
export function isRejection({ kind }) {
  return kind.startsWith('reject_');
}

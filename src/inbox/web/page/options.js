/** @import { Option } from './api.js' */
import { element, marked, shortcut } from './dom.js';

/** A request's buttons. Those whose answer outlasts this request stand in a row of their own. */
export class Options {
  element = element('div', '');
  #options;
  #buttons;

  /** @param {Option[]} options @param {(option: Option) => void} choose */
  constructor(options, choose) {
    this.#options = options;
    this.#buttons = new Map(options.map((option) => [option, this.#button(option, choose)]));
    const row = (/** @type {boolean} */ lasts) =>
      [...this.#buttons].filter(([{ kind }]) => kind.endsWith('_always') === lasts).map(([, button]) => button);
    this.element.append(element('div', 'options', ...row(false)));
    if (row(true).length === 0) return;
    this.element.append(element('div', 'options lasting', element('span', '', 'Don’t ask again:'), ...row(true)));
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
    const button = element('button', isRejection(option) ? 'reject' : letter ? 'allow' : '', marked(option.name));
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

/** @param {Option} option */
export function isRejection({ kind }) {
  return kind.startsWith('reject_');
}

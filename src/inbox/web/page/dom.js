// The server has spelled out the hidden characters, and put dots in place of secrets.
const MARKED = /((?:\\u\{[0-9a-f]+\})+|••••••)/;

/**
 * Strings become text nodes. No part of the page is made from markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** The hint on a button that a key presses. @param {string} key */
export function shortcut(key) {
  return Object.assign(element('kbd', '', key), { ariaHidden: 'true' });
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Text of the model's, with its hidden characters and masks set off. @param {string} text */
export function marked(text) {
  const fragment = document.createDocumentFragment();
  for (const [index, piece] of text.split(MARKED).entries()) {
    fragment.append(index % 2 === 0 ? piece : element('mark', piece.startsWith('•') ? 'mask' : 'unseen', piece));
  }
  return fragment;
}

/** @type {number | undefined} */
let toastTimer;

/** @param {string} message */
export function toast(message) {
  byId('toast').textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId('toast').textContent = ''), 8000);
}

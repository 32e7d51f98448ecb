/** @import { Model } from './model.js' */
import { byId, element } from './dom.js';
import { sentence } from './words.js';

/** What the page says of all requests together. It claims that nothing waits only if it can know. @param {Model} model */
export function showOverview({ requests, gaps, isLooking }) {
  const open = [...requests.values()].filter(({ ending }) => !ending);
  const state = open.every(({ reach }) => reach === 'replying') ? ' waiting' : ' may be waiting';
  const mark = open.length > 0 ? `(${open.length}) ` : gaps.length > 0 ? '(?) ' : '';
  document.title = `${mark}Inbox · acp-broker`;
  byId('count').replaceChildren(...(open.length > 0 ? [String(open.length), element('span', 'wide', state)] : []));
  byId('clear').hidden = requests.size === open.length;

  const isEmpty = requests.size === 0;
  const why = gaps.map(sentence).join(' ');
  byId('empty').hidden = !isEmpty || isLooking || gaps.length > 0;
  byId('unsure').hidden = !isEmpty || gaps.length === 0;
  say(byId('gaps'), isEmpty ? why : '');
  say(byId('warning'), isEmpty ? '' : why);
}

/** Only if it has changed, or a screen reader would say it again. @param {HTMLElement} place @param {string} text */
function say(place, text) {
  if (place.textContent === text) return;
  const pieces = text ? text.split(/(--\w+)/) : [];
  place.replaceChildren(...pieces.map((piece, index) => (index % 2 === 0 ? piece : element('code', '', piece))));
}

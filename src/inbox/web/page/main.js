/** @import { Decided, Update } from './api.js' */
import { follow } from './api.js';
import { byId, element, marked } from './dom.js';
import { List } from './list.js';
import { announce, setUpNotifications } from './notifications.js';
import { clock, endingText, lastPart, tick } from './words.js';

const root = document.documentElement;
const shortcuts = /** @type {HTMLDialogElement} */ (byId('shortcuts'));
const list = new List();

/** @type {Record<string, () => void>} */
const KEYS = {
  j: () => list.step(1),
  k: () => list.step(-1),
  o: () => list.selected?.open(),
  c: () => list.clear(),
  t: switchTheme,
  '?': () => shortcuts.showModal(),
};

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { key, repeat } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || shortcuts.open) return;
  // A key that is held down may move the selection, and nothing else.
  if (repeat && key !== 'j' && key !== 'k') return;
  if (/^[ar1-9]$/.test(key)) list.selected?.press(key);
  else KEYS[key]?.();
}

function switchTheme() {
  const isDark = (root.dataset.theme ?? (matchMedia('(prefers-color-scheme: dark)').matches && 'dark')) === 'dark';
  root.dataset.theme = isDark ? 'light' : 'dark';
  localStorage.setItem('theme', root.dataset.theme);
}

/** @param {Update} update */
function onUpdate(update) {
  const fresh = list.apply(update);
  byId('warning').textContent = update.warning ?? '';
  byId('history').hidden = false;
  byId('recent').replaceChildren(...update.recent.map(renderDecision));
  announce(fresh, (card) => list.reveal(card));
}

/** @param {Decided} decided */
function renderDecision(decided) {
  const { outcome, at, tool, title, cwd } = decided;
  const item = element(
    'li',
    '',
    element('p', 'ending', element('b', '', endingText(decided)), clock(at)),
    element('code', '', marked(title)),
    element('p', '', marked([lastPart(cwd ?? ''), tool].filter((fact) => fact && fact !== title).join(' · '))),
  );
  item.dataset.outcome = outcome;
  item.title = title;
  return item;
}

const theme = localStorage.getItem('theme');
if (theme) root.dataset.theme = theme;
byId('theme').onclick = switchTheme;
byId('clear').onclick = () => list.clear();
byId('help').onclick = () => shortcuts.showModal();
document.addEventListener('keydown', onKey);
setUpNotifications();
setInterval(tick, 1000);

await follow(onUpdate, () => (byId('warning').textContent = 'Not connected. Is acp-broker ui still running?'));
list.apply({ waiting: [], added: [], recent: [] });
list.clear();
byId('warning').textContent = '';
byId('empty').hidden = byId('history').hidden = true;
byId('locked').hidden = false;

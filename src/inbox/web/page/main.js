/** @import { Update } from './api.js' */
import { follow } from './api.js';
import { byId } from './dom.js';
import { showHistory } from './history.js';
import { List } from './list.js';
import { announce, setUpNotifications } from './notifications.js';
import { onNewSession, wasAddressUsed } from './session.js';
import { tick } from './words.js';

const root = document.documentElement;
const shortcuts = /** @type {HTMLDialogElement} */ (byId('shortcuts'));
const list = new List();

/** @type {Record<string, () => void>} */
const KEYS = {
  j: () => list.step(1),
  k: () => list.step(-1),
  o: () => list.selected?.details.open(),
  v: () => list.selected?.details.toggleMasks(),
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
  showHistory(update.recent);
  announce(fresh, (card) => list.goTo(card));
}

/** @param {string} advice */
function lock(advice) {
  list.apply({ waiting: [], added: [], recent: [] });
  list.clear();
  byId('warning').textContent = '';
  byId('empty').hidden = byId('history').hidden = true;
  byId('advice').textContent = advice;
  byId('used').hidden = !wasAddressUsed;
  byId('outdated').hidden = wasAddressUsed;
  byId('locked').hidden = false;
  onNewSession(() => location.reload());
}

const theme = localStorage.getItem('theme');
if (theme) root.dataset.theme = theme;
byId('theme').onclick = switchTheme;
byId('clear').onclick = () => list.clear();
byId('help').onclick = () => shortcuts.showModal();
document.addEventListener('keydown', onKey);
setUpNotifications();
setInterval(tick, 1000);

lock(await follow(onUpdate, () => (byId('warning').textContent = 'Not connected. Is acp-broker ui still running?')));

/** @import { Update } from './api.js' */
import { follow } from './api.js';
import { byId } from './dom.js';
import { showHistory } from './history.js';
import { List } from './list.js';
import { Model } from './model.js';
import { announce, setUpNotifications } from './notifications.js';
import { onNewSession, wasAddressUsed } from './session.js';
import { tick } from './words.js';

const root = document.documentElement;
const shortcuts = /** @type {HTMLDialogElement} */ (byId('shortcuts'));
const model = new Model();
const list = new List(model);

/** @type {Record<string, () => void>} */
const KEYS = {
  j: () => list.step(1),
  k: () => list.step(-1),
  o: () => openCard()?.details.open(),
  v: () => openCard()?.details.toggleMasks(),
  c: () => list.clear(),
  t: switchTheme,
  '?': () => shortcuts.showModal(),
};

function openCard() {
  return list.selected?.isOpen ? list.selected : undefined;
}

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
  const fresh = list.draw(model.apply(update));
  showHistory(model.recent);
  announce(fresh, (card) => list.goTo(card));
}

function onLost() {
  model.loseServer();
  list.draw([]);
}

/** @param {string} advice */
function lock(advice) {
  list.draw(model.apply({ open: [], unheard: {}, added: [], ended: {}, recent: [], gaps: [], isLooking: true }));
  list.clear();
  byId('history').hidden = true;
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

lock(await follow(onUpdate, onLost));

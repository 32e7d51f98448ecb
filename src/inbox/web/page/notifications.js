/** @import { Card } from './card.js' */
import { byId, toast } from './dom.js';
import { lastPart, toolText } from './words.js';

const isSupported = 'Notification' in window;

function isOn() {
  return isSupported && Notification.permission === 'granted' && localStorage.getItem('muted') === null;
}

export function setUpNotifications() {
  const button = byId('notify');
  button.hidden = !isSupported;
  button.ariaPressed = String(isOn());
  button.onclick = async () => {
    if (isOn()) localStorage.setItem('muted', '');
    else if ((await Notification.requestPermission()) === 'granted') localStorage.removeItem('muted');
    else toast('The browser blocks notifications for this page.');
    button.ariaPressed = String(isOn());
  };
}

/**
 * Tells a person who is looking elsewhere. It holds no command: a locked screen shows notifications too.
 * @param {Card[]} cards @param {(card: Card) => void} goTo
 */
export function announce(cards, goTo) {
  const [first] = cards;
  if (!first || !isOn() || document.hasFocus()) return;
  const { id, tool, cwd, agent } = first.entry;
  const title =
    cards.length > 1 ? `${cards.length} new requests are waiting` : `${lastPart(agent ?? 'An agent')} is waiting`;
  const body = cwd === null ? toolText(tool) : `${toolText(tool)} in ${lastPart(cwd)}`;
  // Some desktops read markup in the body.
  const notification = new Notification(title, { body: body.replace(/[<>&]/g, ' '), tag: id, icon: '/icon.svg' });
  notification.onclick = () => {
    window.focus();
    goTo(first);
    notification.close();
  };
}

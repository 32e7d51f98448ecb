// What a card says under its buttons, while its broker is out of reach or an answer has not ended it.
/** @import { Attempt, Tracked } from './model.js' */

/** Empty while the request is known to be waiting. @param {Tracked} request */
export function reachText({ reach, entry }) {
  if (reach === 'replying') return '';
  const broker = entry.machine === null ? 'Its broker' : `Its broker on ${entry.machine}`;
  const causes = {
    silent: `${broker} is not replying`,
    unreachable: `${broker} is out of reach`,
    'no-server': 'This page is not connected',
  };
  return `${causes[reach]}. The agent may still be waiting.`;
}

/** One sentence for the answers that may yet take effect, and one for each of the others. @param {Tracked} request */
export function attemptsText({ attempts }) {
  const nameOf = (/** @type {Attempt} */ { option }) => `“${option.name}”`;
  const sent = [...new Set(attempts.filter(({ fate }) => fate === 'unconfirmed').map(nameOf))];
  const order = sent.length > 1 ? 'The first to arrive counts.' : 'A later answer cannot take it back.';
  const others = attempts.flatMap((attempt) => {
    if (attempt.fate === 'not-sent') return `Not sent: ${nameOf(attempt)}, at ${attempt.at.toLocaleTimeString()}.`;
    if (attempt.fate === 'expired') return `${nameOf(attempt)} was never confirmed, and is too old to arrive now.`;
    return attempt.fate === 'refused' ? refusalText(attempt.option.name, attempt.why) : [];
  });
  const unconfirmed = sent.length > 0 ? [`Sent, and may still take effect: ${sent.join(', then ')}. ${order}`] : [];
  return [...unconfirmed, ...others].join(' ');
}

/** @param {string} name @param {string | undefined} why */
export function refusalText(name, why) {
  return `“${name}” was not taken: ${why}.`;
}

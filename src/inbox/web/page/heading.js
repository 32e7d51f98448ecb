/** @import { Entry } from './api.js' */
import { element, marked } from './dom.js';
import { clock, lastPart, toolText } from './words.js';

/** The top of a card: who asks, where, and for what. @param {Entry} entry */
export function heading(entry) {
  const { tool, title, cwd, createdAt, expiresAt, isTitleRepeated } = entry;
  const times = element('span', 'times', ...(expiresAt ? [clock(expiresAt, { until: true })] : []), clock(createdAt));
  const workspace = element('h2', '', marked(cwd === null ? 'Unknown workspace' : lastPart(cwd)));
  const names = element('div', 'names', workspace, element('span', 'tool', marked(toolText(tool))));
  return [
    element('header', '', names, times),
    source(entry),
    ...(isTitleRepeated ? [] : [element('p', 'title', marked(title))]),
  ];
}

/** @param {Entry} entry */
export function reasons({ reasons: all }) {
  const lead = all[0]?.part === undefined ? all[0] : undefined;
  const items = all
    .filter((reason) => reason !== lead)
    .map(({ part, text }) =>
      element('li', '', ...(part ? [element('code', '', marked(part)), ' '] : []), marked(text)),
    );
  return element(
    'div',
    'why',
    element('b', '', 'Why it asks: '),
    marked(lead?.text ?? ''),
    element('ul', '', ...items),
  );
}

/** @param {Entry} entry */
function source({ agent, origin, machine, cwd, sessionId, sessionTag }) {
  const facts = [lastPart(agent ?? 'unnamed agent'), origin === 'origin unknown' ? null : origin, machine, cwd];
  const dot = element('i', '');
  dot.style.background = `oklch(65% 0.15 ${Number.parseInt(sessionTag, 16) % 360})`;
  const line = element(
    'p',
    'source',
    ...facts.flatMap((fact) => (fact === null ? [] : element('span', '', marked(fact)))),
    element('span', '', element('span', 'session', dot, 'session ', marked(sessionTag))),
  );
  line.title = `${agent ?? 'An unnamed agent'}, session ${sessionId}`;
  return line;
}

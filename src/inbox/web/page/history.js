/** @import { Decided } from './api.js' */
import { byId, element, marked } from './dom.js';
import { clock, endingText, lastPart, toolText } from './words.js';

let shown = '';

/** @param {Decided[]} recent */
export function showHistory(recent) {
  byId('history').hidden = false;
  // Drawing it again would drop a selection that the person is about to copy.
  if (JSON.stringify(recent) === shown) return;
  shown = JSON.stringify(recent);
  byId('recent').replaceChildren(...recent.map(renderDecision));
}

/** @param {Decided} decided */
function renderDecision(decided) {
  const { outcome, at, tool, title, cwd, machine, sessionTag, approver } = decided;
  const facts = [lastPart(cwd ?? ''), toolText(tool), machine].filter((fact) => fact && fact !== title);
  const item = element(
    'li',
    '',
    element('p', 'ending', element('b', '', endingText(decided)), clock(at)),
    element('code', '', marked(title)),
    element('p', '', marked(facts.join(' · '))),
  );
  item.dataset.outcome = outcome;
  item.title = [title, sessionTag && `Session ${sessionTag}`, approver && `Key ${approver}`].filter(Boolean).join('\n');
  return item;
}

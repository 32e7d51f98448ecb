/** @import { Decided, Note } from './api.js' */
import { byId, element, marked } from './dom.js';
import { clock, lastPart, toolText } from './words.js';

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
  const { outcome, text, notes, at, tool, title, cwd, machine, sessionTag, approver } = decided;
  const facts = [lastPart(cwd ?? ''), toolText(tool), machine].filter((fact) => fact && fact !== title);
  const item = element(
    'li',
    '',
    element('p', 'ending', element('b', '', text), clock(at)),
    element('code', '', marked(title)),
    element('p', '', marked(facts.join(' · '))),
    ...notes.map(renderNote),
  );
  item.dataset.outcome = outcome;
  item.title = [title, sessionTag && `Session ${sessionTag}`, approver && `Key ${approver}`].filter(Boolean).join('\n');
  return item;
}

/** @param {Note} note */
function renderNote({ text, code, isWarning }) {
  const lines = code.map((line) => element('code', '', marked(line)));
  return element('div', isWarning ? 'note warning' : 'note', marked(text), ...lines);
}

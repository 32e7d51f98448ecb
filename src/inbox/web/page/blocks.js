/** @import { Block } from './api.js' */
import { element, marked } from './dom.js';

// A long text is cut into pieces, and the browser lays out only those in sight.
const PIECE = /[^]{1,16000}(?:\n|$)|[^]{1,16000}/gu;
const LARGE = 64_000;
const LINE = /[^\n]*\n|[^\n]+/g;
const OPTION = /(?<=\s)(-[\w-]{1,24})/;
/** The end of a diff's label, if it says that a file loses all that it holds. */
const LOSS = /(\((?:created or )?(?:emptied|overwritten|deleted)[^]*)/;
const SIGNS = new Map([
  ['+', 'added'],
  ['-', 'removed'],
  ['@', 'fold'],
]);

/**
 * A command, a diff or an input, whole: it has no scroll bar of its own behind which a part could hide.
 * @param {Block} block
 */
export function renderBlock({ kind, label, text }) {
  const isLarge = text.length > LARGE;
  const body = element('pre', '');
  let start = 0;
  for (const piece of text.match(PIECE) ?? []) {
    const part = element('div', isLarge ? 'lazy' : '');
    // A piece may begin in the middle of a line, whose sign is then further back.
    if (kind === 'diff') part.append(...diffRuns(piece, text.charAt(text.lastIndexOf('\n', start - 1) + 1)));
    else
      part.append(element('div', 'run', ...(kind === 'command' && !isLarge ? commandWords(piece) : [marked(piece)])));
    body.append(part);
    start += piece.length;
  }
  const [name = '', loss] = kind === 'diff' ? label.split(LOSS) : [label];
  const caption = element('figcaption', '', marked(name), ...(loss ? [element('b', '', marked(loss))] : []));
  return element('figure', kind, caption, body);
}

/** One element for the lines in a row that have the same sign. @param {string} piece @param {string} firstSign */
function diffRuns(piece, firstSign) {
  /** @type {{ style: string, text: string }[]} */
  const runs = [];
  for (const [line] of piece.matchAll(LINE)) {
    const last = runs.at(-1);
    const style = SIGNS.get(last ? line.charAt(0) : firstSign) ?? '';
    if (last?.style === style) last.text += line;
    else runs.push({ style, text: line });
  }
  return runs.map(({ style, text }) => element('div', `run ${style}`, marked(text)));
}

/** Keeps a line from wrapping between the dashes of an option. @param {string} command */
function commandWords(command) {
  return command.split(OPTION).map((text, index) => (index % 2 === 0 ? marked(text) : element('span', 'flag', text)));
}

// Hosts show a message as Markdown, in which a file's name or a command could hide text or pass for a link.
import { printable } from './printable.js';

const CODE_SPAN = /(`[^`]+`)/;
/** Zed sets two hyphens as one dash, and the flag could then not be copied. */
const FLAG = /(?<=^| )--[a-z][a-z-]*(?=$|[ .,:;])/g;
const MARKUP = /[\\`*<[]|&(?=#?\w+;)|(?<![a-z\d_])_+|(?<!_)_+(?![a-z\d_])/gi;

/** Marks a command, a rule or a path in a sentence. Nothing in it can end the quote. */
export function quoted(text: string): string {
  return `\`${printable(text).replaceAll('`', '\\u{60}')}\``;
}

/** A sentence as one line of Markdown that shows all of it. Only flags, and what stands in backticks, are styled. */
export function markdownLine(sentence: string): string {
  const pieces = printable(sentence).split(CODE_SPAN);
  const escape = (markup: string): string => markup.replace(/./g, '\\$&');
  return pieces
    .map((piece, index) => (index % 2 === 1 ? piece : piece.replace(MARKUP, escape).replace(FLAG, '`$&`')))
    .join('');
}

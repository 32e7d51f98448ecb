import { printable } from './printable.js';

/** Text with every hidden character spelled out, but for its line breaks and tabs. */
export function visibleLines(text: string): string {
  return text.replace(/[^\t\n]+/g, printable);
}

/** The same, and odd spaces too. To a shell they are letters: after one, `#` starts no comment. */
export function visibleCommand(command: string): string {
  return visibleLines(command).replace(/[^\P{Zs} ]|\u2800/gu, (space) => `\\u{${space.charCodeAt(0).toString(16)}}`);
}

import { printable } from '../../common/printable.js';
import type { Entry } from './replies.js';

/** The entry with every hidden character spelled out. Only details keep their lines and tabs, and options their ids. */
export function visibleEntry({ parts, options, details, ...fields }: Entry): Entry {
  return {
    ...visibleFields(fields),
    parts: parts.map(visibleFields),
    options: options.map((option) => ({ ...visibleFields(option), optionId: option.optionId })),
    details:
      details?.map(({ kind, label, text }) => ({
        kind,
        label: printable(label),
        text: (kind === 'command' ? spellOddSpaces(text) : text).replace(/[^\t\n]+/g, printable),
      })) ?? null,
  };
}

/** To a shell they are letters: after one, `#` starts no comment. */
function spellOddSpaces(command: string): string {
  return command.replace(/[^\P{Zs} ]|\u2800/gu, (space) => `\\u{${space.charCodeAt(0).toString(16)}}`);
}

export function visibleFields<T extends object>(fields: T): T {
  const shown = Object.entries(fields).map(([key, value]) => [
    key,
    typeof value === 'string' ? printable(value) : value,
  ]);
  return Object.fromEntries(shown) as T;
}

/** JSON that reads back exactly, and is still safe to print: hidden characters are written as escapes. */
export function visibleJson(value: unknown): string {
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, undefined, 2).replace(/[^\n -~]/gu, (character) =>
    printable(character) === character ? character : character.split('').map(escape).join(''),
  );
}

import { printable } from '../../common/printable.js';
import { visibleCommand, visibleLines } from '../../common/visible-command.js';
import type { Block } from '../view/block.js';
import type { Note } from './endings.js';
import type { Entry } from './replies.js';

/** The entry with every hidden character spelled out. Only details keep their lines and tabs, and options their ids. */
export function visibleEntry({ parts, options, details, ...fields }: Entry): Entry {
  return {
    ...visibleFields(fields),
    parts: parts.map(visibleFields),
    options: options.map((option) => ({
      ...visibleFields(option),
      optionId: option.optionId,
      ...(option.rules && { rules: option.rules.map(printable) }),
    })),
    details: details?.map(visibleBlock) ?? null,
  };
}

export function visibleNote(note: Note): Note {
  return { ...visibleFields(note), code: note.code.map(printable) };
}

export function visibleBlock(block: Block): Block {
  const { kind } = block;
  const { label, text } = kind === 'command' ? block : withoutCrlf(block);
  return { kind, label: printable(label), text: kind === 'command' ? visibleCommand(text) : visibleLines(text) };
}

/** Says once, in the label, that lines end in CRLF. A CR stays where it is all that a diff changes in a line. */
function withoutCrlf({ kind, label, text }: Block): Omit<Block, 'kind'> {
  if (!/\r(?:\n|$)/.test(text)) return { label, text };
  const lines = text.split('\n');
  const changed = new Set(kind === 'diff' ? lines.filter((line) => /^[+-]/.test(line)) : []);
  const shown = lines.map((line) => {
    if (!line.endsWith('\r')) return line;
    const twin = `${line.startsWith('+') ? '-' : '+'}${line.slice(1, -1)}`;
    return changed.has(line) && changed.has(twin) ? line : line.slice(0, -1);
  });
  return { label: `${label} (has CRLF line ends)`, text: shown.join('\n') };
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
  const escapeHidden = (character: string): string =>
    printable(character) === character ? character : character.split('').map(escape).join('');
  return JSON.stringify(value, undefined, 2).replace(/[\x7f-\uffff]+/g, (run) =>
    Array.from(run, escapeHidden).join(''),
  );
}

// A request says some things twice. A person is shown each once.
import type { Entry } from './replies.js';

export interface Reason {
  /** The part of the request that it is about, unless that is all of it. */
  readonly part?: string;
  readonly text: string;
}

/** Whether the title says nothing but the tool's name or what a block shows whole. A long title ends in an ellipsis. */
export function isTitleRepeated({ title, titleNote, tool, details }: Entry): boolean {
  if (titleNote !== undefined && details !== null) return true;
  const isCutFrom = (text: string): boolean => title.endsWith('…') && text.startsWith(title.slice(0, -1));
  return title === tool || (details ?? []).some(({ text }) => text === title || isCutFrom(text));
}

/** Why a request was not approved, with each reason once. The whole's reason is usually that of one of its parts. */
export function reasonsOf({ reason, parts, moreParts, title, titleNote, tool, details }: Entry): Reason[] {
  const diffs = (details ?? []).filter(({ kind }) => kind === 'diff');
  const commands = (details ?? []).filter(({ kind }) => kind === 'command');
  const file = diffs.length === 1 ? diffs[0]!.label.split(' (')[0] : undefined;
  const wholes = [title, tool, file, ...commands.map(({ text }) => text)];
  const ofParts = parts.map(({ text: part, reason: cause, why: text = cause }): Reason =>
    parts.length === 1 && wholes.includes(part) ? { text } : { part, text },
  );
  return [
    ...(parts.some((part) => reason.endsWith(part.reason)) ? [] : [{ text: reason }]),
    ...ofParts,
    ...(moreParts ? [{ text: `and ${moreParts} more ${moreParts === 1 ? 'part' : 'parts'}` }] : []),
    ...(titleNote ? [{ text: titleNote }] : []),
  ];
}

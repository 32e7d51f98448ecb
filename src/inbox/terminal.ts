import { printable } from '../common/printable.js';
import { shellQuote } from '../common/shell-quote.js';
import { endingNotes } from './client/endings.js';
import { isTitleRepeated, reasonsOf } from './client/repeats.js';
import type { Entry } from './client/replies.js';
import { visibleEntry } from './client/visible.js';
import { type Decided, UNKNOWN_ORIGIN } from './protocol.js';
import { duration } from './view/duration.js';

/** One request as text. Each line of the model's stands behind a bar, so it cannot pass for a line of ours. */
export function formatEntry(raw: Entry, now: number, isOnBus: boolean): string {
  const { id, tool, title, agent, origin, cwd, options, details, ...entry } = visibleEntry(raw);
  const deadline = entry.expiresAt === null ? '' : `, rejected in ${duration(Date.parse(entry.expiresAt) - now)}`;
  const show = (flags: string): string => `acp-broker pending ${id}${isOnBus ? ' --key FILE --bus URL' : flags}`;
  const lines = [
    `${id}  ${tool}  waiting ${duration(now - Date.parse(entry.createdAt))}${deadline}`,
    field('Agent', `${agent ?? 'unnamed'}${origin === UNKNOWN_ORIGIN ? '' : ` (${origin})`}`),
    ...(entry.machine === null ? [] : [field('Machine', entry.machine)]),
    field('Workspace', cwd ?? 'unknown'),
    field('Session', `${entry.sessionTag} (${entry.sessionId})`),
  ];
  if (!isTitleRepeated(raw)) lines.push(field('Title', title));
  const reasons = reasonsOf(raw).map(({ part, text }) => printable(part === undefined ? text : `${part}: ${text}`));
  lines.push(...fields('Why', reasons));
  if (details === null) {
    const size = `${Math.ceil(entry.detailsBytes / 1024).toLocaleString('en')} kB`;
    lines.push(field('Details', `${size}, NOT SHOWN; read them with: ${show('')}`));
  }
  for (const { label, text } of details ?? []) lines.push(`  ${label}`, `    │ ${text.replaceAll('\n', '\n    │ ')}`);
  if (entry.revealedDigest) lines.push(field('Masked', `see the values with: ${show(' --key FILE')}`));
  const choices = options.map(({ optionId, name, kind }) => `${shellWord(optionId)}  ${name} (${kind})`);
  const noOffer = entry.noOffer === undefined ? [] : [`(Cannot be remembered: ${entry.noOffer}.)`];
  return [...lines, ...fields('Options', [...choices, ...noOffer])].join('\n');
}

/** What an answer left behind, as lines. */
export function formatNotes(decided: Decided): string[] {
  return endingNotes(decided).flatMap(({ text, code }) => [text, ...code.map((each) => `  ${each}`)].map(printable));
}

function fields(name: string, values: readonly string[]): string[] {
  return values.map((value, index) => field(index === 0 ? name : '', value));
}

function field(name: string, value: string): string {
  return `  ${name.padEnd(10)} ${value}`;
}

/** An option's id gets pasted into a shell. */
function shellWord(word: string): string {
  return shellQuote(printable(word));
}

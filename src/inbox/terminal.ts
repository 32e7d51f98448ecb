import { printable } from '../common/printable.js';
import type { Entry } from './client/replies.js';
import { visibleEntry } from './client/visible.js';

/** One request as text. Each line of the model's stands behind a bar, so it cannot pass for a line of ours. */
export function formatEntry(raw: Entry, now: number): string {
  const { id, tool, title, agent, origin, cwd, reason, parts, options, details, ...entry } = visibleEntry(raw);
  const deadline = entry.expiresAt === null ? '' : `, rejected in ${duration(Date.parse(entry.expiresAt) - now)}`;
  const lines = [
    `${id}  ${tool}  waiting ${duration(now - Date.parse(entry.createdAt))}${deadline}`,
    field('Agent', `${agent ?? 'unnamed'} (${origin})`),
    field('Workspace', cwd ?? 'unknown'),
  ];
  if (title !== tool && raw.title !== raw.details?.[0]?.text) lines.push(field('Title', title));
  lines.push(field('Why', reason), ...parts.map((part) => field('', `${part.text}: ${part.reason}`)));
  if (details === null) {
    const size = `${Math.ceil(entry.detailsBytes / 1024).toLocaleString('en')} kB`;
    lines.push(field('Details', `${size}, NOT SHOWN; read them with: acp-broker pending ${id}`));
  }
  for (const { label, text } of details ?? []) lines.push(`  ${label}`, `    │ ${text.replaceAll('\n', '\n    │ ')}`);
  const choices = options.map(({ optionId, name, kind }) => `${shellWord(optionId)}  ${name} (${kind})`);
  return [...lines, ...choices.map((choice, index) => field(index === 0 ? 'Options' : '', choice))].join('\n');
}

function field(name: string, value: string): string {
  return `  ${name.padEnd(10)} ${value}`;
}

/** An option's id gets pasted into a shell. */
function shellWord(word: string): string {
  return /^[\w.:-]+$/.test(word) ? word : `'${printable(word).replaceAll("'", `'\\''`)}'`;
}

function duration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

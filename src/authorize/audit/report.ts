import { isObject, stringAt } from '../../common/json.js';
import { AUDIT_VERSION, type AuditRecord } from './record.js';

export interface AskingTool {
  readonly tool: string;
  asked: number;
  /** How the prompts ended. The rest were cancelled, or are still open. */
  approved: number;
  rejected: number;
}

export interface Report {
  readonly requests: number;
  /** The requests that were approved or denied without a prompt. */
  readonly saved: number;
  readonly approved: number;
  readonly denied: number;
  readonly asked: number;
  /** The saved prompts by what decided them, most first. */
  readonly savedBy: readonly { readonly by: string; readonly count: number }[];
  /** Most asked first. */
  readonly asking: readonly AskingTool[];
  /** Lines that are not records of this version, such as one that a full disk cut short. */
  readonly skippedLines: number;
}

/** Far longer than any record. */
const MAX_LINE_LENGTH = 1024 * 1024;

/** The lines of a text. One that is longer than `maxLength` is never held in memory, and comes as `undefined`. */
export async function* readLines(
  chunks: AsyncIterable<string>,
  maxLength: number = MAX_LINE_LENGTH,
): AsyncGenerator<string | undefined> {
  let line: string | undefined = '';
  for await (const chunk of chunks) {
    for (const [index, piece] of chunk.split(/[\r\n]/).entries()) {
      if (index > 0) {
        yield line;
        line = '';
      }
      if (line !== undefined) line = line.length + piece.length > maxLength ? undefined : line + piece;
    }
  }
  yield line;
}

/** `undefined` stands for a line that could not be read. */
export async function summarize(lines: AsyncIterable<string | undefined>): Promise<Report> {
  const totals = { allow: 0, deny: 0, ask: 0 };
  const savedBy = new Map<string, number>();
  const asking = new Map<string, AskingTool>();
  let skippedLines = 0;

  for await (const line of lines) {
    if (line?.trim() === '') continue;
    const record = line === undefined ? undefined : readRecord(line);
    if (record === undefined) skippedLines++;
    // The gate judges the call itself, and that decision has a line of its own.
    if (record === undefined || record.outcome === 'cancelled' || record.decidedBy === 'gate') continue;
    const { event, tool, outcome, decidedBy, rule } = record;
    const entry = asking.get(tool) ?? { tool, asked: 0, approved: 0, rejected: 0 };
    if (event === 'answer') {
      entry[outcome === 'allow' ? 'approved' : 'rejected']++;
      continue;
    }
    totals[outcome]++;
    if (outcome === 'ask') {
      entry.asked++;
      asking.set(tool, entry);
    } else {
      const by = stringAt(rule, 'text') ?? decidedBy;
      savedBy.set(by, (savedBy.get(by) ?? 0) + 1);
    }
  }

  return {
    requests: totals.allow + totals.deny + totals.ask,
    saved: totals.allow + totals.deny,
    approved: totals.allow,
    denied: totals.deny,
    asked: totals.ask,
    savedBy: [...savedBy].map(([by, count]) => ({ by, count })).sort((a, b) => b.count - a.count),
    asking: [...asking.values()].sort((a, b) => b.asked - a.asked),
    skippedLines,
  };
}

function readRecord(line: string): AuditRecord | undefined {
  try {
    const record: unknown = JSON.parse(line.trim());
    const isRecord =
      isObject(record) &&
      record.version === AUDIT_VERSION &&
      (record.event === 'decision' || record.event === 'answer') &&
      typeof record.tool === 'string' &&
      typeof record.decidedBy === 'string' &&
      /^(?:allow|deny|ask|cancelled)$/.test(String(record.outcome));
    return isRecord ? (record as unknown as AuditRecord) : undefined;
  } catch {
    return undefined;
  }
}

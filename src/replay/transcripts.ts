import { createReadStream, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readLines } from '../authorize/audit/report.js';
import { codeOf, messageOf, UsageError } from '../common/errors.js';
import { isObject, tryParse } from '../common/json.js';
import { readClaudeLine } from './claude-transcript.js';
import { codexReader, isCodexLine } from './codex-transcript.js';
import type { RecordedCall } from './recorded-call.js';

/** A line can hold a whole file or an image. */
const MAX_LINE_LENGTH = 64 * 1024 * 1024;

/** The files that were named, and the `.jsonl` files at any depth of the folders that were, in the order of their names. */
export function findTranscripts(paths: readonly string[]): string[] {
  const found = paths.flatMap((path) => {
    try {
      return statSync(path).isDirectory() ? transcriptsUnder(path) : [path];
    } catch (error) {
      const cause = codeOf(error) === 'ENOENT' ? 'there is no such file or folder' : messageOf(error);
      throw new UsageError(`cannot read ${path}: ${cause}`);
    }
  });
  if (found.length === 0) throw new UsageError(`there is no .jsonl file in ${paths.join(', ')}`);
  return [...new Set(found)];
}

function transcriptsUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return transcriptsUnder(path);
      return entry.name.endsWith('.jsonl') && statSync(path, { throwIfNoEntry: false })?.isFile() ? [path] : [];
    });
}

/** For each line that is not blank, its calls, or `undefined` if it cannot be read. One line is in memory at a time. */
export async function* readTranscript(file: string): AsyncGenerator<RecordedCall[] | undefined> {
  const readCodexLine = codexReader();
  for await (const line of readLines(createReadStream(file, 'utf8'), MAX_LINE_LENGTH)) {
    // `trim` also takes off a byte order mark.
    const text = line?.trim();
    if (text === '') continue;
    const entry = text === undefined ? undefined : tryParse(text);
    if (!isObject(entry)) yield undefined;
    else yield isCodexLine(entry) ? readCodexLine(entry) : readClaudeLine(entry);
  }
}

import { readFileSync } from 'node:fs';
import { decodeText } from '../common/decode-text.js';
import { codeOf, messageOf, UsageError } from '../common/errors.js';

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
};

/** Reads a file of rules, however an editor saved it. */
export function readRulesText(file: string): string {
  try {
    const text = decodeText(readFileSync(file));
    if (text.includes('\0')) throw new Error('it holds zero bytes; save it as UTF-8');
    return text;
  } catch (error) {
    throw new UsageError(`cannot read ${file}: ${CAUSES[codeOf(error) ?? ''] ?? messageOf(error)}`);
  }
}

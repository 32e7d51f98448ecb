import { readFileSync } from 'node:fs';
import { isObject, type JsonObject, tryParse } from '../../common/json.js';

/** An agent's file of settings. One that cannot be read is empty. */
export function readText(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

export function readSettings(file: string): JsonObject | undefined {
  const settings = tryParse(readText(file));
  return isObject(settings) ? settings : undefined;
}

import { createHash } from 'node:crypto';
import { isObject } from './json.js';

/** The same for two lists of JSON values exactly when they are equal but for the order of keys. It holds none of them. */
export function callKey(...parts: readonly unknown[]): string {
  return createHash('sha256').update(canonical(parts)).digest('hex');
}

function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join(',')}]`;
  if (!isObject(value)) return JSON.stringify(value ?? null);
  const members = Object.keys(value).sort();
  return `{${members.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`).join(',')}}`;
}

import { UsageError } from './errors.js';

/** `name` is the flag or the variable that gave the text. */
export function readPort(name: string, text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new UsageError(`${name} takes a number up to 65535; got "${text}"`);
}

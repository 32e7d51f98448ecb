import { posix } from 'node:path';
import { isCredential } from '../credentials.js';
import { hasProtectedName } from '../protected.js';
import type { PathPattern } from './path-pattern.js';

/**
 * Whether an allow rule that covers a credential or a protected file also names it, and so lifts the wall there.
 * `Read(.env)`, `Read(*.pem)` and `Edit(.husky/**)` do. `Edit(./**)` was written with other files in mind.
 */
export function namesFile({ prefix, restText }: PathPattern, path: string, wall: 'credential' | 'protected'): boolean {
  const segments = [...prefix, ...restText];
  const named = segments.at(-1) === '**' ? segments.slice(0, -1) : segments;
  if (named.at(-1) === posix.basename(path)) return true;
  const sampleOf = (some: readonly string[]): string => `/${some.join('/').replace(/[*?]+/g, 'x')}`;
  return wall === 'protected' ? hasProtectedName(sampleOf(segments)) : isCredential(sampleOf(named));
}

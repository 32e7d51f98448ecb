import { join } from 'node:path';
import { tempDir } from './temp.js';

/** Writes a policy outside any workspace, and gives its path. */
export function policyFile(rules: Partial<Record<'allow' | 'ask' | 'deny', unknown[]>>) {
  return join(tempDir({ 'policy.json': JSON.stringify({ version: 1, ...rules }) }), 'policy.json');
}

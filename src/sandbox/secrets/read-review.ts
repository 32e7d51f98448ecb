// A command that may read `.env` can write its values to a log or a bundle, and no output of a file tool is masked.
import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Opinion, Reviewed } from '../../authorize/call.js';
import { isCredential } from '../../policy/credentials.js';
import { isInsideAny } from '../paths.js';
import { knownSecrets } from '../planner/planner.js';
import { Masker } from './mask.js';

const MAX_SEARCHED_BYTES = 4 * 1024 * 1024;
const REASON = 'it may hold a secret that a command has written there';

/** `since` is when the session's commands first had a file opened to them. `temp` are the folders of temporary files. */
export function reviewRead(
  { action, session, request }: Reviewed,
  since: number | undefined,
  temp: readonly string[],
): Opinion | undefined {
  if (action.kind !== 'read' || since === undefined || request.entry === 'dry' || request.entry === 'gate')
    return undefined;
  const paths = action.paths.map((path) => resolve(session.cwd, path)).filter((path) => !isCredential(path));
  const [path] = paths.filter((each) => mayHoldSecret(each, since));
  if (path === undefined) return undefined;
  // A file of the project may have to be edited, for which the tool must have read it.
  if (!isInsideAny(path, temp) || isInsideAny(path, [session.cwd]))
    return { effect: 'ask', grounds: { cause: 'confined', reason: REASON } };
  const reason = `${REASON}. Print it with a command such as tail, whose output is masked`;
  return { effect: 'deny', grounds: { cause: 'confined', reason } };
}

function mayHoldSecret(path: string, since: number): boolean {
  try {
    const stats = statSync(path);
    if (!stats.isFile() || stats.ctimeMs < since) return false;
    if (stats.size > MAX_SEARCHED_BYTES) return true;
    const masker = new Masker(knownSecrets);
    masker.mask(readFileSync(path), true);
    return masker.hasMasked;
  } catch {
    return false;
  }
}

import { posix } from 'node:path';
import { isCredential } from '../credentials.js';
import { isInside, under } from '../paths.js';
import type { Situation } from '../scope.js';

/** The system's temporary folder, on Linux and macOS, and then the first name below it. */
const TEMPORARY = /^(?:\/private)?(?:\/tmp|\/var\/tmp|\/var\/folders\/[^/]+\/[^/]+\/T)\/([^/]+)/;
/** Programs keep their sockets and state under such names. */
const SOMEONE_ELSES = /^(?:\.|acp-broker|ssh-|tmux-|systemd-|com\.apple\.)/;

/** Whether a real path is one of Claude Code's plans, which it keeps beside its settings. */
export function isPlanFile(real: string, { facts }: Situation): boolean {
  const plans = under(facts.realPath(under(facts.home, '.claude')) ?? '/', 'plans');
  return real === plans || (posix.dirname(real) === plans && real.endsWith('.md'));
}

/**
 * Whether a real path is a temporary file or folder. A folder such as `/tmp/job` is not, with all that it holds, when
 * the workspace, the home or one of the broker's files lies in it. Nor is a checkout of a repository.
 */
export function isScratch(real: string, { facts, workspace, ownFiles }: Situation): boolean {
  const [top, name] = TEMPORARY.exec(real) ?? [];
  if (top === undefined || SOMEONE_ELSES.test(name!) || isCredential(real) || facts.kindOf(real) === 'special')
    return false;
  if ([workspace, facts.home, ...ownFiles].some((path) => isInside(facts.realPath(path) ?? path, top))) return false;
  for (let folder = real; isInside(folder, top); folder = posix.dirname(folder)) {
    if (facts.kindOf(under(folder, '.git')) !== 'missing') return false;
  }
  return true;
}

import { posix } from 'node:path';
import { isCredential } from '../credentials.js';
import { checkoutAt } from '../folders/nearest.js';
import { isInside, under } from '../paths.js';
import type { Situation } from '../scope.js';

/** The system's temporary folder, on Linux and macOS, and then the first name below it. */
const TEMPORARY = /^(?:\/private)?(?:\/tmp|\/var\/tmp|\/var\/folders\/[^/]+\/[^/]+\/T)\/([^/]+)/;
/** Programs keep their sockets and state under such names. */
export const SOMEONE_ELSES = /^(?:\.|acp-broker|ssh-|tmux-|systemd-|com\.apple\.)/;
const MEMORY = /\/\.claude\/projects\/([^/]+)\/memory\//;
const NOTES = /^\/(?:\.claude\/projects\/[^/]+\/memory|\.copilot\/session-state\/[^/]+)\/[^/]+\.md$/;

/** Whether a real path is one of Claude Code's plans, which it keeps beside its settings. */
function isPlanFile(real: string, { facts }: Situation): boolean {
  const plans = under(facts.realPath(under(facts.home, '.claude')) ?? '/', 'plans');
  return real === plans || (posix.dirname(real) === plans && real.endsWith('.md'));
}

/** Whether a real path is a plan or a memory that an agent writes for itself. Those are prose, and configure nothing. */
export function isAgentsNote(real: string, situation: Situation): boolean {
  const home = situation.facts.realPath(situation.facts.home) ?? situation.facts.home;
  return isPlanFile(real, situation) || (isInside(real, home) && NOTES.test(real.slice(home.length)));
}

/** Whether a real path is a plan, or Claude Code's memory of this very project. Another's would instruct other sessions. */
export function isOwnNote(real: string, situation: Situation): boolean {
  const { workspace, facts } = situation;
  const project = MEMORY.exec(real)?.[1];
  if (project === undefined || !isAgentsNote(real, situation)) return isPlanFile(real, situation);
  // Claude names it for the session's folder or for its repository's primary checkout, with dashes for all punctuation.
  const checkouts = [workspace, ...(facts.inOtherWorktrees(workspace) ?? [])].flatMap(
    (folder) => checkoutAt(folder, facts) ?? [],
  );
  return [workspace, ...checkouts.filter((top) => !isInside(facts.realPath(facts.home) ?? facts.home, top))].some(
    (folder) => folder.replace(/[^a-z\d]/gi, '-') === project,
  );
}

/** A temporary file that is no credential. */
export function isScratch(real: string, situation: Situation): boolean {
  return !isCredential(real) && isTemporary(real, situation);
}

/**
 * Whether a real path is a temporary file or folder. A folder such as `/tmp/job` is not, with all that it holds, when
 * the workspace, the home or one of the broker's files lies in it. Nor is a checkout of a repository.
 */
export function isTemporary(real: string, { facts, workspace, ownFiles }: Situation): boolean {
  const [top, name] = TEMPORARY.exec(real) ?? [];
  if (top === undefined || SOMEONE_ELSES.test(name!) || facts.kindOf(real) === 'special') return false;
  if ([workspace, facts.home, ...ownFiles].some((path) => isInside(facts.realPath(path) ?? path, top))) return false;
  for (let folder = real; isInside(folder, top); folder = posix.dirname(folder)) {
    if (facts.kindOf(under(folder, '.git')) !== 'missing') return false;
  }
  return true;
}

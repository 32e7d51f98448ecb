// What `--confine` makes of a shell command, given the policy's decision on each of its parts.
import type { Ruling } from '../../authorize/request.js';
import type { Opinion } from '../../authorize/review.js';
import type { Action } from '../../policy/action.js';
import type { PartDecision } from '../../policy/decision.js';

/** The first line by which the model asks to run a whole command outside the sandbox. */
export const OUTSIDE_MARK = '# outside-sandbox';

const CONFINED = { cause: 'confined', reason: 'it runs in the sandbox' } as const;
const GIT = /^(\w+=\S* )*(\S*\/)?git /;
/** These print no file from the history, whatever their arguments name. */
const QUIET_GIT =
  /^git (add|commit|checkout|switch|restore|status|mv|rm|branch|tag|merge|rebase|cherry-pick)\b(?!.* (-[pv]+|--patch|--verbose)\b)/s;
const MAX_NOTE_LENGTH = 200;

export function asksForOutside(command: string): boolean {
  return /^\s*#\s*outside-sandbox\b/.test(command);
}

export function needsOutside({ classes = [] }: PartDecision): boolean {
  return classes.includes('outside');
}

/** For a command that is certain to run in the sandbox, but for those of its parts that need the outside. */
export function confinedOpinion(action: Action, ruling: Ruling): Opinion | undefined {
  // Without parts, the policy ran out of time before it had read the command.
  if (ruling.verdict !== 'ask' || ruling.parts === undefined) return undefined;
  // No rule approves a call with a caveat, so only a person can let a part of one out.
  if (action.caveat !== undefined && ruling.parts.some(needsOutside)) return undefined;
  const open = ruling.parts.filter(({ verdict }) => verdict !== 'allow');
  const asking = open.find(stillAsks);
  if (asking === undefined) return { effect: 'vouch', grounds: CONFINED };

  const outside = ruling.parts.filter(needsOutside).map(({ text }) => text.split('\n')[0]);
  const note =
    outside.length > 0 ? `runs outside the sandbox: ${outside.join('; ').slice(0, MAX_NOTE_LENGTH)}` : undefined;
  // The ruling's own reason is about its first open part, which the sandbox may have settled.
  return {
    effect: 'ask',
    note,
    grounds: asking === open[0] ? undefined : { cause: 'confined', reason: asking.reason },
  };
}

/** For a command that asks to run outside as a whole. That takes a person, or rules that a person has chosen. */
export function outsideOpinion({ verdict, cause, parts = [] }: Ruling): Opinion | undefined {
  // A preset approves the project's tests and builds, which would be a way out for any code.
  const isChosen = (part: PartDecision): boolean => part.cause !== 'approve-all' && !isFromPreset(part);
  if (verdict === 'allow' && cause === 'rule' && parts.every(isChosen)) return undefined;
  const grounds = { cause: 'confined', reason: 'it asks to run outside the sandbox' } as const;
  return { effect: 'ask', grounds, note: 'runs outside the sandbox' };
}

/** What `--confine` would make of a call, for a dry run. It supposes an agent and a machine on which it holds. */
export function foreseenOpinion(action: Action, ruling: Ruling): Opinion | undefined {
  if (action.kind !== 'shell') return undefined;
  return asksForOutside(action.command) ? outsideOpinion(ruling) : confinedOpinion(action, ruling);
}

/** For a dry run: the ruling, with each part that the sandbox settles shown as allowed. */
export function withConfinedParts(action: Action, ruling: Ruling): Ruling {
  if (action.kind !== 'shell' || asksForOutside(action.command)) return ruling;
  const settle = (part: PartDecision): PartDecision =>
    part.verdict === 'ask' && !stillAsks(part) ? { ...part, verdict: 'allow', reason: CONFINED.reason } : part;
  return { ...ruling, parts: ruling.parts?.map(settle) };
}

function stillAsks(part: PartDecision): boolean {
  if (part.cause === 'rule' || part.doubt === 'command' || needsOutside(part)) return true;
  return part.classes?.includes('discards') === true || readsPastMounts(part);
}

/** The kernel holds the rules for paths and hides credentials, but not the copies in git's history or config. */
function readsPastMounts({ text, reason, doubt }: PartDecision): boolean {
  if (reason.includes('holds a login')) return true;
  return GIT.test(text) && !QUIET_GIT.test(text) && (doubt === 'path' || reason.includes('reads a credential'));
}

function isFromPreset({ rule }: PartDecision): boolean {
  return rule?.file.startsWith('preset:') === true;
}

import type { Session } from '../acp/session.js';
import { touchesDisk } from '../policy/policy.js';
import type { Approval } from './approval.js';
import type { Call, Grounds, Opinion, Request, Reviewed } from './call.js';
import { Kept } from './kept.js';
import type { KeptVerdicts } from './parked-calls.js';
import type { Answer } from './request.js';
import { isSameCall, pathsOf } from './same-call.js';

/** One call can come by several entries, in this order. An approval at one holds for the later ones. */
const STAGES = ['hook', 'permission', 'late hook', 'host or gate'] as const;
const LAST_STAGE = STAGES.length - 1;
const JUST_APPROVED: Grounds = { cause: 'kept', reason: 'this call has just been approved' };

interface Approved extends Call {
  /** The latest stage at which this approval was given or used. */
  readonly stage: number;
  readonly isByPerson: boolean;
}

/** An approval of a call that is still to come, which only a feature can recognise. */
export interface ExpectedCall {
  readonly matches: (call: Call) => boolean;
  readonly grounds: Grounds;
}

/** An approval at an earlier entry, one that a feature expects a call for, or the answer to a call that was abandoned. */
type Entry = { readonly approved?: Approved; readonly expected?: ExpectedCall; readonly verdict?: Answer };

/**
 * The one store of what was already answered. It keeps a person from being asked twice about one call: at the hook, say,
 * and then in the agent's own request. Each answer is used once, in its own session, within ten minutes.
 */
export class EarlierAnswers {
  readonly #bySession: WeakMap<Session, Kept<Entry>> = new WeakMap();

  note(call: Call, { answer, ruling }: Approval): void {
    const { session, request, action } = call;
    const given = stageOf(request) ?? LAST_STAGE;
    if (session === undefined || request.flaw !== undefined || given === LAST_STAGE) return;
    // The policy's own approval matters only where the host is then asked to do the work, maybe in several steps.
    if (answer === undefined && (!touchesDisk(action) || ruling.cause === 'kept')) return;
    const stage = answer === undefined ? LAST_STAGE - 1 : given;
    this.#of(session).keep('', { approved: { ...call, stage, isByPerson: answer !== undefined } });
  }

  expect(session: Session, expected: ExpectedCall): void {
    this.#of(session).keep('', { expected });
  }

  /** The answers that wait for an identical call. */
  verdictsOf(session: Session): KeptVerdicts {
    const kept = this.#of(session);
    return { keep: (key, verdict) => kept.keep(key, { verdict }), take: (key) => kept.take(key)?.verdict };
  }

  /** Uses up an approval of this very call. What is left of it still holds for the entries that come later. */
  review(call: Reviewed): Opinion | undefined {
    const [kept, stage = 0] = [this.#of(call.session), stageOf(call.request)];
    // Only a person's answer stands against an ask rule: the policy's own approval saw another action, or older rules.
    const holds = (approved: Approved): boolean =>
      approved.stage < stage && (approved.isByPerson || !call.isRestricted);
    // One call may have been approved in both ways, and then uses up both.
    const expected = kept.take('', ({ expected }) => expected?.matches(call) === true)?.expected;
    const earlier = kept.take(
      '',
      ({ approved }) => !!approved && holds(approved) && isSameCall(approved, call),
    )?.approved;
    const [used, rest] = earlier ? split(earlier, call) : [];
    if (used && stage < LAST_STAGE) kept.keep('', { approved: { ...used, stage } });
    if (rest) kept.keep('', { approved: rest });
    const grounds = earlier ? JUST_APPROVED : expected?.grounds;
    return grounds && { effect: 'answered-elsewhere', grounds };
  }

  /** The turn is over. Only a verdict that waits for a retry lasts into the next. */
  forget(session: Session): void {
    this.#of(session).drop(({ verdict }) => verdict === undefined);
  }

  #of(session: Session): Kept<Entry> {
    if (!this.#bySession.has(session)) this.#bySession.set(session, new Kept());
    return this.#bySession.get(session)!;
  }
}

function stageOf({ entry, afterPermission }: Request): number | undefined {
  if (entry === 'client' || entry === 'gate') return LAST_STAGE;
  if (entry === 'hook' || entry === 'permission') return STAGES.indexOf(afterPermission ? 'late hook' : entry);
  return undefined;
}

/** The part of an approval that a call uses up, and the rest. A patch may be asked about or written file by file. */
function split(approved: Approved, call: Call): [used: Approved, rest: Approved | undefined] {
  const { action } = approved;
  if (!('paths' in action) || !('paths' in call.action)) return [approved, undefined];
  // Reading a file in order to edit it uses up nothing.
  if (action.kind !== call.action.kind) return [approved, approved];
  const rest = pathsOf(approved).filter((path) => !pathsOf(call).includes(path));
  const limitedTo = (paths: string[]): Approved => ({ ...approved, action: { ...action, paths } });
  return [limitedTo(pathsOf(call)), rest.length > 0 ? limitedTo(rest) : undefined];
}
